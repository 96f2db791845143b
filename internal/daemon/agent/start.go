package agent

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"arktosctl/internal/process"
)

// gate holds a child back until its identity is on disk. Should the agent die
// first, the child reads end-of-file and exits, so nothing ever runs unrecorded.
const gate = `read -r go && exec "$@" </dev/null`

// start runs the process once. It writes straight to its log, not through a
// pipe, and so outlives the agent.
func (r *runner) start(reason Reason) (child, error) {
	p, earlierArgs := r.process, r.snapshot().Args
	if err := r.update(func(rec *Record) {
		rec.Identity, rec.State, rec.Detail = Identity{}, Starting, ""
		rec.Starts++
		rec.Revision, rec.Reason, rec.StartedAt = p.Revision, reason, time.Now()
		rec.Args = strings.Join(p.Args, "\n")
	}); err != nil {
		return child{}, err
	}
	log, err := r.dir.newLog(p.Name)
	if err != nil {
		return child{}, err
	}
	defer log.Close()
	flags := ""
	if changed := changedFlags(strings.Split(earlierArgs, "\n"), p.Args); earlierArgs != "" && len(changed) > 0 {
		flags = fmt.Sprintf(" flags=%q", strings.Join(changed, ","))
	}
	r.mark('I', "%s%s reason=%s binary=%s%s", startMark, p.Name, reason, filepath.Base(filepath.Dir(p.Binary)), flags)

	for _, limit := range p.Limits {
		raiseLimit(limit)
	}
	cmd := exec.Command("/bin/sh", slices.Concat([]string{"-c", gate, p.Name}, p.Enter, []string{p.Binary}, p.Args)...)
	cmd.Dir = string(r.dir)
	cmd.Env = append([]string{"PATH=" + process.SystemPath, "HOME=" + cmd.Dir}, p.Env...)
	if threads := p.Threads(runtime.NumCPU()); threads < runtime.NumCPU() {
		cmd.Env = append(cmd.Env, fmt.Sprint("GOMAXPROCS=", threads))
	}
	cmd.Stdout, cmd.Stderr = log, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	release := func() {}
	if p.Sandbox != nil {
		wrapper, stop, err := prepareSandbox(*p.Sandbox, cmd, r.dir)
		if err != nil {
			return child{}, err
		}
		cmd.Args = slices.Insert(cmd.Args, slices.Index(cmd.Args, p.Binary), wrapper...)
		release = stop
	}
	exited, err := r.launch(cmd)
	if err != nil {
		release()
		return child{}, err
	}
	return child{exited: exited, release: release}, nil
}

func (r *runner) launch(cmd *exec.Cmd) (<-chan string, error) {
	opener, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	defer opener.Close()
	err = cmd.Start()
	for _, f := range cmd.ExtraFiles {
		_ = f.Close()
	}
	if err != nil {
		return nil, err
	}
	id, err := identify(cmd.Process.Pid)
	exited := make(chan string, 1)
	go func() {
		_ = cmd.Wait()
		exited <- cmd.ProcessState.String()
	}()
	if err != nil {
		return nil, err
	}
	if err := r.update(func(rec *Record) { rec.Identity = id }); err != nil {
		return nil, err
	}
	if cgroup := r.process.Cgroup; cgroup != "" {
		if err := os.MkdirAll(cgroup, 0o755); err != nil {
			return nil, err
		}
		if err := os.WriteFile(cgroup+"/cgroup.procs", fmt.Append(nil, id.PID), 0o644); err != nil {
			return nil, err
		}
	}
	_, err = fmt.Fprintln(opener)
	return exited, err
}

// mark writes a line of the agent's own into the process's log, in klog's format.
func (r *runner) mark(level byte, format string, args ...any) {
	if !r.claim.holds() {
		return
	}
	log, err := openLog(r.dir.Log(r.name))
	if err != nil {
		return
	}
	defer log.Close()
	now := time.Now().Format("0102 15:04:05.000000")
	fmt.Fprintf(log, "%c%s %7d agent.go:1] arktosctl: %s\n", level, now, os.Getpid(), fmt.Sprintf(format, args...))
}
