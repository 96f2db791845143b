// Package webhookproxy lets a TP's API server call a webhook that pods of any TP
// serve. An API server with HTTPS_PROXY set does not look a webhook's Service up
// itself: it asks the proxy to CONNECT to NAME.NAMESPACE.svc:PORT. The proxy
// finds that Service on whichever TP holds it, and dials one of its pods.
//
// TLS runs from the API server to the pod, so the proxy sees no review. Its
// identity may only get Services and Endpoints.
package webhookproxy

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"net/netip"
	"time"

	"k8s.io/client-go/rest"

	"arktosctl/internal/daemon/serve"
	"arktosctl/internal/kube"
	"arktosctl/internal/netns"
)

// podTimeout is short, so that a pod whose node has died leaves time to try another.
const podTimeout = 3 * time.Second

// Config is the proxy's flags.
type Config struct {
	Listen string
	// Kubeconfigs has one for each TP, in order.
	Kubeconfigs []string
	Arktos      bool
	// NetworkNamespace is the path of the one in which pods are reached, if that is not the proxy's own.
	NetworkNamespace string
	// Relays lead to the pods to which this machine has no route.
	Relays []Relay
}

type proxy struct {
	services         *directory
	networkNamespace string
	relays           []Relay
	// identity is what the proxy shows to relays.
	identity *tls.Config
}

// Run serves until ctx ends.
func Run(ctx context.Context, c Config) error {
	if len(c.Kubeconfigs) == 0 {
		return errors.New("the webhook proxy needs a tenant partition")
	}
	tps, err := kube.LoadServers("arktosctl-webhook-proxy", c.Kubeconfigs...)
	if err != nil {
		return err
	}
	p := proxy{services: newDirectory(tps, c.Arktos), networkNamespace: c.NetworkNamespace, relays: c.Relays}
	p.identity, err = rest.TLSConfigFor(tps[0].Config)
	if err != nil {
		return err
	}
	server := newServer(c.Listen, p.dial)
	return serve.Plain(ctx, server)
}

// dial connects to HOST:PORT, which may name a Service.
func (p proxy) dial(r *http.Request) (net.Conn, error) {
	ctx, address := r.Context(), r.Host
	direct := &net.Dialer{Timeout: 30 * time.Second}
	name, isService := parseServicePort(address)
	if !isService {
		return direct.DialContext(ctx, "tcp", address)
	}
	found, err := p.services.find(ctx, name)
	if err != nil {
		return nil, err
	}
	if found.external != "" {
		return direct.DialContext(ctx, "tcp", found.external)
	}
	err = errors.New("it has no ready endpoint")
	for _, i := range rand.Perm(len(found.pods)) {
		var conn net.Conn
		conn, err = p.dialPod(ctx, found.pods[i])
		if err == nil {
			return conn, nil
		}
	}
	return nil, fmt.Errorf("cannot reach the Service %s on %s: %w", name, found.tp, err)
}

func (p proxy) dialPod(ctx context.Context, pod netip.AddrPort) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, podTimeout)
	defer cancel()
	for _, relay := range p.relays {
		if relay.Pods.Contains(pod.Addr()) {
			return relay.dial(ctx, p.identity, pod)
		}
	}
	return netns.Dial(ctx, p.networkNamespace, "tcp", pod.String())
}
