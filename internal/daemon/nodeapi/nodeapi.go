// Package nodeapi lets an unmodified upstream kubelet, kube-proxy and CoreDNS
// serve every tenant partition. To them it is the one API server of a plain
// cluster. Pods and Services come from its own copies, so that a TP that is
// down holds up no other. All else is passed on to the partition that has it.
//
// Two TPs may each have a namespace of one name, as all have "default". The
// kubelet then sees one of them as "default.tp-2", which no real namespace can
// be called. So it keeps their pods and Secrets apart.
package nodeapi

import (
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"net/url"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"

	"arktosctl/internal/daemon/reconcile"
	"arktosctl/internal/daemon/serve"
	"arktosctl/internal/kube"
	"arktosctl/internal/nodeconfig"
)

type partition struct {
	nodeconfig.TP
	url *url.URL
}

type server struct {
	config nodeconfig.API
	tps    []partition
	rp     *url.URL
	names  *names

	asNode, asProxy, asDoor http.RoundTripper

	pods, services, slices, namespaces *feed
}

// Run serves until ctx ends.
func Run(ctx context.Context, c nodeconfig.API) error {
	s, err := newServer(c)
	if err != nil {
		return err
	}
	if err := s.followTPs(ctx); err != nil {
		return err
	}
	klog.InfoS("Serving", "node", c.Node, "tenantPartitions", len(c.TPs))
	failures := make(chan error, 2)
	go func() { failures <- s.serve(ctx, c.Listen, s.routes()) }()
	go func() { failures <- s.serve(ctx, c.Door, http.HandlerFunc(s.serveDoor)) }()
	return <-failures
}

func newServer(c nodeconfig.API) (*server, error) {
	if len(c.TPs) == 0 {
		return nil, errors.New("the configuration names no TP")
	}
	s := &server{
		config:     c,
		pods:       newFeed(corev1.SchemeGroupVersion.WithKind("Pod")),
		services:   newFeed(corev1.SchemeGroupVersion.WithKind("Service")),
		slices:     newFeed(discoveryv1.SchemeGroupVersion.WithKind("EndpointSlice")),
		namespaces: newFeed(corev1.SchemeGroupVersion.WithKind("Namespace")),
	}
	s.pods.beforeAdd, s.services.afterAddOrRemove = s.notePod, s.noteService
	var err error
	for _, tp := range c.TPs {
		p := partition{TP: tp}
		if p.url, err = url.Parse(tp.URL); err != nil {
			return nil, err
		}
		s.tps = append(s.tps, p)
	}
	if s.rp, err = url.Parse(c.RP); err != nil {
		return nil, err
	}
	if s.names, err = loadNames(c.OwnersFile, c.TPs[0].Name); err != nil {
		return nil, err
	}
	if s.asNode, err = rest.TransportFor(s.clientConfig("", c.AsNode)); err != nil {
		return nil, err
	}
	if s.asProxy, err = rest.TransportFor(s.clientConfig("", c.AsProxy)); err != nil {
		return nil, err
	}
	door := s.clientConfig("", c.AsDoor)
	// exec and port-forward upgrade their connection, which HTTP/2 cannot.
	door.NextProtos = []string{"http/1.1"}
	s.asDoor, err = rest.TransportFor(door)
	return s, err
}

func (s *server) clientConfig(host string, as nodeconfig.Identity) *rest.Config {
	return &rest.Config{
		Host: host, UserAgent: "arktosctl-node-api",
		TLSClientConfig: rest.TLSClientConfig{CAFile: s.config.CA, CertFile: as.Cert, KeyFile: as.Key},
	}
}

// followTPs starts to fill the feeds.
func (s *server) followTPs(ctx context.Context) error {
	for _, tp := range s.tps {
		asNode, err := kube.Connect(s.clientConfig(tp.URL, s.config.AsNode))
		if err != nil {
			return err
		}
		asProxy, err := kube.Connect(s.clientConfig(tp.URL, s.config.AsProxy))
		if err != nil {
			return err
		}
		trouble := &reconcile.Trouble{Job: "watch " + tp.Name}
		source := func(client rest.Interface, path string) reconcile.Source {
			return reconcile.Source{Server: tp.Name, Client: client, Path: path, Trouble: trouble, Pause: time.Second / 2}
		}
		pods := source(asNode.RESTClient(), "/api/v1/pods")
		pods.FieldSelector = "spec.nodeName=" + s.config.Node
		s.pods.follow(ctx, pods)
		s.services.follow(ctx, source(asProxy.RESTClient(), "/api/v1/services"))
		s.slices.follow(ctx, source(asProxy.RESTClient(), "/apis/discovery.k8s.io/v1/endpointslices"))
		s.namespaces.follow(ctx, source(asProxy.RESTClient(), "/api/v1/namespaces"))
	}
	go s.forgetIdleNames(ctx)
	return nil
}

// notePod settles the name of a new pod's namespace, before the kubelet can see the pod.
func (s *server) notePod(k key) {
	isNew := s.names.claim(k.tp, k.namespace)
	isRival := func(other key) bool { return other.namespace == k.namespace && other.tp != k.tp }
	if isNew && s.services.contains(isRival) {
		// The other TP's Services go by another name from now on.
		s.services.expire()
	}
}

// noteService is for a Service that hides, or stops hiding, the first TP's of the same name from DNS.
func (s *server) noteService(k key) {
	if k.tp != s.names.first && isBuiltIn(k.namespace) {
		s.services.expire()
		s.slices.expire()
	}
}

// forgetIdleNames does so once a run. Later the kubelet might still watch a Secret by such a name.
func (s *server) forgetIdleNames(ctx context.Context) {
	if s.pods.awaitListed(ctx) == nil {
		s.names.forgetUnclaimed()
	}
}

func (s *server) serve(ctx context.Context, address string, handler http.Handler) error {
	listener := &http.Server{Addr: address, Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	files := serve.Files{Cert: s.config.Server.Cert, Key: s.config.Server.Key, ClientCA: s.config.CA}
	return serve.TLS(ctx, listener, files, tls.RequireAndVerifyClientCert)
}

// caller is the user of the request's certificate, which TLS has verified.
func caller(r *http.Request) string { return r.TLS.PeerCertificates[0].Subject.CommonName }

func deepCopy[O runtime.Object](o O) O { return o.DeepCopyObject().(O) }
