// This file makes the page of a comparison.

package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"arktosctl/bench/compare"
	"arktosctl/bench/result"
	"arktosctl/internal/ui"
)

// headlineFigures is how many of the first figures a terminal gets even if they did not change.
const headlineFigures = 6

// OfComparison is the page of a comparison.
func OfComparison(c *compare.Comparison) Page {
	p := Page{Title: "B against A", Subtitle: fmt.Sprintf("A is %s; B is %s", filesOf(c.A), filesOf(c.B))}
	p.Sections = slices.Concat(
		[]Section{changesSection(c), {Heading: "Plots", Plots: comparisonPlots(c)}},
		figuresSections(c),
		[]Section{requestChangesSection(c), sideSection("A", c.A), sideSection("B", c.B)},
	)
	p.Verdict = conclusion(c)
	return p
}

func filesOf(side compare.Side) string {
	var files []string
	for _, run := range side {
		files = append(files, run.File)
	}
	return ui.Some(files)
}

func conclusion(c *compare.Comparison) string {
	tally := map[compare.Verdict]int{}
	for _, f := range c.Figures {
		tally[f.Verdict]++
	}
	text := "No figure differs by more than noise."
	switch {
	case c.Different:
		text = headline(c.Figures) + fmt.Sprintf("In all, it is better in %s and worse in %d.",
			ui.Count(tally[compare.Better], "figure"), tally[compare.Worse])
	case len(c.Setup) == 0:
		text = "The set-up is the same, so what varies here is noise."
	case tally[compare.Unclear] > 0:
		text = "No figure is plainly better or worse."
	}
	if tally[compare.Unclear] > 0 {
		text += fmt.Sprintf(" Repeat the runs to settle the %d unclear.", tally[compare.Unclear])
	}
	return text
}

// headline names the main figures that changed. A count alone would mislead: a slower run makes for quicker requests.
func headline(figures []compare.Figure) string {
	var changes []string
	for _, f := range figures[:min(headlineFigures, len(figures))] {
		if f.Verdict == compare.Better || f.Verdict == compare.Worse {
			changes = append(changes, fmt.Sprintf("%s in %s", f.Verdict, f.Name))
		}
	}
	if len(changes) == 0 {
		return "B plainly differs in neither fill nor start-up. "
	}
	return "B is " + strings.Join(changes, ", ") + ". "
}

func changesSection(c *compare.Comparison) Section {
	s := Section{Heading: "Set-up", Header: []string{"SETTING", "A", "B"}, TextRows: 30}
	for _, change := range c.Setup {
		s.Rows = append(s.Rows, []string{change.Name, cmp.Or(change.A, "-"), cmp.Or(change.B, "-")})
	}
	if len(s.Rows) == 0 {
		s.Lines = []string{"The load, spec, flags, builds and machines are the same."}
	}
	return s
}

// figuresSections keeps the minor figures that are within the noise out of a terminal.
func figuresSections(c *compare.Comparison) []Section {
	header := []string{"FIGURE", "A", "B", "B/A", "B IS"}
	main := Section{Heading: "Results", Header: header}
	rest := Section{Heading: "Other figures", Header: header, HTMLOnly: true}
	for i, f := range c.Figures {
		row := []string{f.Name, spread(f.Unit, f.A), spread(f.Unit, f.B), "-", string(f.Verdict)}
		if f.A.Mean > 0 {
			row[3] = fmt.Sprintf("%.2f×", f.Ratio)
		}
		if f.Verdict == compare.Noise {
			row[4] = "within noise"
		}
		if i < headlineFigures || f.Verdict != compare.Noise {
			main.Rows = append(main.Rows, row)
		} else {
			rest.Rows = append(rest.Rows, row)
		}
	}
	return []Section{main, rest}
}

// spread is a mean, with half the range of the runs if there are several.
func spread(unit result.Unit, v compare.Values) string {
	if len(v.Runs) == 1 || v.Mean == 0 {
		return unit.Format(v.Mean)
	}
	return fmt.Sprintf("%s ±%.0f%%", unit.Format(v.Mean), 50*(slices.Max(v.Runs)-slices.Min(v.Runs))/v.Mean)
}

func requestChangesSection(c *compare.Comparison) Section {
	s := Section{Heading: "Requests whose number changed most", Header: []string{"CLIENT", "VERB", "RESOURCE", "A", "B"}}
	for _, r := range c.Requests {
		a, b := result.UnitCount.Format(r.A), result.UnitCount.Format(r.B)
		s.Rows = append(s.Rows, []string{r.Client, r.Verb, r.Resource, a, b})
	}
	return s
}

// sideSection has the limits of a side's first run, and names each run that failed.
func sideSection(name string, side compare.Side) Section {
	s := Section{Heading: "What held " + name + " back"}
	for _, limit := range side[0].Limits {
		s.Lines = append(s.Lines, limit.Text)
	}
	for _, run := range side {
		if !run.Passed {
			verdict, _ := verdictOf(run.Result)
			s.Lines = append(s.Lines, run.File+" failed"+strings.TrimPrefix(verdict, "Failed"))
		}
	}
	return s
}

// comparisonPlots have a line for each run.
func comparisonPlots(c *compare.Comparison) []Plot {
	plot := func(title, axis string, seriesOf func(*result.Result) Series) Plot {
		p := Plot{Title: title, XLabel: axis}
		for _, run := range c.A {
			p.Series = append(p.Series, seriesOf(run.Result).named("A", 0))
		}
		for _, run := range c.B {
			p.Series = append(p.Series, seriesOf(run.Result).named("B", 1))
		}
		return p
	}
	return []Plot{
		plot("Running pods", timeAxis, func(r *result.Result) Series { return podCounts(r, running) }),
		plot("CPU of all components, cores", timeAxis, totalCPU),
		plot("Start-up in the fill, % of pods", startupAxis, func(r *result.Result) Series { return curve(r.Fill) }),
		plot("Start-up at the steady rate, % of pods", startupAxis, func(r *result.Result) Series { return curve(r.Steady) }),
	}
}
