package plan

import (
	"net"
	"net/netip"
	"strconv"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"arktosctl/internal/pki"
	"arktosctl/internal/rbac"
	"arktosctl/provision/layout"
	"arktosctl/provision/spec"
)

const (
	authenticatorUser = "system:arktosctl:authenticator"
	// tokenAskerUser is the name under which API servers call the authenticator. It has no rights.
	tokenAskerUser = "system:arktosctl:token-asker"

	portAuthenticator layout.PortName = "authenticator"
)

// authenticator lets every partition accept the service accounts of every TP.
// On Arktos an account belongs to its tenant, and so to one TP.
func authenticator() Component {
	return Component{
		Name: "authenticator", Roles: []layout.Role{layout.RoleGateway}, Engine: spec.EngineKubernetes, Own: true,
		Ports:   []layout.Port{{Name: portAuthenticator, Customary: 8445}},
		objects: authenticatorRights,
		build:   buildAuthenticator,
	}
}

func buildAuthenticator(b *processBuilder, h *hostBuilder) {
	as, server := b.identity(authenticatorUser), b.serving(h.serverNames()...)
	var keys []string
	for _, tp := range h.layout.TPs {
		keys = append(keys, b.tokenPublicKey(tp))
	}
	b.flag("listen", netip.AddrPortFrom(h.bindAddress(), uint16(h.Ports[portAuthenticator])))
	b.flag("tls-cert-file", server.cert)
	b.flag("tls-private-key-file", server.key)
	b.flag("client-ca-file", b.ca())
	b.flag("client-name", tokenAskerUser)
	b.flag("tenant-server-kubeconfigs", b.kubeconfigs(as, h.layout.TPs...))
	b.flag("token-key-files", strings.Join(keys, ","))
	b.readyAt(authenticatorAddress(h.layout), "/healthz", keyPair{})
}

func authenticatorAddress(l layout.Layout) string {
	host, _ := l.Host(layout.GatewayHost)
	return net.JoinHostPort(l.MachineOf(host).Address.String(), strconv.Itoa(host.Ports[portAuthenticator]))
}

// askAuthenticator makes an API server ask about the tokens that it cannot check
// itself. Even a lone TP does, so that adding another does not restart it.
func askAuthenticator(b *processBuilder) {
	as := b.certificate(pki.Request{Name: "token-asker", User: tokenAskerUser, Client: true})
	webhook := &KubeconfigFile{
		Partition: "authenticator",
		Server:    "https://" + authenticatorAddress(b.host.layout) + "/" + b.host.Partition,
		CA:        b.ca(), Cert: as.cert, Key: as.key,
	}
	b.flag("authentication-token-webhook-config-file", b.reads("token-webhook.yaml", File{Kubeconfig: webhook}))
	b.flag("authentication-token-webhook-version", "v1")
	// This adds to the 10 s for which the token's own TP remembers it.
	b.flag("authentication-token-webhook-cache-ttl", "5s")
}

func authenticatorRights(_ *planner, partition layout.Partition) []Object {
	if !partition.IsTP() {
		return nil
	}
	rules := []rbacv1.PolicyRule{rbac.Rule("authentication.k8s.io", []string{"tokenreviews"}, "create")}
	return grant("arktosctl:authenticator", user(authenticatorUser), rules)
}
