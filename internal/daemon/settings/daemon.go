// Package settings is the daemon that makes the tenant partitions one cluster
// in what belongs to no tenant. It runs the copier of cluster-wide settings and
// the broker of volumes, and answers the gateway and the TPs over HTTPS.
package settings

import (
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"os"
	"time"

	"k8s.io/klog/v2"

	"arktosctl/internal/daemon/reconcile"
	"arktosctl/internal/daemon/serve"
	"arktosctl/internal/daemon/settings/copier"
	"arktosctl/internal/daemon/settings/volumes"
	"arktosctl/internal/kube"
	"arktosctl/internal/settings"
)

// Config is the daemon's flags.
type Config struct {
	// Listen is an address and port, and URL is how the TPs reach it.
	Listen, URL               string
	CAFile, CertFile, KeyFile string
	// GatewayUser is the name in the gateway's client certificate.
	GatewayUser string
	// Each partition is named after its kubeconfig. The first TP holds the settings.
	TPKubeconfigs, RPKubeconfigs []string
	Arktos                       bool
	// SimulatedVolumes turns on the default StorageClass and its provisioner.
	SimulatedVolumes bool
	// WebhookServices says that every TP can call the Service of a webhook, whichever TP holds it.
	WebhookServices bool
}

// Run works until ctx ends. It fails only on a bad Config: servers that do not answer are waited for.
func Run(ctx context.Context, c Config) error {
	if len(c.TPKubeconfigs) == 0 {
		return errors.New("the settings daemon needs a tenant partition")
	}
	const userAgent = "arktosctl-settings"
	tps, err := kube.LoadServers(userAgent, c.TPKubeconfigs...)
	if err != nil {
		return err
	}
	rps, err := kube.LoadServers(userAgent, c.RPKubeconfigs...)
	if err != nil {
		return err
	}
	ca, err := os.ReadFile(c.CAFile)
	if err != nil {
		return err
	}
	h := &handler{gatewayUser: c.GatewayUser, catchUps: reconcile.Trouble{Job: "bring a partition up to date"}}
	h.copier, err = copier.New(copier.Config{
		Arktos: c.Arktos, TPs: tps, RPs: rps, OwnersURL: c.URL + settings.OwnersPath, CA: ca,
		WebhookServices: c.WebhookServices,
	})
	if err != nil {
		return err
	}
	// On Arktos a volume belongs to a tenant, and so is on the TP of its claims already.
	if !c.Arktos {
		h.volumes, err = volumes.New(tps, c.SimulatedVolumes)
		if err != nil {
			return err
		}
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go h.copier.Run(ctx)
	if h.volumes != nil {
		go h.volumes.Run(ctx)
	}
	klog.Infof("Keeping the settings of %s on %d other partitions", tps[0].Name, len(tps)-1+len(rps))
	server := &http.Server{
		Addr: c.Listen, Handler: h.routes(), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute,
	}
	// API servers call webhooks without a certificate. Calls that are cut off are repeated by the gateway.
	files := serve.Files{Cert: c.CertFile, Key: c.KeyFile, ClientCA: c.CAFile}
	return serve.TLS(ctx, server, files, tls.VerifyClientCertIfGiven)
}
