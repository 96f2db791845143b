package plan

import (
	rbacv1 "k8s.io/api/rbac/v1"

	"arktosctl/internal/process"
	"arktosctl/internal/rbac"
	"arktosctl/provision/layout"
	"arktosctl/provision/spec"
)

const (
	webhookProxyUser = "system:arktosctl:webhook-proxy"

	webhookProxyName spec.Component  = "webhook-proxy"
	portWebhookProxy layout.PortName = "webhook-proxy"
)

// webhookProxy connects a TP's API server to the pods behind a webhook's Service, whichever TP holds it.
func webhookProxy() Component {
	return Component{
		Name: webhookProxyName, Roles: []layout.Role{layout.RoleTPMaster}, RealNodes: true, Own: true,
		Ports:   []layout.Port{{Name: portWebhookProxy, Customary: 8450}},
		objects: webhookProxyRights,
		build:   buildWebhookProxy,
	}
}

// buildWebhookProxy waits for no partition, since webhooks must work while one is down.
func buildWebhookProxy(b *processBuilder, h *hostBuilder) {
	address := Loopback(h.Ports[portWebhookProxy])
	b.flag("listen", address)
	b.flag("tenant-server-kubeconfigs", b.kubeconfigs(b.identity(webhookProxyUser), h.layout.TPs...))
	if h.spec.Engine() == spec.EngineArktos {
		b.flag("arktos", true)
	}
	if h.machine.Local {
		b.flag("network-namespace", h.router().Network())
	}
	if h.spec.NodesRoutePods() {
		b.flag("relays", h.podRelays())
	}
	b.Ready = &process.Probe{What: string(webhookProxyName), URL: "http://" + address + "/healthz"}
}

// useWebhookProxy makes an API server hand every name that it calls to the proxy, if its host has one.
// All the cluster's machines go by address. Exempting every address spares a restart when one is added.
func useWebhookProxy(b *processBuilder, h *hostBuilder) {
	if h.Role == layout.RoleTPMaster && h.spec.NodeKind == spec.NodesKubelet {
		b.Env = append(b.Env, "HTTPS_PROXY=http://"+Loopback(h.Ports[portWebhookProxy]), "NO_PROXY=0.0.0.0/0,::/0")
	}
}

func webhookProxyRights(_ *planner, partition layout.Partition) []Object {
	if !partition.IsTP() {
		return nil
	}
	rules := []rbacv1.PolicyRule{rbac.Rule("", []string{"services", "endpoints"}, "get")}
	return grant("arktosctl:webhook-proxy", user(webhookProxyUser), rules)
}
