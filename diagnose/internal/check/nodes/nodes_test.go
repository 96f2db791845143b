package nodes_test

import (
	"fmt"
	"testing"

	ct "arktosctl/diagnose/internal/check/checktest"
)

func TestConditions(t *testing.T) {
	node := func(condition, status, message string) ct.Input {
		return ct.File("node.json", ct.Object("Node", "w-1",
			fmt.Sprintf(`"status":{"conditions":[{"type":%q,"status":%q,"message":%q}]}`, condition, status, message)))
	}
	ct.Expect(t, "ready", node("Ready", "True", ""), "")
	ct.Expect(t, "silent", node("Ready", "Unknown", "Kubelet stopped posting node status."), "node-silent/confirmed", "w-1")
	ct.Expect(t, "not ready", node("Ready", "False", "the sky fell"), "node-not-ready/confirmed", "the sky fell")
	ct.Expect(t, "its message has a rule", node("Ready", "False", "cni plugin not initialized"), "cni-missing/confirmed")
	ct.Expect(t, "short of memory", node("MemoryPressure", "True", ""), "node-under-pressure/confirmed", "MemoryPressure")
	ct.Expect(t, "a row", ct.File("paste.txt", "w-1   NotReady   <none>   41m   v1.19.2"), "node-not-ready/confirmed", "w-1")
	ct.Expect(t, "describe", ct.File("paste.txt", "Name:    w-1", "Roles:   <none>", "Conditions:",
		"  Ready   Unknown   Mon, 12 Apr 2021 09:14:05 +0000   Mon, 12 Apr 2021 09:15:05 +0000   NodeStatusUnknown   "+
			"Kubelet stopped posting node status."), "node-silent/confirmed", "w-1")
}

func TestStartUpNoiseIsNoiseOnlyAtStartUp(t *testing.T) {
	const log = "w-1/kubelet.log"
	for _, line := range []string{`node "w-1" not found`, `"Error getting node" err="node \"w-1\" not found"`} {
		lasting := ct.Repeated(360, 1, 5, "E", line)
		ct.Expect(t, "30 minutes", ct.Whole(log, 1800, lasting...), "node-not-registered/likely", "node w-1")
		ct.Expect(t, "then registered", ct.Whole(log, 1800, append(lasting,
			ct.Klog("I", 1799, 700, "Successfully registered node w-1"))...), "")
		ct.Expect(t, "a few pasted lines", ct.File("paste.txt", lasting[:4]...), "node-not-registered/possible")
		if r := ct.Run(t, ct.Whole(log, 21, lasting[:4]...)); r.Verdict != "clear" {
			t.Errorf("20 seconds:\n%s", ct.Text(r))
		}
	}
	const stats = "eviction manager: failed to get summary stats: failed to get node info"
	for n, want := range map[int]string{3: "clear", 180: "unexplained"} {
		if r := ct.Run(t, ct.Whole(log, 1800, ct.Repeated(n, 1, 10, "E", stats)...)); string(r.Verdict) != want {
			t.Errorf("%d lines of other noise:\n%s", n, ct.Text(r))
		}
	}
}

// Each TP holds a mirror of every node, so a cluster has several times as many Node objects as nodes.
func TestManyHealthyNodesLoseNoEvidence(t *testing.T) {
	var nodes []string
	for i := range 6000 {
		nodes = append(nodes, ct.Object("Node", fmt.Sprint("n-", i), `"status":{"conditions":[{"type":"Ready","status":"True"}]}`))
	}
	in := ct.File("rp-1/nodes.json", nodes...).Plus("tp-1/nodes.json", nodes...).Plus("tp-2/nodes.json", nodes...)
	if r := ct.Run(t, in); r.Verdict != "clear" {
		t.Error(ct.Text(r))
	}
}
