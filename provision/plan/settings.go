package plan

import (
	"net/netip"

	rbacv1 "k8s.io/api/rbac/v1"

	"arktosctl/internal/rbac"
	"arktosctl/internal/settings"
	"arktosctl/provision/layout"
	"arktosctl/provision/spec"
)

const (
	settingsUser                 = "system:arktosctl:settings"
	settingsPort layout.PortName = "settings"
)

// settingsDaemon copies cluster-wide settings from TP 1, and moves volumes to
// their claims. It has the rights to that, so that the gateway needs none.
func settingsDaemon() Component {
	return Component{
		Name: "settings", Roles: []layout.Role{layout.RoleGateway}, Own: true,
		Ports:   []layout.Port{{Name: settingsPort, Customary: 8444}},
		objects: settingsRights,
		build:   buildSettings,
	}
}

// settingsEndpoint is how the gateway, on the same host, reaches the daemon.
func settingsEndpoint(b *processBuilder, h *hostBuilder, as keyPair) *settings.Endpoint {
	url := "https://" + Loopback(h.Ports[settingsPort])
	return &settings.Endpoint{URL: url, CAFile: b.ca(), CertFile: as.cert, KeyFile: as.key}
}

func buildSettings(b *processBuilder, h *hostBuilder) {
	as, server := b.identity(settingsUser), b.serving(h.serverNames()...)
	port := uint16(h.Ports[settingsPort])
	b.flag("listen", netip.AddrPortFrom(h.bindAddress(), port))
	b.flag("url", "https://"+netip.AddrPortFrom(h.machine.Address, port).String())
	b.flag("ca-file", b.ca())
	b.flag("tls-cert-file", server.cert)
	b.flag("tls-private-key-file", server.key)
	b.flag("gateway-user", gatewayUser)
	b.flag("tp-kubeconfigs", b.kubeconfigs(as, h.layout.TPs...))
	if h.spec.Engine() == spec.EngineArktos {
		b.flag("arktos", true)
	} else {
		b.flag("rp-kubeconfigs", b.kubeconfigs(as, h.layout.RPs...))
		b.flag("simulated-volumes", h.spec.NodeKind != spec.NodesKubelet)
	}
	if h.spec.NodeKind == spec.NodesKubelet {
		b.flag("webhook-services", true)
	}
	b.flag("v", h.spec.LogLevel)
	b.readyAt(Loopback(int(port)), settings.HealthPath, keyPair{})
}

func settingsRights(p *planner, partition layout.Partition) []Object {
	arktos := p.spec.Engine() == spec.EngineArktos
	if arktos && !partition.IsTP() {
		return nil
	}
	var rules []rbacv1.PolicyRule
	switch {
	case partition == p.layout.TPs[0]:
		rules = settings.SourceRules(arktos)
	case partition.IsTP():
		rules = settings.TPRules(arktos)
	default:
		rules = settings.RPRules()
	}
	if partition.IsTP() && !arktos {
		rules = append(rules, settings.VolumeRules()...)
	}
	// The daemon fills in this role, and notes its progress on it.
	ownRole := grant(settings.OwnRole, user(settingsUser), nil)
	ownRole[0].CreateOnly = true
	ownVerbs := []string{"get", "patch", "escalate"}
	if arktos {
		ownVerbs = []string{"get", "patch"}
	}
	onRoles := rbac.Rule(settings.RBACGroup, []string{"clusterroles"}, ownVerbs...)
	rules = append(rules, rbac.OnlyNamed(settings.OwnRole, onRoles))
	return append(ownRole, grant("arktosctl:settings", user(settingsUser), rules)...)
}
