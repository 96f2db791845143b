package test

import (
	"testing"

	"arktosctl/test/harness"
)

// BenchmarkRealNodes gives medians of interleaved rounds of a 2×2 up with two real nodes, and with two simulated ones.
func BenchmarkRealNodes(b *testing.B) {
	harness.Engines(b, func(b *testing.B, engine harness.Engine) {
		const rounds = 5
		f := newOwnMachine(b)
		timeUp := func(kind string) float64 {
			defer f.Must("down", "--yes")
			return seconds(func() { f.Up(engine, "--tp", "2", "--rp", "2", "--node-kind", kind) })
		}
		var real, simulated, ratios []float64
		for i := range rounds {
			real, simulated = append(real, timeUp("kubelet")), append(simulated, timeUp("simulated"))
			ratios = append(ratios, real[i]/simulated[i])
		}
		b.ReportMetric(middle(real), "real-s")
		b.ReportMetric(middle(simulated), "simulated-s")
		b.ReportMetric(middle(ratios), "real/simulated")
		b.ReportMetric(0, "ns/op")
	})
}
