package test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	"k8s.io/client-go/rest"

	"arktosctl/bench/result"
	"arktosctl/provision/spec"
	"arktosctl/test/harness"
)

func seconds(work func()) float64 {
	began := time.Now()
	work()
	return time.Since(began).Seconds()
}

func middle(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// footprint is memory in MiB. Pss shares a mapped binary among its processes; Rss counts it in each.
type footprint struct{ pss, rss float64 }

// footprints sums the cluster's memory as "own" (agents, simulators, gateway) and by other components' names.
func footprints(u *harness.User) map[string]footprint {
	sums := map[string]footprint{}
	for name, pid := range pids(u) {
		proc, err := procfs.NewProc(pid)
		u.Check(err)
		memory, err := proc.ProcSMapsRollup()
		u.Check(err)
		kind := filepath.Base(name)
		if isOwn(name) {
			kind = "own"
		}
		for _, key := range []string{kind, "all"} {
			sums[key] = footprint{sums[key].pss + float64(memory.Pss)/(1<<20), sums[key].rss + float64(memory.Rss)/(1<<20)}
		}
	}
	return sums
}

// BenchmarkUp gives medians of interleaved rounds of a 2×2 up, and of four bare API servers.
func BenchmarkUp(b *testing.B) {
	harness.Engines(b, func(b *testing.B, engine harness.Engine) {
		const rounds = 5
		samples := map[string][]float64{}
		for range rounds {
			u := harness.New(b)
			first := seconds(func() { u.Up(engine, "--tp", "2", "--rp", "2") })
			second := seconds(func() { u.Must("up") })
			u.Must("verify")
			memory := footprints(u)
			bare := bareAPIServers(u, engine)
			u.Must("down")
			for metric, value := range map[string]float64{
				"up-s": first, "bare-s": bare, "up/bare": first / bare, "second/first": second / first,
				"own-pss-MiB": memory["own"].pss, "own/apiserver-pss": memory["own"].pss / (memory["kube-apiserver"].pss / 4),
				"own-rss-MiB": memory["own"].rss, "own/apiserver-rss": memory["own"].rss / (memory["kube-apiserver"].rss / 4),
			} {
				samples[metric] = append(samples[metric], value)
			}
		}
		for metric, values := range samples {
			b.ReportMetric(middle(values), metric)
		}
		b.ReportMetric(0, "ns/op")
	})
}

// bareAPIServers stops the cluster, and times its etcds and API servers alone
// to /readyz on empty data: all started at once, with no audit log and no --v.
func bareAPIServers(u *harness.User, engine harness.Engine) float64 {
	status := u.Status()
	client, err := rest.HTTPClientFor(u.RESTConfig("tp-1"))
	u.Check(err)
	u.Must("stop")
	data, err := filepath.Glob(filepath.Join(u.Home, "clusters/arktos/hosts/*/data/etcd"))
	u.Check(err)
	for _, dir := range data {
		u.Check(os.RemoveAll(dir))
	}

	began := time.Now()
	for _, c := range status.Components {
		program := map[string]string{"etcd": harness.Binary(), "kube-apiserver": engine.Program("kube-apiserver")}[c.Name]
		if program == "" {
			continue
		}
		cmd := u.Program(program, slices.DeleteFunc(c.Args, func(arg string) bool { return strings.HasPrefix(arg, "--audit") || strings.HasPrefix(arg, "--v=") })...)
		u.Check(cmd.Start())
		defer func() { _ = cmd.Process.Kill(); _ = cmd.Wait() }()
	}
	for _, p := range status.Partitions {
		for ready := false; !ready; {
			if resp, err := client.Get(p.Endpoint + "/readyz"); err == nil {
				ready = resp.StatusCode == http.StatusOK
				_ = resp.Body.Close()
			}
			if time.Since(began) > harness.Patience {
				u.T.Fatalf("the bare %s never got ready", p.Name)
			} else if !ready {
				time.Sleep(50 * time.Millisecond)
			}
		}
	}
	return time.Since(began).Seconds()
}

// BenchmarkScale runs 10,000 light nodes with as many pods, and a tenth of that.
func BenchmarkScale(b *testing.B) {
	harness.Engines(b, func(b *testing.B, engine harness.Engine) {
		var tenth map[string]float64
		for _, nodes := range []int{1000, 10_000} {
			b.Run(fmt.Sprintf("%d-nodes", nodes), func(b *testing.B) {
				got := measureAtScale(harness.New(b), engine, nodes)
				for metric, value := range got {
					b.ReportMetric(value, metric)
					if tenth != nil {
						b.ReportMetric(value/tenth[metric], metric+"/tenth")
					}
				}
				b.ReportMetric(0, "ns/op")
				tenth = got
			})
		}
	})
}

func measureAtScale(u *harness.User, engine harness.Engine, nodes int) map[string]float64 {
	got := map[string]float64{}
	got["up-s"] = seconds(func() {
		u.Up(engine, "--tp", "2", "--rp", "2", "--nodes", fmt.Sprint(nodes/2), "--node-kind", "light",
			"--heartbeat-seconds", "180", "--timeout", "20m")
	})
	got["pods-s"] = seconds(func() {
		startPods(u, nodes, func(i int, args ...string) string { return u.Kubectl(fmt.Sprint("tp-", i), args...) })
	})
	memory := footprints(u)
	got["own-MiB"], got["all-MiB"], got["own-cpu-s"] = memory["own"].pss, memory["all"].pss, ownCPU(u)
	for _, command := range []string{"status", "logs collect", "diagnose"} {
		got[strings.ReplaceAll(command, " ", "-")+"-s"] = seconds(func() {
			// Two cores may well be overloaded at this size, and that is a finding.
			switch r := u.Run(strings.Fields(command)...); r.Code {
			case 1:
				u.T.Log(r)
			case 2:
				u.T.Fatal(r)
			}
		})
	}
	return got
}

// BenchmarkOwnShare gives the part of a default run's CPU time that goes to bench and the simulators.
func BenchmarkOwnShare(b *testing.B) {
	harness.Engines(b, func(b *testing.B, engine harness.Engine) {
		u := harness.New(b)
		u.Up(engine, "--tp", "2", "--rp", "2", "--nodes", "25", "--node-kind", "light")
		var own, all float64
		for _, c := range harness.Decode[result.Result](u, u.Expect(u.Run(untimed()...), 0)).Components {
			all += c.CPUSeconds
			if c.Name == "bench" || c.Name == string(spec.Simulator) {
				own += c.CPUSeconds
			}
		}
		b.ReportMetric(own/all, "own/all")
		b.ReportMetric(0, "ns/op")
	})
}

// ownCPU is the processor time that agents, simulators and the gateway have used.
func ownCPU(u *harness.User) (total float64) {
	for name, pid := range pids(u) {
		if isOwn(name) {
			proc, err := procfs.NewProc(pid)
			u.Check(err)
			stat, err := proc.Stat()
			u.Check(err)
			total += stat.CPUTime()
		}
	}
	return total
}

func isOwn(name string) bool {
	return slices.Contains([]string{"agent", string(spec.Simulator), string(spec.Gateway)}, filepath.Base(name))
}
