// Package secrets finds pods that wait for a Secret or a ConfigMap, and tells
// one that is missing from one that a kubelet seeks in the wrong TP.
package secrets

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"arktosctl/diagnose/internal/bounded"
	"arktosctl/diagnose/internal/cut"
	"arktosctl/diagnose/internal/evidence"
)

const (
	// maxFew bounds the lists kept for one object, and maxPIDs those for one log.
	maxFew  = 6
	maxPIDs = 200
	// volume is the kind of a mount, which names no object.
	volume = "volume"
)

// Check joins failed lookups with later successes, and with other kubelets' successes.
type Check struct {
	store  *evidence.Store
	failed evidence.Table[lookup, failure]
	// unmounted joins a failure to its pods, which kubelets log on another line.
	unmounted evidence.Table[lookup, failure]
	received  evidence.Table[receiptKey, []receipt]
	succeeded evidence.Moments[success]
	// succeededNames spares the search of succeeded, process by process, for a name that no success has.
	succeededNames bounded.Seen
	// pids are the processes of each log that read or mounted something.
	pids map[*evidence.Log][]int
	// bindings are the TPs that kubelets bound the system tenant to.
	bindings evidence.Table[kubelet, binding]
}

// lookup is one process's search for one object. The simulator searches in several TPs.
type lookup struct {
	by     evidence.Process
	kind   string
	object evidence.Ref
	tp     string
}

type failure struct {
	lookup
	evidence.Span
	// pods are the latest to need the object.
	pods []waitingPod
}

type waitingPod struct {
	evidence.Ref
	uid, volume, node string
}

type receiptKey struct{ kind, namespace, name string }

// receipt is a line that shows a kubelet getting an object, or mounting a volume.
type receipt struct {
	evidence.Quote
	tenant, pod, uid string
}

// success identifies a read or a mount within one process.
type success struct {
	log, pid int
	kind, tp string
	object   evidence.Ref
}

type kubelet struct {
	log *evidence.Log
	pid int
}

type binding struct {
	evidence.Quote
	client int
}

// New returns the check.
func New(store *evidence.Store) *Check {
	c := &Check{store: store, pids: map[*evidence.Log][]int{}}
	c.failed.Healed = c.hasHealedSoFar
	c.unmounted.Healed = c.hasHealedSoFar
	c.received.Background = true
	c.bindings.Background = true
	return c
}

// Interest implements engine.Check.
func (c *Check) Interest() evidence.Interest {
	return evidence.Interest{Probes: []evidence.Probe{
		{Literal: "Couldn't get secret ", See: forKind(evidence.Secret, c.seeLookupFailure)},
		{Literal: "Couldn't get configMap ", See: forKind(evidence.ConfigMap, c.seeLookupFailure)},
		{Literal: "Received secret ", See: forKind(evidence.Secret, c.seeReceipt)},
		{Literal: "Received configMap ", See: forKind(evidence.ConfigMap, c.seeReceipt)},
		{Literal: "MountVolume.SetUp failed for volume", See: c.seeMountFailure},
		{Literal: "MountVolume.SetUp succeeded for volume", See: c.seeMount},
		{Literal: " to the map, map has ", See: c.seeBindingMade, Lasting: true},
		{Literal: " for tenant 'system'", See: c.seeBindingUsed},
	}}
}

func forKind(kind string, see func(l *evidence.Line, kind string) bool) func(*evidence.Line) bool {
	return func(l *evidence.Line) bool { return see(l, kind) }
}

// simulated reads the "(pod NS/POD on NODE, from tp-N)" with which the simulator ends a line.
func simulated(text string) (pod waitingPod, tp string) {
	if !strings.HasSuffix(text, ")") {
		return pod, ""
	}
	about := cut.After(text, " (pod ")
	pod = waitingPod{Ref: evidence.ParseRef(cut.UpTo(about, " ")), node: cut.Between(about, " on ", ",")}
	return pod, cut.Between(about, ", from ", ")")
}

func (c *Check) seeLookupFailure(l *evidence.Line, kind string) bool {
	path, reason, _ := strings.Cut(l.After, ": ")
	if !cut.IsName(path) || !strings.Contains(reason, " not found") {
		return false
	}
	pod, tp := simulated(reason)
	key := lookup{l.Process(), kind, evidence.ParseRef(path), tp}
	c.failed.At(c.store, key).note(key, l, pod)
	return true
}

func (f *failure) note(key lookup, l *evidence.Line, pod waitingPod) {
	f.lookup = key
	f.Add(l)
	if pod.Name == "" {
		return
	}
	i := slices.IndexFunc(f.pods, func(p waitingPod) bool { return p.Name == pod.Name })
	if i < 0 {
		f.pods = bounded.AppendLatest(f.pods, maxFew, pod)
		return
	}
	// An event and a log line each say part of it.
	known := &f.pods[i]
	known.Tenant = cmp.Or(known.Tenant, pod.Tenant)
	known.Namespace = cmp.Or(known.Namespace, pod.Namespace)
	if l.IsAfter(f.Last) { // a StatefulSet's pod keeps its name when it is made anew
		known.uid = cmp.Or(pod.uid, known.uid)
	}
}

// seeMountFailure reads ` "keys" (UniqueName: ...) pod "web" (UID: "u1") : secret "db" not found`.
func (c *Check) seeMountFailure(l *evidence.Line) bool {
	head, _, notFound := strings.Cut(l.After, `" not found`)
	head = strings.TrimRight(head, `\`)
	open := strings.LastIndexByte(head, '"')
	if !notFound || open < 0 {
		return false
	}
	name := head[open+1:]
	words := strings.ToLower(strings.TrimRight(head[:open], `\ `))
	kind := strings.TrimSuffix(words[strings.LastIndexAny(words, " [")+1:], "s")
	if kind != evidence.Secret && kind != evidence.ConfigMap || !cut.IsName(name) {
		return false
	}
	pod := waitingPod{uid: cut.Quoted(l.After, "(UID: "), volume: cut.Quoted(l.After, " ")}
	pod.Name = cut.Quoted(l.After, " pod ")
	if pod.Name == "" {
		pod.Ref, pod.uid = evidence.EventObject(l.Before)
	}
	if pod.Name == "" { // a row of `kubectl get events`
		pod.Name = cut.Between(l.Before, " pod/", " ")
	}
	key := lookup{by: l.Process(), kind: kind, object: evidence.Ref{Name: name}}
	c.unmounted.At(c.store, key).note(key, l, pod)
	return true
}

func (c *Check) seeReceipt(l *evidence.Line, kind string) bool {
	path, rest, _ := strings.Cut(l.After, " ")
	if !cut.IsName(path) || !strings.HasPrefix(rest, "containing") {
		return false
	}
	got := evidence.ParseRef(path)
	_, tp := simulated(rest)
	c.noteSuccess(l, kind, tp, got)
	if got.Tenant != "" { // a projected volume's failure names no tenant
		c.noteSuccess(l, kind, tp, evidence.Ref{Namespace: got.Namespace, Name: got.Name})
	}
	if tp == "" {
		c.noteReceipt(l, receiptKey{kind, got.Namespace, got.Name}, receipt{tenant: got.Tenant})
	}
	return false
}

func (c *Check) seeMount(l *evidence.Line) bool {
	plugin := cut.Between(l.After, "kubernetes.io/", "/")
	if plugin != evidence.Secret && plugin != evidence.ConfigMap && plugin != "projected" && plugin != "" {
		return false
	}
	name, pod, uid := cut.Quoted(l.After, " "), cut.Quoted(l.After, " pod "), cut.Quoted(l.After, "(UID: ")
	given := c.store.Kubelets.Admission(l.Process(), pod, uid)
	c.noteSuccess(l, volume, "", volumeOfPod(uid, name))
	c.noteSuccess(l, volume, "", evidence.Ref{Tenant: given.Tenant, Namespace: given.Namespace, Name: name})
	c.noteReceipt(l, receiptKey{volume, given.Namespace, name}, receipt{tenant: given.Tenant, pod: pod, uid: uid})
	return false
}

// volumeOfPod names a volume with the pod's UID in place of a namespace.
func volumeOfPod(uid, name string) evidence.Ref { return evidence.Ref{Namespace: uid, Name: name} }

func (c *Check) noteSuccess(l *evidence.Line, kind, tp string, what evidence.Ref) {
	log := l.From.Log
	c.succeeded.Note(l, success{log.ID, l.PID, kind, tp, what})
	c.succeededNames.Add(what.Name)
	if !slices.Contains(c.pids[log], l.PID) {
		c.pids[log] = bounded.AppendLatest(c.pids[log], maxPIDs, l.PID)
	}
}

// noteReceipt keeps the first receipt of each of a few processes.
func (c *Check) noteReceipt(l *evidence.Line, key receiptKey, r receipt) {
	all := c.received.At(c.store, key)
	for _, known := range *all {
		if known.From == l.Process() && known.tenant == r.tenant {
			return
		}
	}
	i, _ := slices.BinarySearchFunc(*all, l.Position(), func(a receipt, q evidence.Quote) int {
		return evidence.Compare(a.Quote, q)
	})
	if i < maxFew {
		r.Quote = l.Quote()
		*all = slices.Insert((*all)[:min(len(*all), maxFew-1)], i, r)
	}
}

// seeBindingMade keeps the first line that made the binding, which is better proof than one that uses it.
func (c *Check) seeBindingMade(l *evidence.Line) bool {
	client, err := strconv.Atoi(cut.Between(l.After, "system:", " ]"))
	if err != nil {
		return false
	}
	known := c.bindings.At(c.store, kubelet{l.From.Log, l.PID})
	if !strings.Contains(known.Text, "to the map") || l.IsBefore(known.Quote) {
		*known = binding{l.Quote(), client}
	}
	return false
}

func (c *Check) seeBindingUsed(l *evidence.Line) bool {
	client, err := strconv.Atoi(cut.After(l.Before, "using client #"))
	if err == nil && l.After == "" && !c.bindingOf(l.Process()).IsSet() {
		*c.bindings.At(c.store, kubelet{l.From.Log, l.PID}) = binding{l.Quote(), client}
	}
	return false
}

// bindingOf returns a binding that is not set if the logs show none.
func (c *Check) bindingOf(p evidence.Process) binding {
	if known := c.bindings.Get(kubelet{p.Log, p.PID}); known != nil {
		return *known
	}
	return binding{}
}
