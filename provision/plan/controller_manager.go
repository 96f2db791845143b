package plan

import (
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"arktosctl/internal/rbac"
	"arktosctl/provision/layout"
	"arktosctl/provision/spec"
)

const (
	portControllerManager layout.PortName = "controllerManager"

	nodeControllerUser = "system:arktosctl:node-controller"
	// The controllers that belong to RPs; a TP runs the others.
	rpControllers = "nodelifecycle,nodeipam,ttl,serviceaccount,serviceaccount-token"
	tpControllers = "*,-nodelifecycle,-nodeipam,-ttl"
)

func controllerManager() Component {
	return Component{
		Name: spec.ControllerManager, Roles: masters(),
		Ports:    []layout.Port{{Name: portControllerManager, Customary: 10257}},
		Profiler: &Profiler{Port: portControllerManager},
		objects:  nodeControllerRights,
		build:    buildControllerManager,
	}
}

func buildControllerManager(b *processBuilder, h *hostBuilder) {
	if h.Role == layout.RoleRPMaster {
		as := b.controller(nodeControllerUser, portControllerManager, mayListNodes)
		b.flag("service-account-private-key-file", b.tokenSigningKey())
		controllers := rpControllers
		if h.spec.HasLightNodes() {
			// It writes every node anew as their number grows, with a hint that only a kubelet reads.
			controllers = strings.Replace(controllers, ",ttl", "", 1)
		}
		b.flag("controllers", controllers)
		if h.spec.Heartbeat() > spec.KubeletHeartbeat {
			b.flag("node-monitor-grace-period", h.spec.NodeGrace())
		}
		b.flag("allocate-node-cidrs", true)
		b.flag("cluster-cidr", h.partition.Pods)
		b.flag("node-cidr-mask-size", layout.NodeBits)
		h.engine.rpControllerManager(b, as)
		return
	}
	as := b.controller("system:kube-controller-manager", portControllerManager, isReady)
	b.flag("service-account-private-key-file", b.tokenSigningKey())
	b.flag("root-ca-file", b.ca())
	b.flag("use-service-account-credentials", true)
	// It would otherwise make this folder under /usr.
	b.flag("flex-volume-plugin-dir", h.dir.Path("data", "flexvolume"))
	h.engine.tpControllerManager(b, as)
}

// controller adds what controller managers and schedulers share, and gives the
// identity. The process starts once its own API server answers it at the path needed.
func (b *processBuilder) controller(user string, port layout.PortName, needed string) keyPair {
	h := b.host
	as := b.identity(user)
	b.needs(as, needed, h.partition)
	kubeconfig := b.kubeconfigs(as, h.partition)
	b.flag("kubeconfig", kubeconfig)
	b.flag("kube-api-qps", 100)
	b.flag("kube-api-burst", 200)
	b.flag("leader-elect", h.spec.LeaderElection)

	server := b.serving("localhost", "127.0.0.1")
	b.flag("bind-address", "127.0.0.1")
	b.flag("secure-port", h.Ports[port])
	b.flag("tls-cert-file", server.cert)
	b.flag("tls-private-key-file", server.key)
	b.flag("profiling", h.spec.Profiling)
	if h.spec.Profiling || b.Component == spec.Scheduler {
		// Without these the port serves its health and refuses all else. The
		// scheduler's metrics tell status how many nodes it sees.
		b.flag("authentication-kubeconfig", kubeconfig)
		b.flag("authorization-kubeconfig", kubeconfig)
		b.flag("authentication-skip-lookup", true)
	}
	var podDumpers []string
	if b.Component == spec.ControllerManager && h.Role == layout.RoleTPMaster {
		podDumpers = []string{"replica_set", "stateful_set"}
	}
	b.logLevel(podDumpers...)
	b.readyAt(Loopback(h.Ports[port]), "/healthz", keyPair{})
	return as
}

// podEvictionRules let the node controller act on the pods of a failed node.
func podEvictionRules() []rbacv1.PolicyRule {
	return []rbacv1.PolicyRule{
		rbac.Rule("", []string{"pods"}, "get", "list", "watch", "delete"),
		rbac.Rule("", []string{"pods/status"}, "update", "patch"),
		rbac.Rule("", []string{"events"}, "create", "update", "patch"),
		rbac.Rule("apps", []string{"daemonsets"}, "list", "watch"),
	}
}

// nodeControllerRights are those of an RP's controller manager on its own RP
// and, where it evicts the pods of failed nodes itself, on the TPs.
func nodeControllerRights(p *planner, partition layout.Partition) []Object {
	if partition.IsTP() && p.engine.traits().MirrorsNodes {
		return nil
	}
	if partition.IsTP() {
		return grant("arktosctl:node-controller", user(nodeControllerUser), podEvictionRules())
	}
	rules := podEvictionRules()
	if p.spec.Engine() == spec.EngineArktos {
		// Up to v0.9 it watches Endpoints, to learn of further API servers.
		rules = append(rules, rbac.Rule("", []string{"endpoints"}, "list", "watch"))
	}
	return grant("arktosctl:node-controller", user(nodeControllerUser), append(rules,
		rbac.Rule("", []string{"nodes", "nodes/status"}, "get", "list", "watch", "update", "patch"),
		rbac.Rule("", []string{"namespaces", "tenants"}, "get", "list", "watch"),
		rbac.Rule("", []string{"serviceaccounts", "secrets"}, "get", "list", "watch", "create", "update", "delete"),
		rbac.Rule("coordination.k8s.io", []string{"leases"}, "get", "list", "watch", "create", "update"),
		// For leader election, and to check callers when profiling is on.
		rbac.Rule("", []string{"endpoints"}, "get", "create", "update"),
		rbac.Rule("authentication.k8s.io", []string{"tokenreviews"}, "create"),
		rbac.Rule("authorization.k8s.io", []string{"subjectaccessreviews"}, "create"),
	))
}
