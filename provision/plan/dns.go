package plan

import (
	"net/netip"

	rbacv1 "k8s.io/api/rbac/v1"

	"arktosctl/internal/nodeconfig"
	"arktosctl/internal/process"
	"arktosctl/internal/rbac"
	"arktosctl/provision/layout"
	"arktosctl/provision/spec"
	"arktosctl/templates"
)

const (
	coreDNSName   spec.Component = "coredns"
	tenantDNSName spec.Component = "tenant-dns"

	// coreDNSPort is for Arktos, where tenant-dns has the pods' address.
	coreDNSPort       = 10253
	coreDNSHealthPort = 10254

	tenantDNSGroup = "system:arktosctl:tenant-dns"
	zoneFile       = "data/dns/tenants.zone"
)

// nameserver is where a TP's pods find DNS, on whichever node they run. It is the customary tenth address.
func nameserver(tp layout.Partition) netip.Addr { return layout.AddressPlus(tp.Services.Addr(), 10) }

// nameservers are those that every real node answers at. Arktos's kubelet gives all pods the same.
func (p *planner) nameservers() []netip.Addr {
	var addresses []netip.Addr
	for _, tp := range p.layout.TPs {
		addresses = append(addresses, nameserver(tp))
	}
	if p.spec.Engine() == spec.EngineArktos {
		return addresses[:1]
	}
	return addresses
}

// coreDNS runs on every real node as a process, so that it needs no image.
func coreDNS() Component {
	return Component{
		Name: coreDNSName, Roles: realNode(), InNode: true,
		FixedPorts: []int{coreDNSPort, coreDNSHealthPort},
		build:      buildCoreDNS,
	}
}

func buildCoreDNS(b *processBuilder, h *hostBuilder) {
	health := Loopback(coreDNSHealthPort)
	var corefile string
	if h.spec.Engine() == spec.EngineArktos {
		b.after(nodeSetupName)
		zone := h.dir.Path(zoneFile)
		b.Needs = append(b.Needs, process.Probe{What: string(tenantDNSName), URL: "file://" + zone})
		b.After = append(b.After, Ref{Host: h.Name, Component: tenantDNSName})
		corefile = templates.ZoneServer(coreDNSPort, nodeconfig.TenantZone, zone, nodeconfig.ResolvConf, health)
	} else {
		b.after(nodeAPIName)
		for _, tp := range h.layout.TPs {
			kubeconfig := b.nodeAPIKubeconfig(tp.Name, nodeconfig.DNSPrefix+tp.Name, h.proxyIdentity())
			corefile += templates.ClusterServer(nameserver(tp), kubeconfig, string(nodeAPIName), nodeconfig.ResolvConf, health)
		}
		// It asks for the RP's version before it serves.
		b.needs(b.certificate(h.proxyIdentity()), isReady, h.partition)
	}
	b.flag("conf", b.reads("Corefile", File{Text: corefile}))
	b.Ready = &process.Probe{What: string(coreDNSName), URL: "http://" + health + "/ready"}
}

// tenantDNS stands before CoreDNS on Arktos, where each tenant has names of its own.
func tenantDNS() Component {
	return Component{
		Name: tenantDNSName, Roles: realNode(), Engine: spec.EngineArktos, Own: true, InNode: true,
		objects: tenantDNSRights,
		build:   buildTenantDNS,
	}
}

func buildTenantDNS(b *processBuilder, h *hostBuilder) {
	as := b.identity("system:arktosctl:"+h.Name+"-dns", tenantDNSGroup)
	b.after(nodeSetupName)
	b.flag("config", readsJSON(b, "tenant-dns.json", nodeconfig.TenantDNS{
		Node: h.Name, Listen: netip.AddrPortFrom(h.nameservers()[0], 53).String(),
		CoreDNS: Loopback(coreDNSPort), ZoneFile: h.dir.Path(zoneFile), TPs: b.kubeconfigPaths(as, h.layout.TPs...),
	}))
	b.flag("v", h.spec.LogLevel)
}

func tenantDNSRights(_ *planner, partition layout.Partition) []Object {
	if !partition.IsTP() {
		return nil
	}
	rules := []rbacv1.PolicyRule{rbac.Rule("", []string{"pods", "services", "endpoints"}, "list", "watch")}
	return grant("arktosctl:tenant-dns", group(tenantDNSGroup), rules)
}
