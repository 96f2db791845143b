package rollout

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"arktosctl/internal/daemon/agent"
	"arktosctl/internal/process"
	"arktosctl/internal/ui"
	"arktosctl/provision/health"
	"arktosctl/provision/layout"
)

// hungAfter is how long a process may fail its probe before it counts as stuck.
// One that is only busy, or waiting for a restarted etcd, recovers sooner.
const hungAfter = 30 * time.Second

// Status is the cluster's health after Complete. If all of it should work, it
// gives that a moment to become true.
func (r Rollout) Status(ctx context.Context) (*health.Status, error) {
	if !r.RunsEverything() {
		return health.Check(ctx, r.Cluster), ctx.Err()
	}
	return health.Await(ctx, r.Cluster, min(hungAfter, r.Timeout))
}

// restartingFrozen is the change with a restart of what the agents know to be frozen, since no wait would end that.
func (r Rollout) restartingFrozen(have Observed) Change {
	var frozen []health.ProcessName
	for _, h := range r.Hosts {
		for _, p := range have[h.Name].Processes {
			if p.Record.State == agent.Unhealthy && !byName(r.Want[h.Name])[p.Process.Name].Stopped {
				frozen = append(frozen, health.ProcessName{Host: h.Name, Name: p.Process.Name})
				r.Cluster.Progress.Note(fmt.Sprintf("Restarting what does not answer: %s on %s is %s",
					p.Process.Name, h.Name, p.Record.Detail))
			}
		}
	}
	change := r.Change
	change.Restart = func(h layout.Host, p process.Process) bool {
		return r.restarts(h, p) || slices.Contains(frozen, health.ProcessName{Host: h.Name, Name: p.Name})
	}
	return change
}

// Heal follows Complete, which takes a process that was once ready to be so
// still. It asks each again, and restarts those that are stuck.
func (r Rollout) Heal(ctx context.Context) (*health.Status, error) {
	status, err := r.Status(ctx)
	if err != nil || status.Ready {
		return status, err
	}
	stuck := status.Stuck
	r.NewBinaries = nil
	r.Restart = func(h layout.Host, p process.Process) bool {
		return slices.Contains(stuck, health.ProcessName{Host: h.Name, Name: p.Name})
	}
	r.Cluster.Progress.Note("Restarting what does not answer: " + ui.Some(status.Problems))
	if err := r.Complete(ctx); err != nil {
		return nil, err
	}
	status, err = r.Status(ctx)
	if err == nil && !status.Ready {
		return nil, fmt.Errorf("the cluster is not ready:\n  %s\nTry 'arktosctl diagnose --name %s'",
			strings.Join(status.Problems, "\n  "), r.Cluster.Name)
	}
	return status, err
}
