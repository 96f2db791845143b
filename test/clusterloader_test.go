package test

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"testing"

	"arktosctl/bench/result"
	"arktosctl/test/harness"
)

// TestClusterloader follows docs/load-tests.md with Arktos's own clusterloader2.
func TestClusterloader(t *testing.T) {
	engine := withClusterloader(t)
	u := harness.New(t)
	u.Up(engine, "--tp", "2", "--rp", "2", "--nodes", "2", "--profiling")
	u.Expect(u.Run("tenant", "create", "arktos"), 0, "tp-1")
	u.Expect(u.Run("tenant", "create", "zeta"), 0, "tp-2")
	u.Must("kubeconfig", "--export", "kubeconfigs")
	for _, name := range []string{"config.yaml", "deployment.yaml", "run.sh"} {
		text, err := os.ReadFile(filepath.Join("..", "examples", "density", name))
		u.Check(err)
		u.WriteFile(filepath.Join("density", name), string(text))
	}

	u.Env = append(u.Env, "KUBECONFIG=kubeconfigs/kubeconfig-proxy", "ARKTOS_BIN="+engine.Dir)
	run := u.Wait(u.Program(filepath.Join(u.Dir, "density", "run.sh"), "reports", "arktos", "zeta"))
	g := newGatewayUser(u, engine)
	for tenant, tp := range map[string]string{"arktos": "tp-1", "zeta": "tp-2"} {
		log, err := os.ReadFile(filepath.Join(u.Dir, "reports", tenant, "log"))
		u.Check(err)
		u.Expect(harness.Result{Stdout: string(log)}, 0, "Status: Success", "20 running")
		if summaries, _ := filepath.Glob(filepath.Join(u.Dir, "reports", tenant, "*.json")); len(summaries) != 2 {
			t.Errorf("%s has the summaries %v", tenant, summaries)
		}
		g.awaitLog(`-testns/deployments" tenant="` + tenant + `" partition="` + tp + `" status=201`)
	}
	u.Expect(run, 0, "arktos: Status: Success", "zeta: Status: Success")
	u.Expect(u.Run("kubectl", "--", "get", "--raw", "/gateway/metrics"), 0, `gateway_nodes{partition="rp-2"} 2`)
}

// watchSteadyPods makes no pod. It times those of bench's steady stage for a while.
const watchSteadyPods = `name: watch
automanagedNamespaces: 0
steps:
- measurements:
  - {Identifier: steady, Method: PodStartupLatency,
     Params: {action: start, labelSelector: arktosctl.io/bench-stage = steady, threshold: 5m}}
- measurements:
  - {Identifier: pause, Method: Sleep, Params: {duration: 75s}}
- measurements:
  - {Identifier: steady, Method: PodStartupLatency, Params: {action: gather}}
`

// TestBenchAgreesWithClusterloader has both time the same pods.
func TestBenchAgreesWithClusterloader(t *testing.T) {
	t.Parallel()
	engine := withClusterloader(t)
	u := harness.New(t)
	// The schedulers fall behind the load, so that the percentiles lie seconds apart.
	u.Up(engine, "--nodes", "3", "--extra-arg", "kube-scheduler=--kube-api-qps=2",
		"--extra-arg", "kube-scheduler=--kube-api-burst=1")
	u.Must("kubeconfig", "--export", "kubeconfigs")
	// clusterloader2 watches one tenant. It starts during the fill, once bench has made that.
	const script = `"$0" bench --pods 70 --steady-pods 40 --max-p50 0 --max-p90 0 --max-p99 0 -o json 2>progress &
		until grep -q 'filling' progress; do kill -0 $!; sleep 0.1; done
		SCALEOUT_TEST_TENANT=$(grep -om1 'arktosctl-bench-.*' progress) "$@" >&2
		wait $!`
	run := u.Wait(u.Program("sh", "-ec", script, harness.Binary(), engine.Program("clusterloader"),
		"--kubeconfig=kubeconfigs/kubeconfig-proxy", "--provider=kubemark", "--rp-access", "--report-dir=reports",
		"--testconfig="+u.WriteFile("watch.yaml", watchSteadyPods)))
	ours := harness.Decode[result.Result](u, u.Expect(run, 0)).Startup

	var summary struct {
		DataItems []struct {
			Data   struct{ Perc50, Perc90, Perc99 float64 }
			Labels struct{ Metric string }
		}
	}
	text := u.Expect(u.Wait(u.Program("sh", "-c", "cat reports/PodStartupLatency*.json")), 0, "pod_startup").Stdout
	u.Check(json.Unmarshal([]byte(text), &summary))
	for _, item := range summary.DataItems {
		if item.Labels.Metric != "pod_startup" {
			continue
		}
		theirs := item.Data
		t.Logf("bench has %+v s, and clusterloader2 %+v ms", ours, theirs)
		apart := max(math.Abs(ours.P50-theirs.Perc50/1000), math.Abs(ours.P90-theirs.Perc90/1000),
			math.Abs(ours.P99-theirs.Perc99/1000))
		if apart > 1 || ours.P99 < ours.P50+2 {
			t.Errorf("they are %.2f s apart, or the percentiles are too close to tell", apart)
		}
	}
}

func withClusterloader(t *testing.T) harness.Engine {
	engine := harness.Arktos(t)
	if _, err := os.Stat(engine.Program("clusterloader")); err != nil {
		t.Skip("put a build of Arktos's perf-tests/clusterloader2/cmd in ARKTOS_BIN, as clusterloader")
	}
	return engine
}
