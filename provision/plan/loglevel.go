package plan

import (
	"fmt"
	"slices"
	"strings"

	"arktosctl/provision/spec"
)

// podDumpLevel is the verbosity from which some source files print whole pods,
// with their variables and arguments. A diagnosis needs other files at that level.
const podDumpLevel = 4

// logLevel sets the spec's verbosity. At podDumpLevel the named source files stay
// one below it. klog's --vmodule can only raise a file's level, and takes the
// first pattern that matches, so --v is lowered and all other files are raised.
func (b *processBuilder) logLevel(podDumpers ...string) {
	level := b.host.spec.LogLevel
	if level == podDumpLevel && b.Component == spec.Scheduler && b.host.spec.Engine() == spec.EngineKubernetes {
		// From this level it makes a logger for every plugin, node and pod, which takes a quarter of its CPU.
		level--
	}
	if level != podDumpLevel || len(podDumpers) == 0 || b.hasOwnLogLevel() {
		b.flag("v", level)
		return
	}
	var patterns []string
	for _, file := range podDumpers {
		patterns = append(patterns, fmt.Sprintf("%s=%d", file, level-1))
	}
	b.flag("v", level-1)
	b.flag("vmodule", fmt.Sprintf("%s,*=%d", strings.Join(patterns, ","), level))
}

// hasOwnLogLevel reports whether an extra argument sets the verbosity of the process.
func (b *processBuilder) hasOwnLogLevel() bool {
	return slices.ContainsFunc(b.host.extra, func(e spec.ExtraArg) bool {
		name, _, _ := strings.Cut(strings.TrimLeft(e.Arg, "-"), "=")
		return e.AppliesTo(b.host.Partition, b.Component) && (name == "v" || name == "vmodule")
	})
}
