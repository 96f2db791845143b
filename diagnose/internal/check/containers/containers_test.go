package containers_test

import (
	"fmt"
	"strings"
	"testing"

	ct "arktosctl/diagnose/internal/check/checktest"
)

func waiting(reason, message, lastState string) ct.Input {
	return ct.File("pod.json", ct.Object("Pod", "cart", fmt.Sprintf(`"spec":{"nodeName":"a"},"status":{"phase":"Running",`+
		`"containerStatuses":[{"name":"main","image":"cart:9","state":{"waiting":{"reason":%q,"message":%q}},`+
		`"lastState":{%s}}]}`, reason, message, lastState)))
}

func TestStates(t *testing.T) {
	ct.Expect(t, "a crash loop", waiting("CrashLoopBackOff", "back-off", `"terminated":{"reason":"Error","exitCode":3}`),
		"container-crash-loop/confirmed!", "shop/cart", "container main, exit code 3")
	ct.Expect(t, "out of memory", waiting("CrashLoopBackOff", "back-off", `"terminated":{"reason":"OOMKilled"}`),
		"container-oom-killed/confirmed", "shop/cart")
	ct.Expect(t, "an image", waiting("ImagePullBackOff", "", ""), "image-unavailable/confirmed", "image cart:9")
	ct.Expect(t, "its message has a rule", waiting("CreateContainerConfigError", "couldn't find key user in Secret shop/db", ""),
		"volume-mount-failed/likely", "shop/cart")
	ct.Expect(t, "starting", waiting("ContainerCreating", "", ""), "")
}

func TestOnePodsOOMKillHidesNoOtherPodsCrash(t *testing.T) {
	greedy := waiting("CrashLoopBackOff", "back-off", `"terminated":{"reason":"OOMKilled"}`)
	both := waiting("CrashLoopBackOff", "back-off", `"terminated":{"reason":"Error","exitCode":3}`).Replace(`"cart"`, `"till"`)
	both["greedy.json"] = greedy["pod.json"]
	if findings := ct.Run(t, both).Findings; len(findings) != 2 {
		t.Errorf("got %+v", findings)
	}
}

func TestDescribeAndRows(t *testing.T) {
	described := ct.File("paste.txt", "Name:         cart", "Namespace:    shop", "Node:         a/10.0.0.4",
		"Status:       Running", "Containers:", "  main:", "    Image:          cart:9", "    State:          Waiting",
		"      Reason:       CrashLoopBackOff", "    Last State:     Terminated", "      Reason:       Error",
		"      Exit Code:    3", "Conditions:", "  Type    Status", "  Ready   False")
	ct.Expect(t, "describe", described, "container-crash-loop/confirmed!", "shop/cart", "exit code 3")
	ct.Expect(t, "describe, out of memory", described.Replace("   Error", "   OOMKilled"), "container-oom-killed/confirmed", "shop/cart")
	rows := ct.File("paste.txt", "shop  cart-0  0/1  Init:ErrImagePull  0  9m", "shop  cart-1  0/1  ImagePullBackOff  0  9m",
		"shop  cart-2  0/1  Init:0/2  0  9s")
	ct.Expect(t, "rows", rows, "image-unavailable/confirmed", "Pods shop/cart-0 and shop/cart-1 cannot")
}

func TestProbes(t *testing.T) {
	const refused = " probe failed: dial tcp 10.0.0.7:80: connect: connection refused"
	with := func(probe, ready string) ct.Input {
		return ct.File("all.json", ct.Event(60, "Warning", "Unhealthy", "Pod", "cart", probe+refused), ct.Object("Pod", "cart",
			`"spec":{"nodeName":"a"},"status":{"phase":"Running","conditions":[{"type":"Ready","status":"`+ready+`"}]}`))
	}
	ct.Expect(t, "not ready", with("Readiness", "False"), "pod-never-ready/likely!")
	ct.Expect(t, "ready by now", with("Readiness", "True"), "")
	ct.Expect(t, "ready between restarts", with("Liveness", "True"), "probe-kills-container/likely")
	ct.Expect(t, "restarted long ago", with("Liveness", "True").Live(900), "")
}

// Arktos's kubelet sends its events to its RP, which takes none for a tenant that it does not have.
func TestAKubeletSpeaksOfThePodsOfAnyTP(t *testing.T) {
	const failed = "Liveness probe failed: dial tcp 10.0.0.7:80: connect: connection refused"
	pod := func(ready string) string {
		return ct.Object("Pod", "cart",
			`"spec":{"nodeName":"a"},"status":{"phase":"Running","conditions":[{"type":"Ready","status":"`+ready+`"}]}`)
	}
	sent := ct.File("rp-1/events.json", ct.Event(60, "Warning", "Unhealthy", "Pod", "cart", failed)).
		Plus("rp-1/pods.json", `{"kind":"List","items":[]}`)
	ct.Expect(t, "sent to the RP", sent.Plus("tp-2/pods.json", pod("False")), "probe-kills-container/likely", "shop/cart")

	logged := func(end float64) ct.Input {
		event := `Event(v1.ObjectReference{Kind:"Pod", Namespace:"shop", Name:"cart", UID:"u-cart", APIVersion:"v1"}): ` +
			`type: 'Warning' reason: 'Unhealthy' ` + failed
		return ct.Whole("rp-1-node-1/kubelet.log", end, ct.Repeated(6, 200, 1, "I", event)...).
			Plus("rp-1/pods.json", `{"kind":"List","items":[]}`)
	}
	ct.Expect(t, "only logged", logged(210).Plus("tp-2/pods.json", pod("False")), "probe-kills-container/likely", "shop/cart")
	ct.Expect(t, "between restarts", logged(210).Plus("tp-2/pods.json", pod("True")), "probe-kills-container/likely")
	ct.Expect(t, "mended", logged(400).Plus("tp-2/pods.json", pod("True")), "")
}

func TestAnUnknownWarningStaysInView(t *testing.T) {
	r := ct.Run(t, ct.File("events.json", ct.Event(9, "Warning", "Overheated", "Toaster", "t-1", "slot 2 of /dev/toast0 is on fire")))
	if r.Verdict != "unexplained" || !strings.Contains(ct.Text(r), "Toaster shop/t-1: Overheated: slot 2 of /dev/toast0") {
		t.Error(ct.Text(r))
	}
}
