package plan

import (
	rbacv1 "k8s.io/api/rbac/v1"

	"arktosctl/internal/rbac"
	"arktosctl/provision/layout"
	"arktosctl/provision/spec"
)

// PortScheduler serves the scheduler's health and metrics.
const PortScheduler layout.PortName = "scheduler"

const schedulerUser = "system:kube-scheduler"

func scheduler() Component {
	return Component{
		Name: spec.Scheduler, Roles: []layout.Role{layout.RoleTPMaster},
		Ports:    []layout.Port{{Name: PortScheduler, Customary: 10259}},
		Profiler: &Profiler{Port: PortScheduler},
		objects:  schedulerRights,
		build:    buildScheduler,
	}
}

func buildScheduler(b *processBuilder, h *hostBuilder) {
	as := b.controller(schedulerUser, PortScheduler, isReady)
	h.engine.scheduler(b, as)
}

// schedulerRights let Arktos's scheduler elect by lease. Its built-in role is older than that.
func schedulerRights(p *planner, partition layout.Partition) []Object {
	if !partition.IsTP() || !p.spec.LeaderElection || p.spec.Engine() != spec.EngineArktos {
		return nil
	}
	leases := rbac.Rule("coordination.k8s.io", []string{"leases"}, "get", "create", "update")
	return grant("arktosctl:scheduler-election", user(schedulerUser), []rbacv1.PolicyRule{leases})
}
