package nodes

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"arktosctl/diagnose/internal/evidence"
	"arktosctl/diagnose/internal/finding"
	"arktosctl/diagnose/internal/phrase"
	"arktosctl/diagnose/internal/rules"
)

// This file finds the nodes that something counts on, and that have no Node object.

// maxSimulated is the most nodes that an RP may have.
const maxSimulated = 25_000

// concludeDeleted compares the nodes that the agents run with those that their partitions list.
func (c *Check) concludeDeleted(out *finding.List) {
	const registered = 15 * time.Second
	f := out.New("node-deleted", rules.Confirmed)
	var nodes phrase.Names
	for _, p := range c.store.Processes {
		if p.State != "running" || p.Uptime() < registered || !c.store.Objects.Dumped("nodes", p.From.Partition) {
			continue
		}
		for _, name := range nodesRunBy(p) {
			if !c.hasNode(name, p.From.Partition) {
				f.Prove(1, p.Entry.Quote(p.Entry.Get("name")))
				f.Concerns(evidence.Ref{Name: name})
				nodes.Add(name)
			}
		}
	}
	f.Values["nodes"] = nodes.Labelled("node")
	out.Add(f)
}

func (c *Check) hasNode(name, partition string) bool {
	return c.store.Objects.Has(evidence.Subject{Kind: "Node", Ref: evidence.Ref{Name: name}}, partition)
}

// nodesRunBy reads from its flags for which nodes a process is the kubelet.
func nodesRunBy(p *evidence.Listed) []string {
	flags := map[string]string{}
	for _, arg := range p.Entry.Items("args") {
		flag, value, _ := strings.Cut(arg.Text(), "=")
		flags[flag] = value
	}
	var names []string
	switch {
	case p.Component == "kubelet" && flags["--hostname-override"] != "":
		names = append(names, flags["--hostname-override"])
	case flags["--morph"] == "kubelet" && flags["--name"] != "":
		names = append(names, flags["--name"])
	case p.Component == "simulator" && flags["--node-prefix"] != "":
		first, _ := strconv.Atoi(flags["--first-node"])
		last, _ := strconv.Atoi(flags["--last-node"])
		for i := first; i <= last && len(names) < maxSimulated; i++ {
			names = append(names, fmt.Sprint(flags["--node-prefix"], i))
		}
	}
	return names
}

// concludeStrandedPods needs the nodes of every partition, which only an arktosctl cluster is known to give.
func (c *Check) concludeStrandedPods(out *finding.List) {
	objects, planned := &c.store.Objects, map[string]bool{}
	for _, p := range c.store.Processes {
		if p.Component == "kube-apiserver" && !objects.Dumped("nodes", p.From.Partition) {
			return
		}
		for _, name := range nodesRunBy(p) {
			planned[name] = true
		}
	}
	if len(planned) == 0 {
		return
	}
	f := out.New("pod-bound-to-no-node", rules.Likely)
	var pods finding.Subjects
	var nodes phrase.Names
	for _, p := range objects.Pods {
		isWaiting := p.Node != "" && p.Phase == "Pending" && !p.Deleting && !c.store.IsYoung(p.Since)
		if isWaiting && !planned[p.Node] && !c.hasNode(p.Node, "") {
			f.Prove(1, p.Quote)
			f.Concerns(p.Ref)
			pods.Add(evidence.Subject{Kind: "Pod", Ref: p.Ref})
			nodes.Add(p.Node)
		}
	}
	pods.Fill(f.Values)
	f.Values["nodes"] = nodes.Labelled("node")
	out.Add(f)
}
