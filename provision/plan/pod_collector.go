package plan

import (
	rbacv1 "k8s.io/api/rbac/v1"

	"arktosctl/internal/rbac"
	"arktosctl/provision/layout"
	"arktosctl/provision/spec"
)

const podCollectorUser = "system:arktosctl:pod-collector"

// podCollector deletes the pods of an RP's deleted nodes. It stands in for
// Arktos's own collector, which cannot tell a deleted node from an RP that is down.
func podCollector() Component {
	return Component{
		Name: "pod-collector", Roles: []layout.Role{layout.RoleRPMaster}, Engine: spec.EngineArktos, Own: true,
		objects: podCollectorRights,
		build:   buildPodCollector,
	}
}

func buildPodCollector(b *processBuilder, h *hostBuilder) {
	as := b.identity(podCollectorUser)
	b.needs(as, mayListNodes, h.partition)
	b.flag("kubeconfig", b.kubeconfigs(as, h.partition))
	b.flag("tenant-server-kubeconfigs", b.kubeconfigs(as, h.layout.TPs...))
	b.flag("node-prefix", layout.NodePrefix(h.Partition))
}

func podCollectorRights(_ *planner, partition layout.Partition) []Object {
	right := rbac.Rule("", []string{"nodes"}, "get", "list")
	if partition.IsTP() {
		right = rbac.Rule("", []string{"pods"}, "list", "delete")
	}
	return grant("arktosctl:pod-collector", user(podCollectorUser), []rbacv1.PolicyRule{right})
}
