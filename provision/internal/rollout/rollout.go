package rollout

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"arktosctl/internal/daemon/agent"
	"arktosctl/internal/machine"
	"arktosctl/internal/process"
	"arktosctl/internal/wait"
	"arktosctl/provision/cluster"
	"arktosctl/provision/internal/install"
	"arktosctl/provision/layout"
	"arktosctl/provision/plan"
	"arktosctl/provision/provider"
)

var errAgentGone = errors.New("its agent has ended; see logs/agent.log in the host's folder, and run the command again")

// Observe asks the hosts what they run. It fails if any does not answer.
func Observe(ctx context.Context, c *cluster.Cluster, hosts []layout.Host) (Observed, error) {
	statuses := make([]agent.Status, len(hosts))
	err := wait.Each(ctx, hosts, func(ctx context.Context, i int, h layout.Host) (err error) {
		statuses[i], err = c.HostStatus(ctx, h, false)
		return err
	})
	all := Observed{}
	for i, h := range hosts {
		all[h.Name] = statuses[i]
	}
	return all, err
}

// ObserveWhoAnswers is Observe for a command that can do without some hosts.
// silent has the error of each that does not answer.
func ObserveWhoAnswers(ctx context.Context, c *cluster.Cluster) (all Observed, silent map[string]error) {
	type answer struct {
		status agent.Status
		err    error
	}
	hosts := c.Layout().Hosts
	answers := wait.Map(hosts, func(h layout.Host) (a answer) {
		a.status, a.err = c.HostStatus(ctx, h, false)
		return a
	})
	all, silent = Observed{}, map[string]error{}
	for i, h := range hosts {
		if answers[i].err == nil {
			all[h.Name] = answers[i].status
		} else {
			silent[h.Name] = answers[i].err
		}
	}
	return all, silent
}

// Run takes the steps, one after the other.
func Run(ctx context.Context, c *cluster.Cluster, steps []Step) error {
	for _, step := range steps {
		err := wait.Each(ctx, c.Layout().Hosts, func(ctx context.Context, _ int, h layout.Host) error {
			processes, affected := step.assign[h.Name]
			if !affected {
				return nil
			}
			return c.OnHost(ctx, h, func(link *provider.Link) error { return assign(ctx, link, h, processes) })
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// assign returns when the host's agent has stopped what it has to.
func assign(ctx context.Context, link *provider.Link, h layout.Host, processes []process.Process) error {
	if err := link.Assign(ctx, machine.Assignment{Host: h.Name, Processes: processes}); err != nil {
		return err
	}
	return wait.Until(ctx, func() (bool, error) {
		status, err := link.Status(ctx, machine.StatusQuery{Host: h.Name})
		if err == nil && status.AgentPID == 0 {
			err = errAgentGone
		}
		return status.Settled, err
	})
}

// Assign makes a change without waiting for what it starts.
func Assign(ctx context.Context, c *cluster.Cluster, change Change) error {
	have, err := Observe(ctx, c, change.Hosts)
	if err != nil {
		return err
	}
	return Run(ctx, c, Steps(have, change))
}

// PauseControllerManagers stops those of the TPs that have served, until the next rollout.
func PauseControllerManagers(ctx context.Context, c *cluster.Cluster) error {
	tps := slices.DeleteFunc(slices.Clone(c.Layout().Hosts), func(h layout.Host) bool {
		return h.Role != layout.RoleTPMaster || !c.State.HasServed(h.Partition)
	})
	have, err := Observe(ctx, c, tps)
	if err != nil {
		return err
	}
	s := stepper{have: have, current: have.Assigned()}
	s.hold(Pause, tps, isControllerManager)
	return Run(ctx, c, s.steps)
}

// Rollout is a change, and the wait for the cluster to work afterwards.
type Rollout struct {
	Cluster *cluster.Cluster
	Plan    *plan.Plan
	Change
	Timeout time.Duration
	// NewBinaries, if set, has the rollout say what restarts and why, and name those of them that are new.
	NewBinaries install.Binaries
}

// Complete makes the change, and waits. It restarts the process of a node that is stuck.
func (r Rollout) Complete(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, r.Timeout, fmt.Errorf("%w after %s", errTimedOut, r.Timeout))
	defer cancel()
	before, err := Observe(ctx, r.Cluster, r.Hosts)
	if err != nil {
		return err
	}
	steps := Steps(before, r.restartingFrozen(before))
	if r.NewBinaries != nil {
		r.announce(before, steps)
	}
	if err := Run(ctx, r.Cluster, steps); err != nil {
		return err
	}
	for {
		err := r.awaitReady(ctx, before)
		stuck, ok := errors.AsType[*stuckNodeError](err)
		if !ok {
			return err
		}
		r.Cluster.Progress.Note(fmt.Sprintf("Restarting %s on %s (%v)", stuck.kubelet, stuck.host.Name, stuck))
		isKubelet := func(_ layout.Host, p process.Process) bool { return p.Name == stuck.kubelet }
		restart := Change{Hosts: []layout.Host{stuck.host}, Want: r.Want, Restart: isKubelet}
		if err := Assign(ctx, r.Cluster, restart); err != nil {
			return err
		}
	}
}
