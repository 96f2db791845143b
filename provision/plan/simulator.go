package plan

import (
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"arktosctl/internal/rbac"
	"arktosctl/provision/layout"
	"arktosctl/provision/spec"
)

const simulatorsGroup = "system:arktosctl:simulators"

// simulator plays an RP's nodes, and runs every TP's pods on them. On upstream it also shows the nodes to every TP.
func simulator() Component {
	return Component{
		Name: spec.Simulator, Roles: []layout.Role{layout.RoleNodes}, Own: true,
		neededBy: spec.Spec.HasLightNodes,
		objects:  simulatorRights,
		build:    buildSimulator,
	}
}

func buildSimulator(b *processBuilder, h *hostBuilder) {
	as := b.identity("system:arktosctl:"+h.Name, simulatorsGroup)
	b.needs(as, mayListNodes, h.partition)
	b.flag("partition", h.Partition)
	b.flag("kubeconfig", b.kubeconfigs(as, h.partition))
	b.flag("tenant-server-kubeconfigs", b.kubeconfigs(as, h.layout.TPs...))
	b.flag("node-prefix", layout.NodePrefix(h.Partition))
	b.flag("first-node", h.Nodes.First)
	b.flag("last-node", h.Nodes.Last)
	b.flag("first-address", h.firstNodeAddress())
	changesRanges := func(e spec.ExtraArg) bool {
		return e.AppliesTo(h.Partition, spec.ControllerManager) && strings.Contains(e.Arg, "cidr")
	}
	if !slices.ContainsFunc(h.extra, changesRanges) {
		b.flag("first-pod-range", h.partition.NodePods(h.Nodes.First))
	}
	b.flag("heartbeat", h.spec.Heartbeat())
	b.flag("arktos", h.spec.Engine() == spec.EngineArktos)
	b.flag("v", h.spec.LogLevel)
}

func simulatorRights(p *planner, partition layout.Partition) []Object {
	rules := []rbacv1.PolicyRule{
		rbac.Rule("", []string{"nodes"}, "get", "list", "watch", "create", "patch"),
		rbac.Rule("", []string{"nodes/status"}, "update"),
		rbac.Rule("coordination.k8s.io", []string{"leases"}, "get", "create", "update"),
	}
	if partition.IsTP() {
		rules = []rbacv1.PolicyRule{
			rbac.Rule("", []string{"pods"}, "list", "watch", "delete"),
			rbac.Rule("", []string{"pods/status"}, "patch"),
			rbac.Rule("", []string{"secrets"}, "get"),
			rbac.Rule("", []string{"configmaps"}, "get"),
			rbac.Rule("", []string{"events"}, "create", "patch"),
		}
	}
	if partition.IsTP() && p.engine.traits().MirrorsNodes {
		rules = append(rules,
			rbac.Rule("", []string{"nodes"}, "list", "watch", "create", "update", "delete"),
			rbac.Rule("", []string{"nodes/status"}, "update"),
		)
	}
	return grant("arktosctl:simulator", group(simulatorsGroup), rules)
}
