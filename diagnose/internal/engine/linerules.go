package engine

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"arktosctl/diagnose/internal/cut"
	"arktosctl/diagnose/internal/evidence"
	"arktosctl/diagnose/internal/finding"
	"arktosctl/diagnose/internal/logline"
	"arktosctl/diagnose/internal/phrase"
	"arktosctl/diagnose/internal/rules"
	"arktosctl/diagnose/internal/scan"
)

const (
	// maxDetailed is how many lines of one file a rule takes names from.
	maxDetailed = 24
	// Past this many tallies, or this many lines that gave a rule names, only the first line of each tally does.
	manyTallies, manyDetailed = 2000, 500
	// minWarnings is how often a whole log must warn of something before a family takes it up.
	minWarnings = 5
	// survivalTime is longer than a process takes to exit.
	survivalTime = 15 * time.Second
)

// lineRules applies the rules that are data: each counts its lines, and has a threshold and ways to heal.
type lineRules struct {
	store       *evidence.Store
	unexplained *unexplained
	tallies     evidence.Table[tallyKey, tally]
	cures       evidence.Moments[cureKey]
	// detailed counts the lines that each rule has taken names from.
	detailed map[*rules.Rule]int
}

type tallyKey struct {
	rules.Reading
	from *evidence.Writer
}

type cureKey struct {
	rule *rules.Rule
	log  int
	key  string
}

// tally is the lines of one file that match one rule.
type tally struct {
	evidence.Tally
	tallyKey
	details    []detail
	lastHeaded bool
	// subjects are the objects of the first few lines, if those are warnings.
	subjects []evidence.Subject
	// partial is set if some of the lines gave no details.
	partial bool
	// ending is the end of the first line's error chain.
	ending string
	// hasError is set if some line is an error by its level, and fatal if the last one ends its process.
	hasError, fatal bool
	// harmless is set while every line has a level below that, and loose while none has a level or a header.
	harmless, loose bool
}

// detail is what a named group captured.
type detail struct{ name, value string }

func newLineRules(store *evidence.Store, rest *unexplained) *lineRules {
	r := &lineRules{store: store, unexplained: rest, detailed: map[*rules.Rule]int{}}
	r.tallies.Healed = r.isCured
	return r
}

func (r *lineRules) noteMatch(rule *rules.Rule, hit scan.Hit, l *evidence.Line) {
	key := tallyKey{readingOf(rule, hit), l.From}
	t := r.tallies.At(r.store, key)
	t.tallyKey = key
	continuesWrap := !l.Headed && t.lastHeaded && l.Number == t.Last.Line+1 && strings.HasPrefix(l.Msg, " ")
	if continuesWrap {
		return
	}
	t.lastHeaded = l.Headed
	t.hasError = t.hasError || l.Level >= logline.Error
	t.harmless = (t.Count == 0 || t.harmless) && (l.Level == logline.Info || l.Level == logline.Warning)
	t.loose = (t.Count == 0 || t.loose) && !l.Headed && (l.Level == logline.Unknown || l.LevelGuessed)
	if l.IsAfter(t.Last) {
		t.fatal = endsProcess(l)
	}
	t.Add(l)
	if l.Warning != nil && l.Warning.Name != "" && len(t.subjects) < maxDetailed {
		t.subjects = append(t.subjects, l.Warning.Subject)
	}
	if t.Count > maxDetailed || t.Count > 1 && (r.tallies.Len() > manyTallies || r.detailed[rule] > manyDetailed) {
		t.partial = true
		return
	}
	r.detailed[rule]++
	t.takeDetails(evidence.Around(l.Msg, hit.At))
}

// endsProcess recognises a fatal line, a panic, and the error with which a command gives up.
func endsProcess(l *evidence.Line) bool {
	if l.Headed {
		return l.Level == logline.Fatal || cut.HasAnyPrefix(l.Msg, `"command failed"`, `"Failed to run kubelet"`) ||
			strings.Contains(l.Msg[:min(len(l.Msg), 24)], "Exiting due to ")
	}
	if cut.HasAnyPrefix(l.Msg, "Error: ", "error: ") {
		return !l.File.Generated // minikube quotes the commands that it only tried
	}
	return l.Level == logline.Fatal || cut.HasAnyPrefix(l.Msg, "panic: ", "log: exiting")
}

func (t *tally) takeDetails(msg string) {
	add := func(name, value string) {
		d := detail{name, scan.Clip(value, 300)}
		if value != "" && !slices.Contains(t.details, d) {
			t.details = append(t.details, d)
		}
	}
	t.Capture(msg, add)
	for name, value := range t.ChainValues(withoutEventSubject(msg)) {
		if name != "error" {
			add(name, value)
		} else if t.ending == "" {
			t.ending = strings.Clone(value)
		}
	}
}

// withoutEventSubject leaves the message of an event as a component logs it.
func withoutEventSubject(msg string) string {
	if strings.HasPrefix(msg, "Event(v1.ObjectReference{") {
		return cmp.Or(cut.After(msg, "}): "), msg)
	}
	return msg
}

// isIncidental recognises, in a whole log, a family's message that its program only warned of in passing
// or that has not outlasted a start, and an error of a general kind in the rest of a wrapped record.
func (t *tally) isIncidental() bool {
	if t.from.IsExcerpt() || t.fatal {
		return false
	}
	if t.Case != nil && t.Case.StartUp && t.Last.Time.Sub(t.First.Time) < startUp {
		return true
	}
	return t.IsByCase() && t.harmless && t.Count < minWarnings || t.Rule.Fallback && t.loose
}

// isDecisive reports whether a line of the kind that is usually retried has ended its process instead.
// Neither a threshold nor the silence after it then applies.
func (t *tally) isDecisive() bool {
	return t.fatal && t.Rule.Settles && t.Rule.Quiet > 0 && !evidence.StoppedRightAfter(t.Last)
}

// noteCure takes a line that heals its own key, and the lines that have none.
func (r *lineRules) noteCure(rule *rules.Rule, hit scan.Hit, l *evidence.Line) {
	r.cures.Note(l, cureKey{rule, l.From.Log.ID, hit.Key})
	r.cures.Note(l, cureKey{rule, l.From.Log.ID, ""})
}

func (r *lineRules) isCured(t *tally) bool {
	return r.cures.After(cureKey{t.Rule, t.from.Log.ID, t.Key}, t.Last)
}

func (r *lineRules) conclude(out *finding.List) {
	byCase := map[rules.Reading][]*tally{}
	for _, t := range r.tallies.SortedBy(func(t *tally) evidence.Quote { return t.First }) {
		key := rules.Reading{Rule: t.Rule, Case: t.Case}
		byCase[key] = append(byCase[key], t)
	}
	for _, rule := range out.Catalogue.Rules {
		for _, member := range append(slices.Clone(rule.Cases), nil) {
			out.Add(r.judge(out, rule, byCase[rules.Reading{Rule: rule, Case: member}]))
		}
	}
}

// judge returns a rule's finding: of the trouble that goes on or, failing that,
// of the trouble that is over. It is nil if neither reaches the threshold.
func (r *lineRules) judge(out *finding.List, rule *rules.Rule, tallies []*tally) *finding.Finding {
	var ongoing, over []*tally
	healed := ""
	for _, t := range tallies {
		// Some programs print a bare error as they give up.
		t.fatal = t.fatal || !t.lastHeaded && evidence.IsLastWord(t.Last)
		if rule.Settles && !t.isDecisive() && !r.isNoPartOfAStart(t) {
			// A rate must be reached after the start, or one late line would revive the start's own burst.
			countsRate := rule.Within > 0 && r.store.IsManaged()
			t.Times = r.store.Unsettled(&t.Tally, rule.Quiet > 0 && !countsRate)
		}
		if t.Times.Total() == 0 || t.isIncidental() {
			continue
		}
		if why := r.whyHealed(t); why != "" {
			over = append(over, t)
			healed = cmp.Or(healed, why)
		} else {
			ongoing = append(ongoing, t)
		}
	}
	if reachThreshold(rule, ongoing) {
		return describe(out.New(rule.ID, rule.Confidence), ongoing)
	}

	// An error that is still coming stays in view, though it is too rare for its rule.
	for _, t := range ongoing {
		if t.hasError && rule.Quiet > 0 && rule.HealedByRestart && !t.from.IsExcerpt() {
			r.unexplained.adopt(t.Tally)
		}
	}

	// Someone chose the lines of a paste, so too few of them must not read as health.
	pasted := slices.DeleteFunc(ongoing, func(t *tally) bool { return !t.from.IsExcerpt() })
	if len(pasted) > 0 && rule.Severity == rules.Error {
		if rule.Needs != "" {
			return describe(out.New(rule.ID, rules.Possible), pasted)
		}
		for _, t := range pasted {
			r.unexplained.adopt(t.Tally)
		}
	}

	if !reachThreshold(rule, over) {
		return nil
	}
	f := describe(out.New(rule.ID, rule.Confidence), over)
	f.Healed = healed
	return f
}

// isNoPartOfAStart spares some lines the time to settle: those of a start that gets nowhere, and refusals of
// credentials, which a server that is ready does not take back.
func (r *lineRules) isNoPartOfAStart(t *tally) bool {
	isRefusal := t.Rule.ID == "forbidden" || t.Rule.ID == "unauthorized"
	return evidence.HoldsUpStart(t.Last) || isRefusal && r.store.OutlastsStarts(&t.Tally)
}

func (r *lineRules) whyHealed(t *tally) string {
	switch {
	case r.isCured(t):
		return "a later line shows it mended"
	case (t.Rule.HealedByRestart || t.isDecisive()) && evidence.Recovered(t.Last), evidence.StartWasMended(t.Last):
		return "a later start got past it"
	case t.Rule.Settles && t.Rule.Quiet > 0 && t.Rule.Layer != "workload" && r.store.WorkedAfter(t.Last):
		return "the program went on to work"
	case r.store.PodsStartedAfter(t.pods(), t.Last):
		return "its pods have started since"
	case r.store.WebhookRemoved(t.Last):
		return "the webhook has been removed"
	case t.Rule.Quiet > 0 && t.Rule.Layer != "workload" && r.store.EndedWithAStart(&t.Tally):
		return "it stopped when a component was started again"
	case t.hasGoneQuiet():
		return "it stopped, and the log goes on"
	}
	return ""
}

// pods returns those that the lines name, if their rule is about a pod that cannot start.
func (t *tally) pods() []string {
	var pods []string
	for _, d := range t.details {
		if d.name == "pod" && t.Rule.Quiet > 0 && t.Last.Time != 0 {
			pods = append(pods, evidence.ParseRef(d.value).Name)
		}
	}
	return pods
}

// hasGoneQuiet tells trouble that has stopped from a process that has: one that could not start is silent too.
func (t *tally) hasGoneQuiet() bool {
	if t.Rule.Quiet == 0 || t.isDecisive() || !evidence.QuietFor(t.Last, t.Rule.Quiet) {
		return false
	}
	return !t.stopsProcess() || t.from.Log.End.Sub(t.Last.Time) > t.Rule.Quiet
}

func reachThreshold(rule *rules.Rule, tallies []*tally) bool {
	if slices.ContainsFunc(tallies, (*tally).isDecisive) {
		return true
	}
	threshold := rule.Threshold
	if slices.ContainsFunc(tallies, func(t *tally) bool { return t.from.IsExcerpt() }) {
		threshold = cmp.Or(rule.PastedThreshold, threshold)
	}
	reached := 0
	for _, t := range tallies {
		if rule.Within > 0 {
			reached = max(reached, t.Times.Burst(rule.Within))
		} else {
			reached += t.Times.Total()
		}
	}
	return reached > 0 && reached >= threshold
}

// describe gives a finding the tallies' lines, and the names in them.
func describe(f *finding.Finding, tallies []*tally) *finding.Finding {
	details := map[string]*phrase.Names{}
	var hosts phrase.Names
	for _, t := range tallies {
		f.ProveSpan(t.Span)
		hosts.Add(t.from.Node())
		for _, d := range t.details {
			if details[d.name] == nil {
				details[d.name] = &phrase.Names{}
			}
			details[d.name].Add(d.value)
			if t.partial {
				details[d.name].Partial = true
			}
		}
	}
	f.Case = tallies[0].Case
	f.Fatal = slices.ContainsFunc(tallies, func(t *tally) bool { return t.fatal })
	if !slices.ContainsFunc(tallies, (*tally).failsCluster) {
		f.Severity = rules.Warning
	}
	f.Values["error"] = tallies[0].ending
	f.Values["hosts"] = hosts.String()
	f.Values["count"] = strconv.Itoa(f.Count)
	for name, values := range details {
		f.Values[name] = values.String()
	}
	nameSubjects(f, tallies)
	return f
}

// nameSubjects adds the objects of the warnings that a rule took, which their messages often leave out.
func nameSubjects(f *finding.Finding, tallies []*tally) {
	summary, _, _ := f.Texts()
	var unnamed finding.Subjects
	for _, t := range tallies {
		for _, subject := range t.subjects {
			f.Concerns(subject.Ref)
			if !strings.Contains(summary, subject.Name) {
				unnamed.Add(subject)
			}
		}
	}
	if names := unnamed.String(); names != "" {
		f.Note = "It was reported for " + names + "."
	}
}

// failsCluster is false for the troubles of a user's own pod, and for an error that
// its process lives with. Someone chose the lines of a paste, so its errors always count.
func (t *tally) failsCluster() bool {
	switch {
	case t.from.IsExcerpt():
		isSideFile := t.loose && t.from.Host != "" // such as a console's output, beside the host's logs
		return !t.Rule.Fallback || !t.harmless && !isSideFile
	case t.from.Workload():
		return t.Rule.File != ""
	}
	return t.fatal || !t.Rule.Fallback && !t.wasSurvived() && !t.wasOneBurst()
}

// wasOneBurst reports whether a family's lines, of a kind that is retried while it lasts, all came at once.
// Of a process that no agent watches, the silence after them is all that is known.
func (t *tally) wasOneBurst() bool {
	if !t.IsByCase() || !t.Rule.Settles || t.from.Log.Managed || t.First.Time == 0 || t.Rule.File != "" {
		return false
	}
	return t.Count > 1 && t.Last.Time.Sub(t.First.Time) < time.Second
}

// wasSurvived reports whether a process went on working after a message that should have kept it from starting.
func (t *tally) wasSurvived() bool {
	if !t.IsByCase() || !t.stopsProcess() || evidence.RestartedSince(t.First) {
		return false
	}
	return t.First.Time != 0 && t.from.Log.End.Sub(t.First.Time) > survivalTime
}

// stopsProcess reports whether the rule is for a failure to start, which only a restart heals.
func (t *tally) stopsProcess() bool { return t.Rule.HealedByRestart && !t.Rule.Settles }
