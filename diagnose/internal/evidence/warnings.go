package evidence

import (
	"cmp"
	"strings"
	"time"

	"arktosctl/diagnose/internal/cut"
	"arktosctl/diagnose/internal/status"
)

const (
	// Trouble that is younger than this is what any object goes through while it is set up.
	grace = 10 * time.Second
	// An event that nothing else speaks of is over once it has not come for this long.
	eventLife = 10 * time.Minute
	// More objects than this are a dump, and not a few that someone chose.
	chosenObjects = 30
)

// Source says in what form a Warning came.
type Source int

// The sources of a Warning.
const (
	// FromStatus is the object's own status, or its row in a table: it holds now.
	FromStatus Source = iota
	FromEvent
	FromEventRow
	FromLog
)

// Subject is the object that something is about. Any part may be unknown.
type Subject struct {
	Kind string
	Ref
}

// Warning is something that the cluster says against one object: a Warning
// event in any form, a condition, or the state of a container.
type Warning struct {
	Span
	Subject
	UID             string
	Reason, Message string
	// Detail is what a status adds to the message, such as a container's name.
	Detail string
	Source Source
	// Began and Seen are its first and last time, where an object gives them.
	Began, Seen time.Time
	// Age is how long ago a row last saw it.
	Age time.Duration
	// Explained is set once a rule or a check has accounted for it.
	Explained bool
}

// Warnings collects them. Once the scan has ended, Current has those that still
// hold, and Past those that are over.
type Warnings struct {
	Current, Past []*Warning

	statuses, events Table[warningKey, Warning]
	// successes are the Normal events that end some kind of warning.
	successes Table[warningKey, Warning]
}

type warningKey struct {
	from            *Writer
	subject         Subject
	reason, pattern string
}

// endedBy lists the reasons of the Normal events that show a warning to be over.
func endedBy(reason string) []string {
	switch reason {
	case "FailedScheduling":
		return []string{"Scheduled", "Started"}
	case "FailedCreate":
		return []string{"SuccessfulCreate"}
	case "FailedMount", "FailedAttachVolume", "FailedCreatePodSandBox", "NetworkNotReady":
		return []string{"Pulled", "Started"}
	case "Failed":
		return []string{"Started"}
	case "ProvisioningFailed", "FailedBinding", "ExternalProvisioning":
		return []string{"ProvisioningSucceeded"}
	}
	return nil
}

// AddEvent takes an event of either type. It returns the warning as it is kept, or nil if it is none.
func (s *Store) AddEvent(eventType string, w Warning) *Warning {
	if !w.Last.IsSet() {
		return nil
	}
	key := warningKey{from: w.Last.From.Writer, subject: w.Subject, reason: w.Reason}
	switch w.Reason {
	case "Scheduled", "Pulled", "Started", "SuccessfulCreate", "ProvisioningSucceeded":
		s.Warnings.successes.At(s, key).merge(w)
		return nil
	case "FailedBinding", "ExternalProvisioning":
		// These are Normal, though a claim that keeps getting them is stuck.
	default:
		if eventType != "Warning" {
			return nil
		}
	}
	// Only the latest reason why a pod was not placed, or not made, still holds.
	if w.Reason != "FailedScheduling" && w.Reason != "FailedCreate" {
		key.pattern = cut.Pattern(w.Message)
	}
	kept := s.Warnings.events.At(s, key)
	kept.merge(w)
	return kept
}

// AddStatus takes a warning that holds now, quoted by one line.
func (s *Store) AddStatus(w Warning, line Quote) *Warning {
	w.Source, w.Span = FromStatus, Span{Count: 1, First: line, Last: line}
	kept := s.Warnings.statuses.At(s, warningKey{line.From.Writer, w.Subject, w.Reason, w.Detail})
	*kept = w
	return kept
}

// merge adds a repeat, and keeps the words of the later one.
func (w *Warning) merge(repeat Warning) {
	if w.Count == 0 {
		*w = repeat
		return
	}
	count, first, began := w.Count+repeat.Count, w.First, w.Began
	if repeat.isAfter(w) {
		*w = repeat
	}
	w.Count, w.First, w.Began = count, first, began
}

func (w *Warning) isAfter(other *Warning) bool {
	order := cmp.Or(w.Seen.Compare(other.Seen), cmp.Compare(other.Age, w.Age), Compare(w.Last, other.Last))
	return order > 0
}

// sortWarnings fills Current and Past. Young warnings are in neither.
func (s *Store) sortWarnings() {
	all := &s.Warnings
	first := func(w *Warning) Quote { return w.First }
	type topic struct {
		subject Subject
		reason  string
	}
	inStatus := map[topic]bool{}
	for _, w := range all.statuses.SortedBy(first) {
		if w.Message != "" || w.Detail != "" {
			inStatus[topic{w.Subject, w.Reason}] = true
		}
		if !s.IsYoung(w.Began) {
			all.Current = append(all.Current, w)
		}
	}
	for _, w := range all.events.SortedBy(first) {
		switch {
		case inStatus[topic{w.Subject, w.Reason}]:
			// The status has the latest word.
		case s.isOver(w):
			all.Past = append(all.Past, w)
		case !s.IsYoung(w.Began):
			all.Current = append(all.Current, w)
		}
	}
	// With the objects at hand, their statuses show whatever trouble the dropped events spoke of.
	if all.events.Dropped && len(s.Objects.Dumps("pods")) == 0 {
		s.Overflowed = true
	}
}

// IsYoung reports whether something that began then may yet pass by itself. In
// a few objects that someone chose, nothing is.
func (s *Store) IsYoung(began time.Time) bool {
	if began.IsZero() || s.Objects.observed.IsZero() && s.Objects.count <= chosenObjects {
		return false
	}
	return s.Objects.Now().Sub(began) < grace
}

func (s *Store) isOver(w *Warning) bool {
	state, _ := s.Objects.Locate(w)
	switch {
	case state == status.Gone:
		return true
	case state == status.Well:
		return !s.keepsFailingProbe(w)
	case state == status.Starting && w.Reason == "FailedScheduling":
		return true
	case state == status.Starting && s.keepsFailingProbe(w):
		return false
	case s.succeededAfter(w):
		return true
	case w.Source == FromLog:
		// Controllers log what any object goes through, so it takes a warning that lasts.
		lasts := w.Last.Time.Sub(w.First.Time) >= SettlingTime
		placed := w.Reason == "FailedScheduling" && s.successes.placed.After(w.Name, w.Last)
		// Where the objects are at hand, they say whether a warning of no known object holds.
		superseded := w.Name == "" && s.Objects.Dumped("events", w.Last.From.Partition)
		return placed || superseded || QuietFor(w.Last, eventLife) || !w.Last.From.IsExcerpt() && !lasts
	}
	return state == status.Unknown && !w.Seen.IsZero() && s.Objects.Now().Sub(w.Seen) > eventLife
}

// keepsFailingProbe holds also for a pod that is well for the moment, because it has just been restarted.
func (s *Store) keepsFailingProbe(w *Warning) bool {
	const lately = 2 * time.Minute
	recent := w.Age < lately && (w.Seen.IsZero() || s.Objects.Now().Sub(w.Seen) < lately)
	if w.Source == FromLog {
		recent = !QuietFor(w.Last, lately)
	}
	return strings.HasPrefix(w.Message, "Liveness probe failed") && w.Count > 3 && recent
}

func (s *Store) succeededAfter(w *Warning) bool {
	for _, reason := range endedBy(w.Reason) {
		success := s.Warnings.successes.Get(warningKey{from: w.Last.From.Writer, subject: w.Subject, reason: reason})
		if success != nil && success.isAfter(w) {
			return true
		}
	}
	return false
}

// noteEvent takes an Event object, of the core group or of events.k8s.io.
func (s *Store) noteEvent(d Document) {
	about := cmp.Or(d.Get("involvedObject"), d.Get("regarding"))
	message := cmp.Or(d.Get("message"), d.Get("note"))
	name := Ref{cmp.Or(about.Text("tenant"), d.Tenant), about.Text("namespace"), about.Text("name")}
	began := cmp.Or(d.Time("firstTimestamp"), d.Time("deprecatedFirstTimestamp"), d.Time("eventTime"))
	last := cmp.Or(d.Time("lastTimestamp"), d.Time("deprecatedLastTimestamp"))
	seen := cmp.Or(d.Time("series", "lastObservedTime"), last, began)
	line := d.Quote(message)
	line.Time = s.Calendar.Stamp(seen)
	count := max(d.Int("count"), d.Int("series", "count"), d.Int("deprecatedCount"), 1)
	s.AddEvent(d.Text("type"), Warning{
		Span: Span{count, line, line}, Subject: Subject{about.Text("kind"), name}, UID: about.Text("uid"),
		Reason: d.Text("reason"), Message: message.Text(), Source: FromEvent, Began: began, Seen: seen,
	})
}
