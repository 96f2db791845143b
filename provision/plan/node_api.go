package plan

import (
	"fmt"
	"net/netip"

	rbacv1 "k8s.io/api/rbac/v1"

	"arktosctl/internal/nodeconfig"
	"arktosctl/internal/pki"
	"arktosctl/internal/rbac"
	"arktosctl/provision/layout"
	"arktosctl/provision/spec"
)

const nodeAPIName spec.Component = "node-api"

const nodeAPIPort = 10261

// nodeAPI shows all partitions to a node's upstream programs as one cluster.
func nodeAPI() Component {
	return Component{
		Name: nodeAPIName, Roles: realNode(), Engine: spec.EngineKubernetes, Own: true, InNode: true,
		FixedPorts: []int{nodeAPIPort},
		objects:    nodeAPIRights,
		build:      buildNodeAPI,
	}
}

// buildNodeAPI waits for no partition: a TP that is down must not keep the node from being Ready.
func buildNodeAPI(b *processBuilder, h *hostBuilder) {
	b.after(nodeSetupName)
	server := b.serving(h.serverNames()...)
	config := nodeconfig.API{
		Node: h.Name, Listen: Loopback(nodeAPIPort), Kubelet: Loopback(kubeletPort),
		Door: netip.AddrPortFrom(h.bindAddress(), uint16(h.doorOnNode(h.Host))).String(),
		CA:   b.ca(), Server: nodeconfig.KeyPair{Cert: server.cert, Key: server.key},
		AsNode:  b.sharedIdentity(h.nodeIdentity()),
		AsProxy: b.sharedIdentity(h.proxyIdentity()),
		AsDoor:  b.sharedIdentity(pki.Request{Name: "door", User: doorUser(h.Name), Client: true}),
		RP:      "https://" + h.servers[h.Partition], OwnersFile: h.dir.Path("data", "namespaces.json"),
	}
	for _, tp := range h.layout.TPs {
		config.TPs = append(config.TPs, nodeconfig.TP{
			Name: tp.Name, URL: "https://" + h.servers[tp.Name], Caller: kubeletCaller(tp),
			APIService: apiService(tp), Nameserver: nameserver(tp),
		})
	}
	b.flag("config", readsJSON(b, "node-api.json", config))
	b.flag("v", h.spec.LogLevel)
	b.readyAt(Loopback(nodeAPIPort), "/healthz", b.certificate(h.proxyIdentity()))
}

// nodeIdentity is one that upstream's Node authorizer knows. It opens only what the node's own pods use.
func (h *hostBuilder) nodeIdentity() pki.Request {
	return pki.Request{Name: "node", User: "system:node:" + h.Name, Groups: []string{"system:nodes"}, Client: true}
}

// proxyIdentity may read Services.
func (h *hostBuilder) proxyIdentity() pki.Request {
	return pki.Request{Name: "proxy", User: proxyUser(h.Name), Groups: []string{proxiesGroup}, Client: true}
}

func doorUser(node string) string { return "system:arktosctl:" + node + "-door" }

func (b *processBuilder) sharedIdentity(r pki.Request) nodeconfig.Identity {
	pair := b.certificate(r)
	return nodeconfig.Identity{User: r.User, KeyPair: nodeconfig.KeyPair{Cert: pair.cert, Key: pair.key}}
}

// nodeAPIKubeconfig writes a kubeconfig for the node's API, with a prefix to every path.
func (b *processBuilder) nodeAPIKubeconfig(name, prefix string, identity pki.Request) string {
	as := b.certificate(identity)
	return b.reads(fmt.Sprintf("kubeconfig/%s/%s.yaml", b.Component, name), File{Kubeconfig: &KubeconfigFile{
		Partition: string(nodeAPIName), Server: "https://" + Loopback(nodeAPIPort) + prefix,
		CA: b.ca(), Cert: as.cert, Key: as.key,
	}})
}

// nodeAPIRights let it tell CoreDNS which namespaces exist, and call its own node's kubelet and no other.
func nodeAPIRights(p *planner, partition layout.Partition) []Object {
	if partition.IsTP() {
		namespaces := []rbacv1.PolicyRule{rbac.Rule("", []string{"namespaces"}, "list", "watch")}
		return grant("arktosctl:dns", group(proxiesGroup), namespaces)
	}
	var objects []Object
	for n := 1; n <= p.spec.Nodes; n++ {
		node := layout.NodeName(partition.Name, n)
		streams := rbac.OnlyNamed(node, rbac.Rule("", []string{"nodes/proxy"}, "get", "create"))
		objects = append(objects, grant("arktosctl:door:"+node, user(doorUser(node)), []rbacv1.PolicyRule{streams})...)
	}
	return objects
}
