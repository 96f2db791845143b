package test

import (
	"bufio"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"arktosctl/internal/pki"
	"arktosctl/test/harness"
)

// startUntil starts arktosctl and returns once its progress mentions a word.
// finish waits for its end.
func startUntil(u *harness.User, word string, args ...string) (cmd *exec.Cmd, finish func() harness.Result) {
	u.T.Helper()
	cmd = u.Command(args...)
	pipe, err := cmd.StderrPipe()
	u.Check(err)
	u.Check(cmd.Start())
	var seen strings.Builder
	progress := bufio.NewReader(io.TeeReader(pipe, &seen))
	for line := ""; !strings.Contains(line, word); {
		if line, err = progress.ReadString('\n'); err != nil {
			u.T.Fatalf("%v ended without %q:\n%s", args, word, &seen)
		}
	}
	return cmd, func() harness.Result {
		_, _ = io.Copy(io.Discard, progress)
		_ = cmd.Wait()
		return harness.Result{Args: cmd.Args, Stderr: seen.String(), Code: cmd.ProcessState.ExitCode()}
	}
}

func TestInterruptedAndDamaged(t *testing.T) {
	t.Parallel()
	u := harness.New(t)
	dir := filepath.Join(u.Home, "clusters", "arktos")

	up, finish := startUntil(u, "starting kube-apiserver", "up", "--nodes", "2", "--log-level", "2")
	u.Check(up.Process.Signal(syscall.SIGSTOP))
	for _, second := range []string{"up", "stop", "down"} {
		u.Expect(u.Run(second), 2, "another arktosctl command is changing")
	}
	u.Check(up.Process.Signal(os.Interrupt))
	u.Check(up.Process.Signal(syscall.SIGCONT))
	u.Expect(finish(), 2, "interrupted")
	u.Expect(u.Run("up"), 0, "2 simulated nodes")

	t.Run("clusters run side by side, on any copy of the binary", func(t *testing.T) {
		u := u.In(t)
		copied := filepath.Join(u.Dir, "temporary")
		u.Expect(u.Wait(u.Program("/bin/cp", harness.Binary(), copied)), 0)
		u.Expect(u.Wait(u.Program(copied, "up", "--name", "second")), 0, "arktosctl --name second verify")
		u.Check(os.Remove(copied))
		u.Must("restart", "etcd", "--name", "second")
		u.Must("verify", "--name", "second")
		u.Must("down", "--name", "second")
		u.Must("status")
	})

	t.Run("what cannot change in place is refused", func(t *testing.T) {
		u := u.In(t)
		u.Expect(u.Run("up", "--arktos", "/somewhere"), 2, "cannot change its engine from kubernetes to arktos", "because")
		u.Expect(u.Run("up", "--provider", "ssh"), 2, "cannot change its provider")
		u.Expect(u.Run("restart", "kube-sheduler"), 2, `did you mean "kube-scheduler"`)
		u.Expect(u.Run("kubeconfig", "rp-2"), 2, `no partition "rp-2"`)
	})

	t.Run("a component that never gets ready is named", func(t *testing.T) {
		u := u.In(t)
		stuck := u.WriteFile("stuck", "#!/bin/sh\necho waiting for a miracle\nexec sleep 1000\n")
		u.Expect(u.Run("up", "--binary", "kube-scheduler="+stuck, "--timeout", "10s"), 2, "kube-scheduler on tp-1-master is not ready", "timed out", "| waiting for a miracle")
		u.Expect(u.Run("up", "--binary", "kube-scheduler=", "--extra-arg", "kube-scheduler=--no-such-flag"), 2, "kube-scheduler on tp-1-master died", "unknown flag: --no-such-flag")
		u.Must("up", "--extra-arg", "")
	})

	t.Run("up restarts a process that hangs", func(t *testing.T) {
		u := u.In(t)
		before := pids(u)
		send(u, before["tp-1-master/kube-scheduler"], syscall.SIGSTOP)
		u.Expect(u.Run("status"), 1, "kube-scheduler: unhealthy")
		// By now the agent has it on record, which must not make up wait for it.
		u.Eventually(func() error {
			if r := u.Run("logs", "grep", "is frozen by a signal"); r.Code != 0 {
				return errors.New(r.String())
			}
			return nil
		})
		u.Expect(u.Run("up"), 0, "Restarting what does not answer")
		if got := restarted(before, pids(u)); !slices.Equal(got, []string{"tp-1-master/kube-scheduler"}) {
			t.Errorf("restarted %v", got)
		}
	})

	t.Run("an interrupted restart is finished by the next", func(t *testing.T) {
		u := u.In(t)
		// With the RP's agent paused, the command gets no further than holding the controller manager.
		agent := pids(u)["rp-1-master/agent"]
		send(u, agent, syscall.SIGSTOP)
		restart, finish := startUntil(u, "Pausing", "restart", "kube-apiserver", "--partition", "rp-1")
		u.Eventually(func() error {
			if pids(u)["tp-1-master/kube-controller-manager"] != 0 {
				return errors.New("the controller manager runs")
			}
			return nil
		})
		u.Check(restart.Process.Signal(os.Interrupt))
		u.Expect(finish(), 2, "interrupted")
		send(u, agent, syscall.SIGCONT)
		u.Expect(u.Run("restart", "kube-apiserver", "--partition", "rp-1"), 0)
		u.Must("status")
	})

	t.Run("what needs a stopped part is refused at once", func(t *testing.T) {
		u := u.In(t)
		u.Must("stop", "kube-apiserver", "--partition", "tp-1")
		u.Expect(u.Run("restart", "kube-scheduler"), 2, "cannot start while kube-apiserver on tp-1-master is stopped")
		u.Must("start")
	})

	t.Run("a shrink that is given up reopens its nodes", func(t *testing.T) {
		u := u.In(t)
		u.Apply("tp-1", `apiVersion: v1
kind: Pod
metadata: {name: guarded, labels: {app: guarded}}
spec: {nodeName: rp-1-node-2, containers: [{name: main, image: "example.test/guarded:1"}]}
`)
		runningPods(u, "tp-1", "guarded", 1)
		u.Kubectl("tp-1", "create", "poddisruptionbudget", "guard", "--selector", "app=guarded", "--min-available", "1")
		u.Expect(u.Run("up", "--nodes", "1", "--yes", "--timeout", "5s"), 2, "default/guarded", "disruption budgets")
		up, finish := startUntil(u, "1 pod left", "up", "--nodes", "1", "--yes")
		u.Check(up.Process.Kill())
		finish()
		u.Expect(u.Run("kubectl", "--", "get", "node", "rp-1-node-2"), 0, "SchedulingDisabled")
		u.Must("up")
		if node := u.Kubectl("rp-1", "get", "node", "rp-1-node-2"); strings.Contains(node, "SchedulingDisabled") {
			t.Errorf("still cordoned:\n%s", node)
		}
	})

	t.Run("certificates are renewed", func(t *testing.T) {
		u := u.In(t)
		store, request := pki.Store(filepath.Join(dir, "pki")), pki.Request{Name: "tp-1-master-kube-scheduler", User: "system:kube-scheduler", Client: true}
		path := filepath.Join(string(store), request.Name+".pem")
		u.Check(os.Remove(path))
		past, err := store.Open("arktos", time.Now().AddDate(0, 0, -355))
		u.Check(err)
		_, err = past.Issue(request)
		u.Check(err)
		u.Check(os.Chmod(path, 0o644))

		u.Expect(u.Run("status"), 0, "certificate tp-1-master-kube-scheduler expires in", "renews it")
		before := pids(u)
		u.Expect(u.Run("up"), 0, "its certificates or files changed")
		if got := restarted(before, pids(u)); !slices.Equal(got, []string{"tp-1-master/kube-scheduler"}) {
			t.Errorf("restarted %v", got)
		}
		if warnings := u.Status().Warnings; len(warnings) > 0 {
			t.Errorf("still warned: %v", warnings)
		}
	})

	for _, file := range []string{"state.json", "state.copy.json"} {
		u.Check(os.Truncate(filepath.Join(dir, file), 100))
	}
	u.Expect(u.Run("status"), 2, filepath.Join(dir, "state.json"), "damaged")
	u.Expect(u.Run("list"), 0, "unreadable")
	u.Must("down")
	expectNothingLeft(u)
}

// TestRebuild is the edit-and-run loop: a good build, one that panics, a fixed one.
func TestRebuild(t *testing.T) {
	t.Parallel()
	source := filepath.Join(t.TempDir(), "main.go")
	if err := os.WriteFile(source, []byte("package main\n\nfunc main() { var tenants []string; println(tenants[3]) }\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.Command("go", "build", "-o", source+".bin", source).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	harness.Engines(t, func(t *testing.T, engine harness.Engine) {
		u := harness.New(t)
		build := func(from, suffix string) string {
			content, err := os.ReadFile(from)
			u.Check(err)
			return u.WriteFile("build/kube-apiserver", string(content)+suffix)
		}
		path := build(engine.Program("kube-apiserver"), "")
		u.Up(engine, "--binary", "kube-apiserver="+path)
		u.Apply("tp-1", workload("Deployment", "web", "replicas: 3"))
		pods, before := runningPods(u, "tp-1", "web", 3), pids(u)

		build(source+".bin", "")
		u.Expect(u.Run("up"), 2, "New binary for kube-apiserver: "+path, "died (exit status 2)", "| panic: runtime error: index out of range", "main.main()")

		build(engine.Program("kube-apiserver"), "fixed")
		u.Expect(u.Run("up"), 0, "New binary for kube-apiserver")
		expectSamePods(u, "tp-1", "web", pods)
		want := []string{"rp-1-master/kube-apiserver", "tp-1-master/kube-apiserver", "tp-1-master/kube-controller-manager"}
		if got := restarted(before, pids(u)); !slices.Equal(got, want) {
			t.Errorf("restarted %v, want %v", got, want)
		}
		u.Expect(u.Run("diagnose"), 0)

		before = pids(u)
		u.Expect(u.Run("up", "--extra-arg", "kube-scheduler=--v=2"), 0, "Restarting kube-scheduler on tp-1-master (--v changed)")
		if got := restarted(before, pids(u)); !slices.Equal(got, []string{"tp-1-master/kube-scheduler"}) {
			t.Errorf("restarted %v", got)
		}
		if builds, _ := filepath.Glob(filepath.Join(u.Home, "clusters/arktos/bin/*/kube-apiserver")); len(builds) != 1 {
			t.Errorf("old builds are kept: %v", builds)
		}
	})
}
