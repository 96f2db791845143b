package plan

import (
	rbacv1 "k8s.io/api/rbac/v1"
	"net/netip"

	"arktosctl/internal/nodeconfig"
	"arktosctl/internal/pki"
	"arktosctl/internal/rbac"
	"arktosctl/provision/layout"
	"arktosctl/provision/spec"
)

const (
	nodeMirrorUser = "system:arktosctl:node-mirror"
	// kubeletCallersGroup holds the TPs' API servers.
	kubeletCallersGroup = "system:arktosctl:kubelet-callers"
)

// nodeMirror copies an RP's real nodes into every TP, whose API server finds a kubelet only by such a copy.
func nodeMirror() Component {
	return Component{
		Name: "node-mirror", Roles: []layout.Role{layout.RoleRPMaster}, RealNodes: true, Own: true,
		objects: nodeMirrorRights,
		build:   buildNodeMirror,
	}
}

func buildNodeMirror(b *processBuilder, h *hostBuilder) {
	as := b.identity(nodeMirrorUser)
	b.needs(as, mayListNodes, h.partition)
	config := nodeconfig.Mirror{
		NodePrefix: layout.NodePrefix(h.Partition), Doors: map[string]netip.AddrPort{},
		RP: b.kubeconfigs(as, h.partition), TPs: b.kubeconfigPaths(as, h.layout.TPs...),
	}
	for _, node := range h.layout.Hosts {
		if node.Role == layout.RoleKubelet && node.Partition == h.Partition {
			config.Doors[node.Name] = h.door(node)
		}
	}
	b.flag("config", readsJSON(b, "node-mirror.json", config))
	b.flag("v", h.spec.LogLevel)
}

func nodeMirrorRights(p *planner, partition layout.Partition) []Object {
	if !partition.IsTP() {
		rules := []rbacv1.PolicyRule{rbac.Rule("", []string{"nodes"}, "get", "list", "watch")}
		return grant("arktosctl:node-mirror", user(nodeMirrorUser), rules)
	}
	objects := grant("arktosctl:node-mirror", user(nodeMirrorUser), []rbacv1.PolicyRule{
		rbac.Rule("", []string{"nodes"}, "list", "watch", "create", "update", "delete"),
		rbac.Rule("", []string{"nodes/status"}, "update"),
	})
	if p.spec.Engine() == spec.EngineArktos {
		// Its kubelet asks the first TP whether a caller may.
		objects = append(objects, bind("arktosctl:kubelet-callers", group(kubeletCallersGroup), "system:kubelet-api-admin"))
	}
	return objects
}

func kubeletCaller(tp layout.Partition) string { return "system:arktosctl:" + tp.Name + "-apiserver" }

// callKubelets lets a TP's API server serve logs and exec, if the nodes are real.
func callKubelets(b *processBuilder, h *hostBuilder) {
	if h.Role != layout.RoleTPMaster || h.spec.NodeKind != spec.NodesKubelet {
		return
	}
	as := b.certificate(pki.Request{
		Name: "kubelet-caller", User: kubeletCaller(h.partition), Groups: []string{kubeletCallersGroup}, Client: true,
	})
	b.flag("kubelet-client-certificate", as.cert)
	b.flag("kubelet-client-key", as.key)
	b.flag("kubelet-certificate-authority", b.ca())
	// The mirror puts a node's door there.
	b.flag("kubelet-preferred-address-types", "ExternalIP")
}
