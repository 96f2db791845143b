package evidence

import (
	"slices"
	"strings"

	"arktosctl/diagnose/internal/bounded"
	"arktosctl/diagnose/internal/status"
)

// maxStates bounds the objects whose state is kept. Past it, only those that are not well are.
const maxStates = 200_000

type stateKey struct{ kind, namespace, name string }

type objectState struct {
	tenant, uid string
	from        *Writer
	state       status.State
}

func (o *Objects) noteState(d Document) {
	state := status.StateOf(d.Kind, d.Node)
	if len(o.states) >= maxStates && (state == status.Well || len(o.states) >= 2*maxStates) {
		o.forgotStates = true
		return
	}
	if o.states == nil {
		o.states = map[stateKey][]objectState{}
	}
	key := stateKey{d.Kind, d.Namespace, d.Name}
	o.states[key] = bounded.AppendLatest(o.states[key], maxPerLog, objectState{d.Tenant, d.UID(), d.From, state})
}

// Locate returns the state of the object that a warning is about, and the partition that has it. Either may be unknown.
func (o *Objects) Locate(w *Warning) (state status.State, partition string) {
	s, uid, partition := w.Subject, w.UID, w.Last.From.Partition
	if s.Kind == "Node" { // its events have its name for a UID, and may be in any partition
		s.Ref, uid, partition = Ref{Name: s.Name}, "", ""
	}
	// A kubelet belongs to an RP, and Arktos's sends its events there too, but its pods are those of any TP.
	inAnyTP := s.Kind == "Pod" && strings.HasPrefix(partition, "rp-")
	replaced := false
	for _, known := range o.states[stateKey{s.Kind, s.Namespace, s.Name}] {
		if !Agree(known.tenant, s.Tenant) || !inAnyTP && !Agree(known.from.Partition, partition) {
			continue
		}
		// A static pod's events have another UID than its mirror, and one with no dashes.
		if Agree(known.uid, uid) || !strings.Contains(uid, "-") {
			if inAnyTP {
				return known.state, known.from.Partition
			}
			return known.state, w.Last.From.Partition
		}
		replaced = true
	}
	if replaced || o.Dumped(Resource(s.Kind), partition) && !o.forgotStates {
		return status.Gone, w.Last.From.Partition
	}
	return status.Unknown, w.Last.From.Partition
}

// Has reports whether a partition has the object, as far as the input shows.
func (o *Objects) Has(s Subject, partition string) bool {
	return slices.ContainsFunc(o.states[stateKey{s.Kind, s.Namespace, s.Name}], func(known objectState) bool {
		return Agree(known.tenant, s.Tenant) && Agree(known.from.Partition, partition)
	})
}

// Resource returns the name of a kind's list, such as "storageclasses".
func Resource(kind string) string {
	resource := strings.ToLower(kind)
	switch {
	case resource == "endpoints":
		return resource
	case strings.HasSuffix(resource, "s"):
		return resource + "es"
	}
	return resource + "s"
}

// NoteStatus turns what an object's status says against it into warnings.
func (s *Store) NoteStatus(d Document) {
	for _, t := range status.Troubles(d.Kind, d.Node) {
		s.AddStatus(Warning{
			Subject: d.Subject(), UID: d.UID(), Reason: t.Reason, Message: t.Message, Detail: t.Detail, Began: t.Began,
		}, d.Quote(t.Field))
	}
}
