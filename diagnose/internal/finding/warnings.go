package finding

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"arktosctl/diagnose/internal/cut"
	"arktosctl/diagnose/internal/evidence"
	"arktosctl/diagnose/internal/phrase"
	"arktosctl/diagnose/internal/rules"
)

// maxPerRule is how many findings one rule makes of warnings. The last one takes all the rest.
const maxPerRule = 20

// Reading says which rule explains some warnings.
type Reading struct {
	Rule string
	// Reasons are the warnings' reasons, separated by spaces.
	Reasons string
	// Message, if set, is a pattern that their message must fit. Its named groups fill the rule's texts.
	Message string
	// When, if set, is a further test.
	When func(*evidence.Warning) bool
}

// Explain makes findings of the warnings that nothing has explained yet, each by
// the first reading that fits. Warnings that differ only in their object are one
// finding. Besides a reading's groups, it fills {objects}, {message}, {reason},
// {detail}, and {kubectl}: the start of a command for the first object's namespace.
func (l *List) Explain(store *evidence.Store, readings []Reading) {
	type key struct{ rule, values string }
	var groups Group[key, warningGroup]
	perRule := map[string]int{}
	patterns := map[string]*regexp.Regexp{}
	for _, w := range store.Warnings.Current {
		if w.Explained {
			continue
		}
		rule, values := read(w, readings, patterns)
		if rule == "" {
			continue
		}
		w.Explained = true
		k := key{rule, fmt.Sprint(values)}
		if !groups.Has(k) && perRule[rule] >= maxPerRule {
			k.values = "others"
		}
		g, isNew := groups.At(k)
		if isNew {
			perRule[rule]++
			g.start(l.New(rule, rules.Likely), store, w, values)
		}
		g.add(w)
	}
	for _, g := range groups.All {
		g.finish()
		l.addOrMerge(g.Finding)
	}
}

// read compiles patterns as it needs them, since most inputs have no warnings.
func read(w *evidence.Warning, readings []Reading, patterns map[string]*regexp.Regexp) (string, rules.Values) {
	for _, r := range readings {
		if !cut.HasWord(r.Reasons, w.Reason) || r.When != nil && !r.When(w) {
			continue
		}
		if patterns[r.Message] == nil {
			patterns[r.Message] = regexp.MustCompile(r.Message)
		}
		found := patterns[r.Message].FindStringSubmatch(w.Message)
		if found == nil {
			continue
		}
		values := rules.Values{}
		for i, name := range patterns[r.Message].SubexpNames() {
			if name != "" && found[i] != "" {
				values[name] = phrase.Brief(found[i], 200)
			}
		}
		return r.Rule, values
	}
	return "", nil
}

type warningGroup struct {
	*Finding
	subjects Subjects
}

func (g *warningGroup) start(f *Finding, store *evidence.Store, w *evidence.Warning, values rules.Values) {
	g.Finding = f
	f.Values = values
	f.Values["message"], f.Values["reason"], f.Values["detail"] = phrase.Brief(w.Message, 300), w.Reason, w.Detail
	_, partition := store.Objects.Locate(w)
	f.Values["kubectl"] = strings.TrimSpace(store.Kubectl(partition, w.Ref, ""))
	f.Values["kind"], f.Values["name"] = cmp.Or(strings.ToLower(w.Kind), "pod"), phrase.Argument(w.Name)
	f.Values["namespace"] = w.Namespace
}

func (g *warningGroup) add(w *evidence.Warning) {
	g.ProveSpan(w.Span)
	g.subjects.Add(w.Subject)
	if w.Name != "" {
		g.Concerns(w.Ref)
	}
	// An event may be stale, where a status holds now.
	if w.Source == evidence.FromStatus {
		g.Confidence = rules.Confirmed
	}
}

func (g *warningGroup) finish() {
	g.subjects.Fill(g.Values)
	g.Values["pod"] = g.subjects.names("Pod")
	if g.Rule.Joins != "" && g.Rule.Confidence != "" {
		g.Confidence = g.Rule.Confidence
	}
}

// addOrMerge adds to the finding that the rule has made of log lines, if there is one.
func (l *List) addOrMerge(f *Finding) {
	for _, other := range l.Findings {
		if f.Rule.Joins == "" && other.Rule == f.Rule && other.Healed == "" {
			other.Cite(f.Proof...)
			other.Objects = append(other.Objects, f.Objects...)
			other.Values["pod"] = cmp.Or(f.Values["pod"], other.Values["pod"])
			other.Values["detail"] = f.Values["detail"]
			return
		}
	}
	l.Add(f)
}

// Subjects names objects of any kinds in a sentence. Its zero value is empty.
type Subjects struct {
	byKind map[string]*phrase.Names
}

// Add passes over an object whose name is unknown.
func (s *Subjects) Add(object evidence.Subject) {
	if object.Name == "" {
		return
	}
	if s.byKind == nil {
		s.byKind = map[string]*phrase.Names{}
	}
	if s.byKind[object.Kind] == nil {
		s.byKind[object.Kind] = &phrase.Names{}
	}
	if object.Tenant == "system" {
		object.Tenant = ""
	}
	s.byKind[object.Kind].Add(object.Ref.String())
}

// Fill sets {objects} for the start of a sentence, and the words that agree with it: {is}, {has}, {was}, {its},
// and {s} for the end of a verb.
func (s *Subjects) Fill(values rules.Values) {
	text := s.String()
	values["objects"] = phrase.Capital(text)
	words := rules.Values{"is": "is", "has": "has", "was": "was", "its": "its", "s": "s"}
	if cut.ContainsAny(text, " and ", "; ") {
		words = rules.Values{"is": "are", "has": "have", "was": "were", "its": "their"}
	}
	maps.Copy(values, words)
}

func (s *Subjects) names(kind string) string {
	if s.byKind[kind] == nil {
		return ""
	}
	return s.byKind[kind].String()
}

// String gives "pods a/b and a/c", or "Job a/d; pod a/b".
func (s *Subjects) String() string {
	var parts []string
	for _, kind := range slices.Sorted(maps.Keys(s.byKind)) {
		// A Deployment repeats what its ReplicaSet says, and is what people know.
		if kind == "ReplicaSet" && s.byKind["Deployment"] != nil {
			continue
		}
		noun := cmp.Or(kind, "object")
		if kind == "Pod" || kind == "Node" || kind == "Namespace" {
			noun = strings.ToLower(kind)
		}
		parts = append(parts, s.byKind[kind].Labelled(noun))
	}
	return strings.Join(parts, "; ")
}
