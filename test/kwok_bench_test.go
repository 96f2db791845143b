package test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/clientcmd"

	"arktosctl/internal/release"
	"arktosctl/test/harness"
)

const (
	// kwokFolder is where make bench installs it.
	kwokFolder = "../.tools/kwok-v0.8.0"
	raceNodes  = 1000
	racePods   = 5000
)

// BenchmarkKwok races a 2×2 cluster against kwok, on the same Kubernetes and etcd:
// from nothing to all nodes Ready, and then until the pods of two Deployments all run.
func BenchmarkKwok(b *testing.B) {
	var kwokNodes, kwokPods float64
	b.Run("kwok", func(b *testing.B) {
		kwokNodes, kwokPods = raceKwok(harness.New(b))
		b.ReportMetric(kwokNodes, "nodes-s")
		b.ReportMetric(kwokPods, "pods-s")
		b.ReportMetric(0, "ns/op")
	})
	b.Run("arktosctl", func(b *testing.B) {
		u := harness.New(b)
		nodes := seconds(func() { u.Must("up", "--tp", "2", "--rp", "2", "--nodes", fmt.Sprint(raceNodes/2)) })
		pods := seconds(func() {
			startPods(u, racePods, func(i int, args ...string) string { return u.Kubectl(fmt.Sprint("tp-", i), args...) })
		})
		b.ReportMetric(nodes, "nodes-s")
		b.ReportMetric(pods, "pods-s")
		if kwokPods > 0 {
			b.ReportMetric(nodes/kwokNodes, "nodes/kwok")
			b.ReportMetric(pods/kwokPods, "pods/kwok")
		}
		b.ReportMetric(0, "ns/op")
	})
}

// startPods makes Deployments 1 and 2, each with the kubectl of its number, and waits for both.
func startPods(u *harness.User, pods int, kubectl func(i int, args ...string) string) {
	for i := 1; i <= 2; i++ {
		manifest := workload("Deployment", fmt.Sprint("load-", i), fmt.Sprint("replicas: ", pods/2))
		kubectl(i, "create", "--validate=false", "-f", u.WriteFile("load.yaml", manifest))
	}
	for i := 1; i <= 2; i++ {
		kubectl(i, "rollout", "status", fmt.Sprint("deployment/load-", i), "--timeout", "20m")
	}
}

func raceKwok(u *harness.User) (nodes, pods float64) {
	install := func(name string) string {
		program, err := os.ReadFile(filepath.Join(kwokFolder, name))
		if err != nil {
			u.T.Fatalf("%v; 'make bench' installs kwok", err)
		}
		return u.WriteFile("bin/"+name, string(program))
	}
	engine, kwokctl := harness.Kubernetes(), install("kwokctl")
	etcd := u.WriteFile("bin/etcd", fmt.Sprintf("#!/bin/sh\nexec '%s' etcd \"$@\"\n", harness.Binary()))
	config := u.WriteFile("kwok.yaml",
		"apiVersion: config.kwok.x-k8s.io/v1alpha1\nkind: KwokctlConfiguration\noptions: {bindAddress: 127.0.0.1}\n")
	u.Env = append(u.Env, "PATH="+engine.Dir+":/usr/bin:/bin", "KWOK_KUBE_VERSION="+release.UpstreamVersion)
	run := func(program string, args ...string) string {
		return u.Expect(u.Wait(u.Program(program, args...)), 0).Stdout
	}
	create := strings.Fields("create cluster --runtime binary --heartbeat-factor 1 --disable-qps-limits --wait 5m")
	create = append(create, "--config", config, "--etcd-binary", etcd, "--kwok-controller-binary", install("kwok"))
	// The test's network has no default route, from which the API server would take an address.
	create = append(create, "--extra-args", "kube-apiserver=advertise-address=127.0.0.1",
		"--extra-args", "kube-apiserver=endpoint-reconciler-type=none")
	for _, program := range []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler"} {
		create = append(create, "--"+program+"-binary", engine.Program(program))
	}
	u.T.Cleanup(func() { run(kwokctl, "delete", "cluster") })

	nodes = seconds(func() {
		run(kwokctl, create...)
		run(kwokctl, "scale", "node", "--replicas", fmt.Sprint(raceNodes))
		awaitReadyNodes(u, filepath.Join(u.Dir, ".kube", "config"))
	})
	pods = seconds(func() {
		startPods(u, racePods, func(_ int, args ...string) string { return run(engine.Program("kubectl"), args...) })
	})
	return nodes, pods
}

// awaitReadyNodes watches, since repeated lists would slow kwok down.
func awaitReadyNodes(u *harness.User, kubeconfig string) {
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	u.Check(err)
	client, err := coreclient.NewForConfig(config)
	u.Check(err)
	patience := int64(harness.Patience.Seconds())
	events, err := client.Nodes().Watch(u.T.Context(), metav1.ListOptions{TimeoutSeconds: &patience})
	u.Check(err)
	defer events.Stop()
	isReady := func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
	}
	ready := map[string]bool{}
	for event := range events.ResultChan() {
		node, isNode := event.Object.(*corev1.Node)
		if isNode && len(node.Spec.Taints) == 0 && slices.ContainsFunc(node.Status.Conditions, isReady) {
			ready[node.Name] = true
		}
		if len(ready) == raceNodes {
			return
		}
	}
	u.T.Fatalf("only %d of kwok's nodes got ready", len(ready))
}
