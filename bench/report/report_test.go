package report

import (
	"strings"
	"testing"

	"arktosctl/bench/compare"
	"arktosctl/bench/result"
)

func TestAResultsTextStaysTextAndMissingSeriesDoNoHarm(t *testing.T) {
	const foreign = "<script>\x1b[2J"
	r := &result.Result{
		Cluster: foreign, Failures: []string{foreign}, SampleTimes: []float64{1, 2, 3},
		Outcome:    result.Outcome{Pods: 2, Running: 1, Fill: result.Stage{Pods: 2, Running: 1, Curve: []float64{0, 1}}},
		Partitions: []result.Partition{{Name: foreign}},
		Requests:   []result.Requests{{Client: foreign, Count: 99}},
		Components: []result.Component{{Name: foreign, Cores: []float64{0.5}}},
	}
	side := compare.Side{{File: foreign, Result: r}}
	for _, page := range []Page{OfResult(r), OfComparison(compare.Sides(side, side))} {
		var text, html strings.Builder
		if err := page.WriteText(&text, false); err != nil || strings.Contains(text.String(), "\x1b") {
			t.Errorf("%v:\n%q", err, text.String())
		}
		err := page.WriteHTML(&html)
		for _, bad := range []string{"<script>", "NaN", "ZgotmplZ", "://"} {
			if err != nil || strings.Contains(html.String(), bad) || !strings.Contains(html.String(), "&lt;script&gt;") {
				t.Errorf("%v, or %q in:\n%s", err, bad, html.String())
			}
		}
	}
}

func TestAxesEndOnARoundNumber(t *testing.T) {
	for highest, want := range map[float64]string{100: "100", 101: "120", 0.29: "0.3", 5000: "5000", 0: "0.001", 7: "8"} {
		ticks := newAxis(highest, 0, 1).ticks()
		if got := ticks[len(ticks)-1].Label; got != want {
			t.Errorf("an axis up to %g ends at %s, want %s", highest, got, want)
		}
	}
}

func TestAComparisonLeadsWithItsMainFigures(t *testing.T) {
	figures := make([]compare.Figure, headlineFigures+2)
	figures[1] = compare.Figure{Name: "fill rate", Verdict: compare.Worse}
	figures[headlineFigures].Verdict, figures[headlineFigures+1].Verdict = compare.Better, compare.Better
	got := conclusion(&compare.Comparison{Different: true, Figures: figures})
	if want := "B is worse in fill rate. In all, it is better in 2 figures and worse in 1."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
