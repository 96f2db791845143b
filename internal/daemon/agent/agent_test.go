package agent

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"arktosctl/internal/process"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never saw that %s", what)
		}
	}
}

// shell is a process that notes its start and its requested end in the host's file "events".
func shell(name string, revision process.Revision) process.Process {
	script := `trap 'echo stop $0 >>events; exit' TERM; echo start $0 >>events; while sleep 0.05; do :; done`
	return process.Process{Name: name, Component: name, Binary: "/bin/sh", Command: process.Command{Args: []string{"-c", script, name}}, Revision: revision}
}

// runAgent returns the function that stops it and waits.
func runAgent(t *testing.T, dir Dir) func() {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := Run(ctx, dir); err != nil {
			t.Error(err)
		}
	}()
	stop := func() { cancel(); <-done }
	t.Cleanup(stop)
	return stop
}

func record(t *testing.T, dir Dir, name string) Record {
	status, err := dir.Status(t.Context(), false)
	must(t, err)
	for _, p := range status.Processes {
		if p.Process.Name == name {
			return p.Record
		}
	}
	return Record{}
}

func events(dir Dir) string {
	text, _ := os.ReadFile(dir.Path("events"))
	return strings.Join(strings.Split(strings.TrimSpace(string(text)), "\n"), ", ")
}

func TestStartsByProbesAndStopsInReverse(t *testing.T) {
	dir := Dir(t.TempDir())
	socket := filepath.Join(t.TempDir(), "s")
	second := shell("second", "1")
	second.Needs = []process.Probe{{What: "the socket", URL: "unix://" + socket}}
	must(t, dir.Submit([]process.Process{shell("first", "1"), second}))
	stop := runAgent(t, dir)
	eventually(t, "second waits", func() bool {
		return events(dir) == "start first" && strings.HasPrefix(record(t, dir, "second").Detail, "the socket")
	})

	listener, err := net.Listen("unix", socket)
	must(t, err)
	defer listener.Close()
	eventually(t, "second starts", func() bool { return events(dir) == "start first, start second" })

	second.Revision = "2"
	must(t, dir.Submit([]process.Process{shell("first", "1"), second}))
	eventually(t, "only second restarts", func() bool { return events(dir) == "start first, start second, stop second, start second" })
	if reason := record(t, dir, "second").Reason; reason != ReasonChanged {
		t.Errorf("second was started as %q", reason)
	}
	stop()
	if got := events(dir); !strings.HasSuffix(got, "start second, stop second, stop first") {
		t.Errorf("events: %s", got)
	}
}

func TestACrowdLimitsThreads(t *testing.T) {
	if runtime.NumCPU() == 1 {
		t.Skip("one core cannot be limited further")
	}
	dir := Dir(t.TempDir())
	crowded := shell("crowded", "1")
	crowded.Crowd, crowded.Args[1] = 10_000, `echo "threads=$GOMAXPROCS" >>events; exec sleep 600`
	must(t, dir.Submit([]process.Process{crowded}))
	runAgent(t, dir)
	eventually(t, "it has one thread", func() bool { return events(dir) == "threads=1" })
}

func TestACrashIsRecordedAndRestarted(t *testing.T) {
	dir := Dir(t.TempDir())
	must(t, dir.Submit([]process.Process{{Name: "p", Binary: "/bin/sh", Command: process.Command{Args: []string{"-c", "echo before; echo 'panic: boom'; seq 500; exit 3"}}, Revision: "1"}}))
	runAgent(t, dir)
	eventually(t, "it crashes twice", func() bool { crash := record(t, dir, "p").LastCrash; return crash != nil && crash.Start >= 2 })
	got := record(t, dir, "p")
	if got.Reason != ReasonCrashed || got.LastCrash.Status != "exit status 3" || !strings.Contains(got.LastCrash.Excerpt, "before\npanic: boom\n1\n") {
		t.Errorf("got %+v with %+v", got, got.LastCrash)
	}
}

func TestAReusedPIDIsNeverSignalled(t *testing.T) {
	stranger := exec.Command("sleep", "300")
	must(t, stranger.Start())
	defer func() { _ = stranger.Process.Kill(); _ = stranger.Wait() }()
	actual, err := identify(stranger.Process.Pid)
	must(t, err)

	earlier, otherBoot := actual, actual
	earlier.Start--
	otherBoot.Boot = "another boot"
	for want, stale := range map[Reason]Identity{ReasonCrashed: earlier, ReasonBoot: otherBoot} {
		dir := Dir(t.TempDir())
		plant := func() {
			must(t, writeRecord(dir.recordFile("p"), Record{Identity: stale, State: Running, Starts: 1, Revision: "1"}))
			must(t, writeRecord(dir.agentFile(), agentRecord{Identity: stale}))
		}
		must(t, os.Mkdir(dir.Path("run"), 0o700))
		plant()
		must(t, dir.Submit([]process.Process{shell("p", "1")}))
		stop := runAgent(t, dir)
		eventually(t, "p starts afresh", func() bool { return events(dir) == "start p" })
		if got := record(t, dir, "p"); got.Reason != want || got.Identity.PID == actual.PID {
			t.Errorf("got %+v, want a new process, started as %q", got, want)
		}
		stop()
		plant()
		must(t, dir.StopAgent(t.Context()))
		must(t, dir.Kill(t.Context()))
	}
	if state := actual.state(); state != "S" {
		t.Errorf("the stranger is in state %q", state)
	}
}

func TestRotationLosesNoLine(t *testing.T) {
	dir := Dir(t.TempDir())
	must(t, dir.Submit([]process.Process{{Name: "p", Binary: "/bin/sh", Command: process.Command{Args: []string{"-c", "i=0; while :; do echo $((i+=1)); done"}}, Revision: "1"}}))
	stop := runAgent(t, dir)
	for range 20 {
		eventually(t, "the log grows", func() bool { return len(readAt(dir.Log("p"), 0, 2000)) == 2000 })
		must(t, dir.rotate("p", record(t, dir, "p").Identity))
	}
	stop()
	parts, err := filepath.Glob(dir.Log("p") + "-*")
	must(t, err)
	next := 1
	for _, part := range append(parts, dir.Log("p")) {
		text, err := os.ReadFile(part)
		must(t, err)
		for line := range strings.Lines(string(text)) {
			if strings.Contains(line, "arktosctl:") {
				continue
			}
			if line != strconv.Itoa(next)+"\n" {
				t.Fatalf("%s has %q, want line %d", part, line, next)
			}
			next++
		}
	}
	if len(parts) < 20 {
		t.Errorf("only %d rotations", len(parts))
	}
}

func TestPruningKeepsTheHeadsOfRecentStarts(t *testing.T) {
	dir := Dir(t.TempDir())
	must(t, dir.Submit(nil))
	body := strings.Repeat(strings.Repeat("x", 99)+"\n", 12_000)
	name := func(start, part int) string { return fmt.Sprintf("%s-20260101-%03d%d", dir.Log("p"), start, part) }
	const starts = keptStarts + 2
	for start := range starts {
		must(t, os.WriteFile(name(start, 0), []byte("I0101 agent.go:1] arktosctl: starting p\n"+body), 0o600))
		must(t, os.WriteFile(name(start, 1), []byte(body), 0o600))
	}
	const budget = 14 << 20
	must(t, dir.prune(budget))

	if _, total, _ := dir.segments(); total > budget {
		t.Errorf("the logs take %d bytes", total)
	}
	for start := range starts {
		head, _ := os.ReadFile(name(start, 0))
		if kept := len(head) > keptHead-100 && strings.HasSuffix(string(head), "\n"); !kept {
			t.Errorf("start %d has %d bytes", start, len(head))
		}
	}
	if newest, _ := os.ReadFile(name(starts-1, 1)); len(newest) != len(body) {
		t.Error("the newest segment was cut")
	}
}

func TestACrashLoopKeepsItsFirstCrash(t *testing.T) {
	dir := Dir(t.TempDir())
	must(t, dir.Submit(nil))
	name := func(start int) string { return fmt.Sprintf("%s-20260101-%04d", dir.Log("p"), start) }
	exists := func(start int) bool {
		_, err := os.Stat(name(start))
		return err == nil
	}
	const starts = keptRepeats + 20
	for start := range starts {
		reason := ReasonCrashed
		if start == 0 {
			reason = ReasonFirst
		}
		text := fmt.Sprintf("I%s 1 agent.go:1] arktosctl: starting p reason=%s\npanic: boom\n",
			time.Now().Format("0102 15:04:05.000000"), reason)
		must(t, os.WriteFile(name(start), []byte(text), 0o600))
	}

	must(t, dir.prune(logBudget))
	for start := range starts {
		if want := start == 0 || start >= starts-keptRepeats; exists(start) != want {
			t.Errorf("with the budget unused, start %d is kept: %v", start, !want)
		}
	}
	must(t, dir.prune(2<<10))
	if !exists(0) || !exists(starts-keptStarts) || exists(starts-keptRepeats) {
		t.Error("over the budget, it is not the repeats that go first")
	}
}
