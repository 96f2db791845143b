package test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"arktosctl/bench/compare"
	"arktosctl/bench/result"
	"arktosctl/test/harness"
)

// untimed is a bench that a slow machine cannot fail.
func untimed(args ...string) []string {
	return append([]string{"bench", "-o", "json", "--max-p50", "0", "--max-p90", "0", "--max-p99", "0"}, args...)
}

func TestBench(t *testing.T) {
	t.Parallel()
	harness.Engines(t, func(t *testing.T, engine harness.Engine) {
		u := harness.New(t)
		// Three hollow nodes would start pods more slowly than even the held schedulers place them.
		u.Up(engine, "--tp", "2", "--nodes", "3", "--node-kind", "light", "--profiling")
		// It has the name and the label of a load, but is the user's.
		const lookalike = "arktosctl-bench-abcdef-tp-1"
		u.Must("tenant", "create", lookalike, "--tp", "1")
		u.Apply("tp-1", strings.ReplaceAll(workload("Deployment", "fill-1", "replicas: 2"),
			"{app:", "{arktosctl.io/bench-stage: fill, app:"))
		own := runningPods(u, "tp-1", "fill-1", 2)
		step := func(name string, check func(u *harness.User)) {
			t.Run(name, func(t *testing.T) {
				u := u.In(t)
				check(u)
				if tenants := u.Must("tenant", "list"); strings.Count(tenants, "-bench-") != 1 ||
					!strings.Contains(tenants, lookalike) {
					t.Errorf("the tenants afterwards are:\n%s", tenants)
				}
				expectSamePods(u, "tp-1", "fill-1", own)
			})
		}
		step("more pods than fit", func(u *harness.User) {
			u.Expect(u.Run("bench", "--pods", "329"), 2, "room for 328 pods, not 329")
		})
		step("the servers' own counts", benchAgreesWithServers)
		step("a missed threshold, and the same set-up", benchMissesThreshold)
		u.Must("up", "--extra-arg", "kube-scheduler=--kube-api-qps=5", "--extra-arg", "kube-scheduler=--kube-api-burst=1")
		step("held schedulers", benchNamesRateLimit)
		step("Ctrl-C", benchIsInterrupted)
		step("a partition dies", benchLosesPartition)
	})
}

// counted reads, apart from bench's own parser, how many such requests an API server has answered.
func counted(u *harness.User, partition, verb, resource, subresource string) (total int) {
	line := regexp.MustCompile(fmt.Sprintf(
		`(?m)^apiserver_request_total\{.*,resource=%q,.*subresource=%q,verb=%q.* (\d+)$`, resource, subresource, verb))
	for _, match := range line.FindAllStringSubmatch(u.Kubectl(partition, "get", "--raw", "/metrics"), -1) {
		n, _ := strconv.Atoi(match[1])
		total += n
	}
	return total
}

func benchAgreesWithServers(u *harness.User) {
	t := u.T
	creates, bindings := counted(u, "tp-2", "POST", "pods", ""), counted(u, "tp-2", "POST", "pods", "binding")
	r := harness.Decode[result.Result](u, u.Expect(u.Run(untimed("--pods", "41", "--save", "first.json")...), 0))
	creates = counted(u, "tp-2", "POST", "pods", "") - creates
	bindings = counted(u, "tp-2", "POST", "pods", "binding") - bindings
	if !r.Passed || r.Pods != 41 || r.Running != 41 || len(r.Partitions) != 2 || r.Partitions[1].Running != 20 ||
		len(r.Notes) > 0 {
		t.Fatalf("passed %v with %d of %d pods in %d TPs, and notes %q",
			r.Passed, r.Running, r.Pods, len(r.Partitions), r.Notes)
	}
	sent := map[string]int{}
	for _, requests := range r.Requests {
		if requests.Partition == "tp-2" && requests.Verb == "POST" {
			sent[requests.Client+" "+requests.Resource] += requests.Count
		}
	}
	byBench, byController := sent["arktosctl-bench pods"], sent["kube-controller-manager/replicaset-controller pods"]
	if byBench != r.Partitions[1].Steady.Pods || byBench+byController != creates || creates < 20 ||
		sent["kube-scheduler pods/binding"] != bindings {
		t.Errorf("tp-2 counted %d creates and %d bindings, but bench has %v", creates, bindings, sent)
	}
	timed := func(c result.Call) bool {
		return c.Partition == "tp-2" && c.Resource == "pods/binding" && c.Count == bindings && c.Mean > 0
	}
	if !slices.ContainsFunc(r.Calls, timed) {
		t.Errorf("no latency of %d bindings: %+v", bindings, r.Calls)
	}
	phases := r.Steady.Phases
	for _, phase := range []result.Latency{phases.Create, phases.Schedule, phases.Start, phases.Observe} {
		if phase.Max <= 0 || phase.Max >= r.Startup.Max {
			t.Errorf("%+v are not the parts of %+v", phases, r.Startup)
		}
	}
	sampled := func(c result.Component) bool {
		return c.Label() == "tp-2 kube-apiserver" && c.CPUSeconds > 0 && c.PeakMemory > 0 &&
			len(c.Cores) == len(r.SampleTimes)
	}
	if !slices.ContainsFunc(r.Components, sampled) {
		t.Errorf("the API server was not sampled: %+v", r.Components)
	}
}

func benchMissesThreshold(u *harness.User) {
	run := u.Run("bench", "--pods", "41", "--max-p50", "1ms", "--save", "second.json", "--profiles-dir", "profiles")
	u.Expect(run, 1, "Failed: start-up p50 was", "33/33", "Who sent the")
	for _, name := range []string{"tp-2-master/kube-scheduler-cpu-001.pprof", "rp-1-master/etcd-heap.pprof"} {
		profile, err := os.ReadFile(filepath.Join(u.Dir, "profiles", name))
		if err != nil || !bytes.HasPrefix(profile, []byte("\x1f\x8b")) {
			u.T.Errorf("%s is no profile: %v", name, err)
		}
	}
	u.Expect(u.Run("bench", "show", "second.json", "-o", "html"), 0, "<polyline", "MISSED")
	c := harness.Decode[compare.Comparison](u, u.Run("bench", "compare", "first.json", "second.json", "-o", "json"))
	if c.Different || len(c.Setup) > 0 || len(c.Figures) == 0 {
		u.T.Errorf("two runs of one set-up: %+v", c)
	}
}

func benchNamesRateLimit(u *harness.User) {
	run := u.Run(untimed("--pods", "150", "--steady-pods", "0", "--save", "held.json")...)
	r := harness.Decode[result.Result](u, u.Expect(run, 0))
	for _, tp := range r.Partitions {
		named := func(l result.Limit) bool {
			return l.Kind == result.LimitRate && l.Where == tp.Name && l.Component == "kube-scheduler"
		}
		if tp.PodsPerSecond > 5.2 || !slices.ContainsFunc(r.Limits, named) {
			u.T.Errorf("%s started %g pods a second, held back by %+v", tp.Name, tp.PodsPerSecond, r.Limits)
		}
	}
	comparison := u.Must("bench", "compare", "first.json", "held.json")
	if !regexp.MustCompile(`kube-scheduler --kube-api-qps +100 +5\n`).MatchString(comparison) {
		u.T.Errorf("the flag is not shown:\n%s", comparison)
	}
}

// interfere calls disturb once tp-2 runs a pod of a fill, which the held schedulers make last long.
func interfere(u *harness.User, pods string, disturb func(bench *exec.Cmd)) harness.Result {
	bench := u.Command(untimed("--pods", pods, "--steady-pods", "2")...)
	var stdout, stderr bytes.Buffer
	bench.Stdout, bench.Stderr = &stdout, &stderr
	u.Check(bench.Start())
	path := "/api/v1/pods?fieldSelector=status.phase=Running"
	if u.Status().Engine == "arktos" {
		path = strings.Replace(path, "/pods", "/tenants/all/pods", 1)
	}
	u.Eventually(func() error {
		if !strings.Contains(u.Kubectl("tp-2", "get", "--raw", path), "arktosctl-bench-") {
			return fmt.Errorf("no pod of the load runs")
		}
		return nil
	})
	disturb(bench)
	_ = bench.Wait()
	code := bench.ProcessState.ExitCode()
	return harness.Result{Args: bench.Args, Stdout: stdout.String(), Stderr: stderr.String(), Code: code}
}

func benchIsInterrupted(u *harness.User) {
	run := interfere(u, "200", func(bench *exec.Cmd) { u.Check(bench.Process.Signal(os.Interrupt)) })
	r := harness.Decode[result.Result](u, u.Expect(run, 2, "interrupted"))
	if r.Passed || !r.Interrupted || r.Running == 0 || r.Running >= r.Pods {
		u.T.Errorf("passed %v, interrupted %v, with %d of %d pods", r.Passed, r.Interrupted, r.Running, r.Pods)
	}
}

func benchLosesPartition(u *harness.User) {
	run := interfere(u, "160", func(*exec.Cmd) { u.Must("stop", "kube-apiserver", "--partition", "tp-2") })
	r := harness.Decode[result.Result](u, u.Expect(run, 1, "kube-apiserver of tp-2-master ended"))
	alive, dead := r.Partitions[0], r.Partitions[1]
	if r.Passed || alive.Running != alive.Pods || dead.Running >= dead.Pods || r.Startup.P99 <= r.Seconds {
		u.T.Errorf("passed %v with %d and %d pods of 80, and p99 %g s of %g s",
			r.Passed, alive.Running, dead.Running, r.Startup.P99, r.Seconds)
	}
	aboutTP2 := func(f result.Finding) bool { return strings.Contains(f.Summary, "tp-2") }
	if !slices.ContainsFunc(r.Diagnosis, aboutTP2) {
		u.T.Errorf("the diagnosis is %+v", r.Diagnosis)
	}
	advice := regexp.MustCompile(`tp-2 may still hold .* 'arktosctl (.*)'`).FindStringSubmatch(run.Stderr)
	if advice == nil {
		u.T.Fatalf("no word of what is left: %s", run.Stderr)
	}
	u.Must("start")
	u.Must(strings.Fields(advice[1])...)
}
