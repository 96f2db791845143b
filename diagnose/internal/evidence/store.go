// Package evidence holds what the input says, for the checks to reason from:
// who wrote which line, when each program started and ended, its flags, and the
// objects of the API. It draws no conclusions.
//
// Lines arrive in the order of their file, but files in any order. So notes are
// only taken while the scan runs, in tables of bounded size, and are read once
// it has ended.
package evidence

import (
	"cmp"
	"slices"

	"arktosctl/diagnose/internal/cut"
	"arktosctl/diagnose/internal/logline"
	"arktosctl/diagnose/internal/origin"
	"arktosctl/diagnose/internal/phrase"
)

// Store is the evidence that several checks share.
type Store struct {
	Calendar *logline.Calendar
	// Neighbours is how many lines to keep on each side of a quote.
	Neighbours int
	// Writers are all who wrote something. Once the scan has ended they are in
	// a fixed order, and EachLog has one writer of each log.
	Writers, EachLog []*Writer
	// Overflowed is set when a sign of trouble was dropped for lack of room.
	Overflowed bool

	Objects  Objects
	Kubelets Kubelets
	Warnings Warnings
	// Processes are those that agents list.
	Processes []*Listed
	// Narrowed is set if --since or --until leave lines out.
	Narrowed bool

	logs map[origin.Log]*Log
	// requested are the times of the starts and stops that an agent was asked for.
	requested []logline.Stamp
	outages   []outage
	successes successes
	// readyTimes are when processes passed their health checks. allRun is set if every one runs now.
	readyTimes []logline.Stamp
	allRun     bool
}

// NewStore returns an empty store.
func NewStore(calendar *logline.Calendar, neighbours int) *Store {
	s := &Store{Calendar: calendar, Neighbours: neighbours, logs: map[origin.Log]*Log{}}
	s.Kubelets.admitted.Background, s.Objects.Nodes.Background = true, true
	s.Warnings.events.Background, s.Warnings.successes.Background = true, true
	return s
}

// Interest says which parts of the input a check, or the store, is to be shown.
// Any field may be left out.
type Interest struct {
	Probes []Probe
	// Error sees each error line that no rule, probe or noise accounts for, and
	// reports whether it does so itself.
	Error func(*Line) (explained bool)
	// Loose sees each line that has no log header, trimmed, and reports whether
	// it is part of something that spans lines, such as a stack trace.
	Loose func(l *Line, text string) (understood bool)
	// LooseEnd is called where such lines end: at a log record, or at the end of the file.
	LooseEnd func(*File)
	// Object sees each API object, and Row each row of a kubectl table.
	Object func(Document)
	Row    func(Row)
}

// Probe asks for the lines that contain a literal.
type Probe struct {
	Literal string
	// See reports whether it has accounted for the line, if that is an error.
	See func(*Line) (explained bool)
	// CountsAs, if set, is a rule for single lines. What See accounts for counts toward it.
	CountsAs string
	// Notable spares the search of routine info lines.
	Notable bool
	// Lasting is for lines that still matter when they come before --since.
	Lasting bool
}

// Interest returns what the store itself takes notes of.
func (s *Store) Interest() Interest {
	return Interest{
		Probes: slices.Concat(s.lifeProbes(), flagProbes(), partitionProbes(), s.kubeletProbes(), s.successProbes()),
		Loose:  seeFlagLine,
		Object: s.seeObject,
		Row:    s.seeRow,
	}
}

// NewWriter adds a writer. Those of one program's rotated files share a Log.
func (s *Store) NewWriter(o *origin.Origin) *Writer {
	log := s.logs[o.Log()]
	if log == nil {
		log = &Log{ID: len(s.logs)}
		s.logs[o.Log()] = log
	}
	w := &Writer{Origin: o, Log: log}
	s.Writers = append(s.Writers, w)
	return w
}

// Finish fills in what only the whole input can tell. Call it when the scan has ended.
func (s *Store) Finish() {
	slices.SortStableFunc(s.Writers, func(a, b *Writer) int { return cmp.Compare(a.File, b.File) })
	slices.Sort(s.requested)
	slices.Sort(s.successes.ownRefusals)
	slices.SortStableFunc(s.Objects.Pods, func(a, b *Pod) int { return Compare(a.Quote, b.Quote) })
	seen := map[*Log]bool{}
	for _, w := range s.Writers {
		if !seen[w.Log] {
			seen[w.Log] = true
			s.EachLog = append(s.EachLog, w)
		}
	}
	s.linkProcesses()
	s.describeHosts()
	s.findOutages()
	s.findReadyTimes()
	s.sortWarnings()
}

// describeHosts gives each writer its host's name, role and latest time.
func (s *Store) describeHosts() {
	origins := make([]*origin.Origin, len(s.Writers))
	for i, w := range s.Writers {
		origins[i] = w.Origin
	}
	origin.NameHosts(origins)

	roles := map[string]origin.Role{}
	ends := map[string]logline.Stamp{}
	for _, w := range s.Writers {
		host := w.Machine()
		roles[host] = cmp.Or(roles[host], w.Log.role())
		if w.Log.LastPID != 0 { // klog, so in the host's own zone
			ends[host] = max(ends[host], w.Log.End)
		}
		if !s.Narrowed {
			ends[host] = max(ends[host], w.Log.runningUntil())
		}
	}
	for _, w := range s.Writers {
		w.HostEnd = ends[w.Machine()]
		role := roles[w.Machine()]
		if w.Partition == "" && w.Host != "" && role != "" {
			w.Partition, w.Role = w.Host, role
		}
	}
}

// IsManaged reports whether the logs are those of a cluster that arktosctl runs.
func (s *Store) IsManaged() bool { return len(s.requested) > 0 }

// HasPartitions reports whether any of the input is known to come from a TP or an RP.
func (s *Store) HasPartitions() bool {
	return slices.ContainsFunc(s.Writers, func(w *Writer) bool { return w.Partition != "" })
}

// HasLogOf reports whether the input has a log, with times in it, of one of the components.
func (s *Store) HasLogOf(components ...string) bool {
	return slices.ContainsFunc(s.Writers, func(w *Writer) bool {
		return w.Log.End != 0 && slices.Contains(components, w.Component)
	})
}

// Message returns a quoted line without its header, for use in a sentence.
func (s *Store) Message(q Quote) string {
	return phrase.Brief(cut.Gist(s.Calendar.Parse(q.Text).Msg), 200)
}

// Kubectl spells a command for one partition: through arktosctl if the logs are of its clusters.
func (s *Store) Kubectl(partition string, in Ref, args string) string {
	command := "kubectl"
	switch {
	case s.IsManaged() && partition != "" && origin.Partition(partition) == partition:
		command = "arktosctl kubectl --partition " + partition + " --"
	case cut.IsName(partition):
		command += " --kubeconfig kubeconfig." + partition
	}
	if cut.IsName(in.Tenant) && in.Tenant != "system" {
		command += " --tenant " + in.Tenant
	}
	if cut.IsName(in.Namespace) {
		command += " -n " + in.Namespace
	}
	return command + " " + args
}
