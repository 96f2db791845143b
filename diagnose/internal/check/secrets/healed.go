package secrets

import (
	"cmp"
	"slices"
	"time"

	"arktosctl/diagnose/internal/evidence"
)

// A kubelet retries a mount at least every two minutes or so.
const mountRetry = 5 * time.Minute

func (c *Check) hasHealed(s *secretCase, pods podIndex) bool {
	switch {
	case c.succeededLater(s):
		return true
	case len(s.stuck) > 0, s.staysBoundToWrongTP():
		return false
	}
	return c.podsMovedOn(s, pods) || evidence.QuietFor(s.Last, mountRetry)
}

// staysBoundToWrongTP reports whether the kubelet would fail the next such pod too, as it does until it restarts.
func (s *secretCase) staysBoundToWrongTP() bool {
	askedAnother := s.object.Tenant == "system" && s.asked != "" && s.holder != "" && s.asked != s.holder
	return askedAnother && !evidence.RestartedSince(s.Last)
}

// hasHealedSoFar is the part of hasHealed that can be known while the scan still runs.
func (c *Check) hasHealedSoFar(f *failure) bool {
	removed := func(p waitingPod) bool { return c.store.Kubelets.Removed.After(p.uid, f.Last) }
	allRemoved := len(f.pods) > 0 && !slices.ContainsFunc(f.pods, func(p waitingPod) bool { return !removed(p) })
	return allRemoved || c.succeededLater(&secretCase{failure: *f, logged: f.object})
}

// podsMovedOn reports whether every pod that needed the object has started or gone.
func (c *Check) podsMovedOn(s *secretCase, pods podIndex) bool {
	allListed := c.store.Objects.Dumped("pods", cmp.Or(s.holder, s.by.Partition))
	for _, p := range s.pods {
		listed := pods.byName[p.Name]
		started := slices.ContainsFunc(listed, func(o *evidence.Pod) bool {
			return !o.IsRow() && (o.Phase != "Pending" || o.Deleting)
		})
		gone := c.store.Kubelets.Removed.Has(p.uid) || allListed && len(listed) == 0
		if !started && !gone {
			return false
		}
	}
	return len(s.pods) > 0
}

// succeededLater looks in the same process, and in later lives of the same kubelet.
func (c *Check) succeededLater(s *secretCase) bool {
	neverHappened := func(cure success) bool { return !c.succeededNames.MayHave(cure.object.Name) }
	cures := slices.DeleteFunc(s.cures(), neverHappened)
	if len(cures) == 0 {
		return false
	}
	for _, w := range c.sameProgram(s.by) {
		for _, pid := range c.pids[w.Log] {
			sameProcess := s.by.SameAs(evidence.Process{Writer: w, PID: pid})
			for _, cure := range cures {
				cure.log, cure.pid = w.Log.ID, pid
				at, happened := c.succeeded.Get(cure)
				if happened && at.After(s.Last) && (sameProcess || w.Log == s.by.Log && s.isInLaterLife(at)) {
					return true
				}
			}
		}
	}
	return false
}

// isInLaterLife reports whether the program had been started again by then.
func (s *secretCase) isInLaterLife(at evidence.Moment) bool {
	_, restart := evidence.StartsAround(s.Last)
	return restart.IsSet() && at.After(restart.Quote)
}

// cures lists the successes that would end the failure, without saying whose.
func (s *secretCase) cures() []success {
	cures := []success{{kind: s.kind, tp: s.tp, object: s.object}, {kind: volume, object: s.object}}
	// Once the tenant is known, another tenant's object of that name is no cure.
	if s.logged.Tenant != "" || s.object.Tenant == "" {
		cures = append(cures, success{kind: s.kind, tp: s.tp, object: s.logged})
	}
	if s.isToken() {
		cures = append(cures, success{kind: volume, object: evidence.Ref{Name: s.object.Name}})
	}
	for _, p := range s.pods {
		if p.uid != "" {
			cures = append(cures, success{kind: volume, object: volumeOfPod(p.uid, p.volume)})
		}
	}
	return cures
}

// sameProgram returns the writers under whose labels a paste may have put a process's lines.
func (c *Check) sameProgram(p evidence.Process) []*evidence.Writer {
	if !p.Prose && !p.Guessed {
		return []*evidence.Writer{p.Writer}
	}
	return slices.DeleteFunc(slices.Clone(c.store.Writers), func(w *evidence.Writer) bool { return w.File != p.File })
}
