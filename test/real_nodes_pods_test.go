package test

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"arktosctl/provision/layout"
	"arktosctl/test/harness"
)

const busyboxImage = "example.test/busybox:1"

// realTenants are on tp-1 and tp-2.
func realTenants() []string { return []string{"acme", "zeta"} }

// webAndClient is a server on rp-1 and a client on rp-2. Names are the same for every owner. The server shows
// its Secret at /secret/name, and its volume at /data.
const webAndClient = `---
{apiVersion: v1, kind: Secret, metadata: {name: who}, stringData: {name: %[1]s}}
---
{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80}]}}
---
{apiVersion: v1, kind: Service, metadata: {name: pods}, spec: {selector: {app: web}, clusterIP: None, ports: [{port: 80}]}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: web}
spec:
  serviceName: pods
  selector: {matchLabels: {app: web}}
  volumeClaimTemplates:
  - {metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}}
  template:
    metadata: {labels: {app: web}}
    spec:
      terminationGracePeriodSeconds: 1
      nodeSelector: {%[2]s: rp-1}
      volumes: [{name: who, secret: {secretName: who}}]
      containers:
      - name: web
        image: %[3]s
        volumeMounts: [{name: who, mountPath: /www/secret}, {name: data, mountPath: /www/data}]
        command: [busybox, sh, -c, "echo serving %[1]s; exec httpd -f -h /www"]
---
{apiVersion: v1, kind: Pod, metadata: {name: client}, spec: {
  terminationGracePeriodSeconds: 1, nodeSelector: {%[2]s: rp-2},
  containers: [{name: client, image: %[3]q, command: [busybox, sleep, "86400"]}]}}
`

func webAndClientOf(owner string) string {
	return fmt.Sprintf(webAndClient, owner, layout.PartitionLabel, busyboxImage)
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// imageArchive is what docker save would write for an image with one program at its root.
func imageArchive(u *harness.User, name, file string, program []byte) string {
	archive := func(namesAndContents ...string) string {
		var packed bytes.Buffer
		w := tar.NewWriter(&packed)
		for pair := range slices.Chunk(namesAndContents, 2) {
			u.Check(w.WriteHeader(&tar.Header{Name: pair[0], Mode: 0o755, Size: int64(len(pair[1]))}))
			_, err := w.Write([]byte(pair[1]))
			u.Check(err)
		}
		u.Check(w.Close())
		return packed.String()
	}
	layer := archive(file, string(program))
	config := fmt.Sprintf(`{"architecture": %q, "os": "linux", "config": {"Env": ["PATH=/"]},
		"rootfs": {"type": "layers", "diff_ids": ["sha256:%x"]}}`, runtime.GOARCH, sha256.Sum256([]byte(layer)))
	manifest := fmt.Sprintf(`[{"Config": "config.json", "RepoTags": [%q], "Layers": ["layer.tar"]}]`, name)
	return archive("layer.tar", layer, "config.json", config, "manifest.json", manifest)
}

// loadBusybox gives the nodes this machine's static busybox, whose shell finds the other tools in itself.
func loadBusybox(u *harness.User) {
	path, err := exec.LookPath("busybox")
	u.Check(err)
	program, err := os.ReadFile(path)
	u.Check(err)
	archive := imageArchive(u, busyboxImage, "busybox", program)
	u.Expect(u.Run("image", "load", u.WriteFile("cut.tar", archive[:len(archive)/2])), 2, "cut.tar")
	u.Must("image", "load", u.WriteFile("busybox.tar", archive))
}

func tenantsKubectl(u *harness.User, engine harness.Engine, tenant string, args ...string) []string {
	return append([]string{engine.Program("kubectl"), "--kubeconfig", filepath.Join(u.Dir, tenant)}, args...)
}

// asTenant runs kubectl with a tenant's own kubeconfig, and so through the gateway.
func asTenant(u *harness.User, engine harness.Engine, tenant string, args ...string) harness.Result {
	u.T.Helper()
	argv := tenantsKubectl(u, engine, tenant, args...)
	return u.Wait(u.Program(argv[0], argv[1:]...))
}

// inPod gives kubectl's arguments for a script.
func inPod(pod, script string) []string {
	return []string{"exec", pod, "--", "busybox", "sh", "-ec", script}
}

func awaitOutput(u *harness.User, want string, run func() harness.Result) {
	u.T.Helper()
	u.Eventually(func() error {
		if r := run(); r.Code != 0 || r.Stdout != want {
			return fmt.Errorf("want %q from %s", want, r)
		}
		return nil
	})
}

func tenantsServeAndCall(u *harness.User, engine harness.Engine) {
	loadBusybox(u)
	for i, tenant := range realTenants() {
		u.Must("tenant", "create", tenant, "--tp", fmt.Sprint(i+1))
		u.WriteFile(tenant, u.Must("kubeconfig", "--tenant", tenant))
		u.Expect(asTenant(u, engine, tenant, "apply", "-f", u.WriteFile("web.yaml", webAndClientOf(tenant))), 0)
	}
	for _, tenant := range realTenants() {
		awaitOutput(u, "", func() harness.Result {
			return asTenant(u, engine, tenant, inPod("web-0", "printf kept-by-"+tenant+" >/www/data/note")...)
		})
	}
	expectServing(u, engine)
}

// expectServing has each tenant's client read its Secret by the Service's name, and its volume by the pod's.
func expectServing(u *harness.User, engine harness.Engine) {
	u.T.Helper()
	const script = "timeout 5 wget -qO- web/secret/name; echo; timeout 5 wget -qO- web-0.pods/data/note"
	for _, tenant := range realTenants() {
		awaitOutput(u, tenant+"\nkept-by-"+tenant, func() harness.Result {
			return asTenant(u, engine, tenant, inPod("client", script)...)
		})
	}
}

// forwardScript runs a port-forward, and fetches through it.
const forwardScript = `"$@" >forward.out & trap "kill $!" EXIT
until port=$(grep -om1 '127.0.0.1:[0-9]*' forward.out); do kill -0 $!; sleep 0.1; done
curl -sS "http://$port/secret/name"`

func streamsWork(u *harness.User, engine harness.Engine) {
	for _, tenant := range realTenants() {
		u.Expect(asTenant(u, engine, tenant, "logs", "web-0"), 0, "serving "+tenant)
		forward := tenantsKubectl(u, engine, tenant, "port-forward", "web-0", ":80")
		u.Expect(u.Wait(u.Program("sh", append([]string{"-ec", forwardScript, "sh"}, forward...)...)), 0, tenant)
	}
	u.Expect(asTenant(u, engine, "zeta", inPod("client", "ln -s busybox /tar; exit 7")...), 7)
	u.Expect(asTenant(u, engine, "zeta", "cp", u.WriteFile("letter", "by hand"), "client:/letter"), 0)
	u.Expect(asTenant(u, engine, "zeta", inPod("client", "cat /letter")...), 0, "by hand")

	ofAcme := "--namespace=acme"
	if engine.IsArktos() {
		ofAcme = "--tenant=acme"
	}
	for _, args := range [][]string{{"logs", "web-0"}, inPod("web-0", "true"), {"port-forward", "web-0", ":80"}} {
		u.Expect(asTenant(u, engine, "zeta", append([]string{ofAcme}, args...)...), 1, "orbidden")
	}
}

func volumeOutlivesItsPod(u *harness.User, engine harness.Engine) {
	u.Expect(asTenant(u, engine, "zeta", "delete", "pod", "web-0"), 0)
	expectServing(u, engine)
}

// namesakesStayApart runs pods, Secrets and Services of the same names from both TPs on the same nodes.
func namesakesStayApart(u *harness.User, engine harness.Engine) {
	tps := []string{"tp-1", "tp-2"}
	for _, tp := range tps {
		// Arktos's kubelet cannot tell namesakes apart for exec and logs.
		u.Apply(tp, strings.ReplaceAll(webAndClientOf(tp), "name: client", "name: client-"+tp))
	}
	// An API server answers plain HTTP with 400.
	const script = `timeout 5 wget -qO- web.default.svc.cluster.local/secret/name; echo
		cat /var/run/secrets/kubernetes.io/serviceaccount/namespace; echo
		echo $KUBERNETES_SERVICE_HOST
		timeout 5 wget -qO- kubernetes:443 2>&1 | grep -o 400
		nslookup -type=a kubernetes.default.svc.cluster.local | grep -c "Address: $KUBERNETES_SERVICE_HOST$"`
	for _, tp := range tps {
		kubectl := []string{"kubectl", "--partition", tp, "--"}
		api := u.Kubectl(tp, "get", "service", "kubernetes", "-o", "jsonpath={.spec.clusterIP}")
		awaitOutput(u, tp+"\ndefault\n"+api+"\n400\n1\n", func() harness.Result {
			return u.Run(append(kubectl, inPod("client-"+tp, script)...)...)
		})
		if !engine.IsArktos() {
			u.Expect(u.Run(append(kubectl, "logs", "web-0")...), 0, "serving "+tp)
		}
	}
	for _, tp := range tps {
		u.Kubectl(tp, "delete", "statefulset/web", "pod/client-"+tp, "pvc/data-web-0", "service/web", "service/pods",
			"--wait=false")
	}
	// The tenants' two volumes stay.
	awaitOutput(u, "2\n", func() harness.Result {
		return u.Wait(u.Program("sh", "-c", `find "$0"/clusters/*/hosts/*/data/volumes -name 'pvc-*' | wc -l`, u.Home))
	})
}

func expectClear(u *harness.User) {
	u.T.Helper()
	verdict := harness.Decode[struct{ Verdict string }](u, u.Run("diagnose", "-o", "json")).Verdict
	if verdict != "clear" {
		u.T.Errorf("the verdict is %s: %s", verdict, u.Run("diagnose"))
	}
}

// containerFaultsAreNamed is the part of the fault matrix that needs real containers.
func containerFaultsAreNamed(u *harness.User) {
	busybox := func(script string) string {
		return fmt.Sprintf("image: %q, command: [busybox, sh, -c, %q]", busyboxImage, script)
	}
	const crash = "echo no database, password=" + crashPassword + "; exit 3"
	var manifest string
	var expectations []expectation
	for _, f := range []struct{ name, rules, container string }{
		{"crashing", "container-crash-loop container-exited", busybox(crash)},
		{"greedy", "container-oom-killed", busybox("exec tail /dev/zero") + ", resources: {limits: {memory: 24Mi}}"},
		{"deaf", "probe-kills-container", busybox("sleep 86400") + ", livenessProbe: {tcpSocket: {port: 9}, periodSeconds: 1}"},
		{"imageless", "image-not-on-node", "image: example.test/absent:1, imagePullPolicy: Never"},
	} {
		manifest += fmt.Sprintf("---\n{apiVersion: v1, kind: Pod, metadata: {name: %s, labels: {broken: on-purpose}},\n"+
			"  spec: {terminationGracePeriodSeconds: 1, containers: [{name: main, %s}]}}\n", f.name, f.container)
		expectations = append(expectations, expectation{f.name, f.name, f.rules, nil})
	}
	u.Apply("tp-1", manifest)
	awaitNamed(u, expectations...)
	expectContainerEvidence(u)
	u.Kubectl("tp-1", "delete", "pods", "-l", "broken")
	awaitNoError(u)
}

// shrinkNamesVolumes puts a volume on a node that is to go, with no pod left to speak for it.
func shrinkNamesVolumes(u *harness.User, engine harness.Engine) {
	const manifest = `---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: precious},
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}}
---
{apiVersion: v1, kind: Pod, metadata: {name: writer}, spec: {
  restartPolicy: Never, nodeSelector: {kubernetes.io/hostname: rp-1-node-2},
  volumes: [{name: data, persistentVolumeClaim: {claimName: precious}}],
  containers: [{name: main, image: %q, command: [busybox, "true"], volumeMounts: [{name: data, mountPath: /data}]}]}}
`
	file := u.WriteFile("writer.yaml", fmt.Sprintf(manifest, busyboxImage))
	u.Expect(asTenant(u, engine, "acme", "apply", "-f", file), 0)
	awaitOutput(u, "Succeeded", func() harness.Result {
		return asTenant(u, engine, "acme", "get", "pod", "writer", "-o", "jsonpath={.status.phase}")
	})
	u.Expect(u.Run("up", "--nodes", "1"), 2, "the data of 1 volume", "precious")
}
