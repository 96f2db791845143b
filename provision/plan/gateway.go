package plan

import (
	"net/netip"

	rbacv1 "k8s.io/api/rbac/v1"

	"arktosctl/internal/gatewayconfig"
	"arktosctl/internal/placement"
	"arktosctl/internal/rbac"
	"arktosctl/provision/layout"
	"arktosctl/provision/spec"
)

const gatewayUser = "system:arktosctl:gateway"

func gateway() Component {
	return Component{
		Name: spec.Gateway, Roles: []layout.Role{layout.RoleGateway}, Own: true,
		Ports:    []layout.Port{{Name: layout.PortAPI, Customary: 8443}},
		Profiler: &Profiler{Port: layout.PortAPI, Prefix: gatewayconfig.OwnPrefix},
		objects:  gatewayRights,
		build:    buildGateway,
	}
}

// buildGateway plans the cluster's one endpoint. It waits for no partition,
// since it must serve the others' tenants while one is down.
func buildGateway(b *processBuilder, h *hostBuilder) {
	as, server := b.identity(gatewayUser), b.serving(h.serverNames()...)
	config := gatewayconfig.Config{
		Version:        gatewayconfig.Version,
		Listen:         netip.AddrPortFrom(h.bindAddress(), uint16(h.APIPort())).String(),
		CertFile:       server.cert,
		KeyFile:        server.key,
		TenantResource: h.engine.traits().Tenancy.Resource(),
		Placement:      placement.Config(h.spec.Placement),
		SharedAccounts: h.spec.Engine() == spec.EngineKubernetes,
		NodeKind:       gatewayNodeKind(h.spec),
		Settings:       settingsEndpoint(b, h, as),
		Profiling:      h.spec.Profiling,
	}
	for _, p := range h.layout.TPs {
		tp := gatewayconfig.Partition{Name: p.Name, Kubeconfig: b.kubeconfigs(as, p), TokenKeyFile: b.tokenPublicKey(p)}
		config.TenantPartitions = append(config.TenantPartitions, tp)
	}
	for _, p := range h.layout.RPs {
		rp := gatewayconfig.Partition{Name: p.Name, Kubeconfig: b.kubeconfigs(as, p)}
		config.ResourcePartitions = append(config.ResourcePartitions, rp)
	}
	b.flag("config", readsJSON(b, "gateway.json", config))
	b.readyAt(h.layout.InternalAddress(h.Host), gatewayconfig.HealthPath, keyPair{})
}

func gatewayNodeKind(s spec.Spec) gatewayconfig.NodeKind {
	switch {
	case s.NodeKind == spec.NodesKubelet:
		return gatewayconfig.RealNodes
	case s.HasHollowNodes():
		return gatewayconfig.HollowNodes
	}
	return gatewayconfig.SimulatedNodes
}

// gatewayRights let the gateway learn what a partition holds, and nothing more.
func gatewayRights(p *planner, partition layout.Partition) []Object {
	resource := "nodes"
	if partition.IsTP() {
		resource = p.engine.traits().Tenancy.Resource()
	}
	rules := []rbacv1.PolicyRule{rbac.Rule("", []string{resource}, "list", "watch")}
	return grant("arktosctl:gateway", user(gatewayUser), rules)
}
