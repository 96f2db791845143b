package plan

import (
	"encoding/json"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"arktosctl/internal/pki"
	"arktosctl/internal/process"
	"arktosctl/provision/layout"
	"arktosctl/provision/spec"
)

// hostBuilder collects one host's part of the plan.
type hostBuilder struct {
	*planner
	layout.Host
	machine   layout.Machine
	partition layout.Partition // zero on the gateway
	dir       process.Folder
	files     []File
	written   map[string]bool
	processes []Process
}

func (p *planner) planHost(host layout.Host) HostPlan {
	m := p.layout.MachineOf(host)
	partition, _ := p.layout.Partition(host.Partition)
	h := &hostBuilder{
		planner: p, Host: host, machine: m, partition: partition,
		dir: process.HostFolder(m.Root, host.Name), written: map[string]bool{},
	}
	for _, c := range p.components {
		if slices.Contains(c.Roles, host.Role) {
			h.addProcess(c)
		}
	}
	return HostPlan{Host: host, Address: m.Address, Dir: string(h.dir), Files: h.files, Processes: h.processes}
}

func (h *hostBuilder) addProcess(c Component) {
	b := &processBuilder{host: h, read: map[string]bool{}}
	b.Process = Process{Component: c.Name, Program: c.program(h.spec), Tools: c.Tools}
	if b.Program == spec.Self {
		b.Args = []string{string(c.Name)}
	}
	c.build(b, h)
	if c.InNode && h.machine.Local {
		b.enterNode()
	}
	if h.IsMaster() {
		b.Env = append(b.Env, h.engine.traits().masterEnv...)
	}
	b.applyExtraArgs()
	h.processes = append(h.processes, b.Process)
}

// firstNodeAddress is the made-up address of the host's first simulated or hollow node.
func (h *hostBuilder) firstNodeAddress() netip.Addr {
	return h.layout.SimulatedAddress(h.partition, h.Nodes.First)
}

// bindAddress is where the host listens for other machines.
func (h *hostBuilder) bindAddress() netip.Addr {
	if h.machine.Address.IsLoopback() {
		return h.machine.Address
	}
	return netip.IPv4Unspecified()
}

// serverNames are all by which the host is reached.
func (h *hostBuilder) serverNames() []string {
	names := []string{"localhost", "127.0.0.1"}
	for _, name := range []string{h.machine.Address.String(), h.machine.External} {
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// processBuilder collects a process, adding each file that it names to its host.
type processBuilder struct {
	Process
	host *hostBuilder
	read map[string]bool
}

// flag adds --name=value, with the value as fmt prints it.
func (b *processBuilder) flag(name string, value any) {
	b.Args = append(b.Args, fmt.Sprintf("--%s=%v", name, value))
}

// applyExtraArgs replaces generated flags by the user's of the same name.
func (b *processBuilder) applyExtraArgs() {
	flagName := func(arg string) string {
		name, _, _ := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		return "--" + strings.ReplaceAll(name, "_", "-") + "="
	}
	var extra []string
	for _, e := range b.host.extra {
		if e.AppliesTo(b.host.Partition, b.Component) {
			b.Args = slices.DeleteFunc(b.Args, func(arg string) bool { return strings.HasPrefix(arg, flagName(e.Arg)) })
			extra = append(extra, e.Arg)
		}
	}
	b.Args = append(b.Args, extra...)
}

// reads puts f at name in the host's folder, and returns its path.
func (b *processBuilder) reads(name string, f File) string {
	h := b.host
	f.Path = h.dir.Path(name)
	if !h.written[f.Path] {
		h.written[f.Path] = true
		h.files = append(h.files, f)
	}
	if !b.read[f.Path] {
		b.read[f.Path] = true
		b.Reads = append(b.Reads, f.Path)
	}
	return f.Path
}

func (b *processBuilder) credential(file string, kind CredentialKind, name string) string {
	return b.reads("pki/"+file, File{Credential: &Credential{Kind: kind, Name: name}})
}

func (b *processBuilder) ca() string { return b.credential("ca.crt", CredentialCA, pki.CA) }

// tokenPublicKey is what verifies a partition's service-account tokens.
func (b *processBuilder) tokenPublicKey(p layout.Partition) string {
	return b.credential(p.Name+"-tokens.pub", CredentialPublicKey, p.Name+"-tokens")
}

func (b *processBuilder) tokenSigningKey() string {
	name := b.host.Partition + "-tokens"
	return b.credential(name+".key", CredentialSigningKey, name)
}

// keyPair is the paths of a certificate and its key.
type keyPair struct{ cert, key string }

// certificate gives the process one; r.Name need only be unique on the host.
func (b *processBuilder) certificate(r pki.Request) keyPair {
	h, file := b.host, r.Name
	r.Name = h.Name + "-" + file
	if !h.written[h.dir.Path("pki", file+".crt")] {
		h.plan.Certificates = append(h.plan.Certificates, r)
	}
	return keyPair{
		cert: b.credential(file+".crt", CredentialCert, r.Name),
		key:  b.credential(file+".key", CredentialKey, r.Name),
	}
}

// identity is the certificate with which the process calls API servers. Arktos
// takes the part of the user before the first colon as its tenant.
func (b *processBuilder) identity(user string, groups ...string) keyPair {
	return b.certificate(pki.Request{Name: string(b.Component), User: user, Groups: groups, Client: true})
}

// serving is the certificate with which the process answers to names.
func (b *processBuilder) serving(names ...string) keyPair {
	component := string(b.Component)
	return b.certificate(pki.Request{Name: component + "-server", User: component, Hosts: names, Server: true})
}

// kubeconfigs is kubeconfigPaths as the value of a flag.
func (b *processBuilder) kubeconfigs(as keyPair, partitions ...layout.Partition) string {
	return strings.Join(b.kubeconfigPaths(as, partitions...), ",")
}

// kubeconfigPaths writes one for each partition, and lists them in order.
func (b *processBuilder) kubeconfigPaths(as keyPair, partitions ...layout.Partition) []string {
	paths := make([]string, len(partitions))
	for i, p := range partitions {
		name := fmt.Sprintf("kubeconfig/%s/%s.kubeconfig", b.Component, p.Name)
		paths[i] = b.reads(name, File{Kubeconfig: &KubeconfigFile{
			Partition: p.Name, Server: "https://" + b.host.servers[p.Name], CA: b.ca(), Cert: as.cert, Key: as.key,
		}})
	}
	return paths
}

// Paths for needs. An API server grants mayListNodes only after the rights of
// the caller are in place.
const (
	isReady      = "/readyz"
	mayListNodes = "/api/v1/nodes?limit=1"
)

// needs holds the process back until each partition answers path for it.
func (b *processBuilder) needs(as keyPair, path string, partitions ...layout.Partition) {
	for _, p := range partitions {
		b.Needs = append(b.Needs, b.probe(p.Name, b.host.servers[p.Name], path, as))
		b.After = append(b.After, Ref{Host: p.Master(), Component: spec.APIServer})
	}
}

// after holds the process back until an earlier one of its host is ready.
func (b *processBuilder) after(component spec.Component) {
	i := slices.IndexFunc(b.host.processes, func(p Process) bool { return p.Component == component })
	b.Needs = append(b.Needs, *b.host.processes[i].Ready)
	b.After = append(b.After, Ref{Host: b.host.Name, Component: component})
}

// readsJSON is reads for a configuration of our own, which holds nothing that JSON could refuse.
func readsJSON[Config any](b *processBuilder, name string, config Config) string {
	text, _ := json.MarshalIndent(config, "", "  ")
	return b.reads(name, File{Text: string(text) + "\n"})
}

func (b *processBuilder) probe(what, address, path string, as keyPair) process.Probe {
	return process.Probe{What: what, URL: "https://" + address + path, CA: b.ca(), Cert: as.cert, Key: as.key}
}

// readyAt says where the process itself answers once it serves.
func (b *processBuilder) readyAt(address, path string, as keyPair) {
	b.Ready = new(b.probe(string(b.Component), address, path, as))
}

// Loopback is the address of a port that only its own machine reaches.
func Loopback(port int) string { return fmt.Sprintf("127.0.0.1:%d", port) }
