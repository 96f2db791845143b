// Package process describes a program that a host keeps running. The plan
// writes such descriptions and the agent follows them; neither imports the other.
package process

// SystemPath is the PATH of every process.
const SystemPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

// Process is one program to keep running. Hosts store it as JSON.
type Process struct {
	// Name is unique on its host, and names the log.
	Name      string `json:"name"`
	Component string `json:"component"`
	Binary    string `json:"binary"`
	Command
	Sandbox  *Sandbox `json:"sandbox,omitempty"`
	Revision Revision `json:"revision"`
	// Crowd, if set, is how many control planes share the machine. A change of it restarts nothing.
	Crowd int `json:"crowd,omitempty"`
	// Stopped keeps the process down, across reboots too.
	Stopped bool `json:"stopped,omitempty"`
	// Held does the same for one step of a command. The next command lifts it,
	// should that one have been interrupted.
	Held bool `json:"held,omitempty"`
}

// KeptDown reports whether the process must not run now.
func (p Process) KeptDown() bool { return p.Stopped || p.Held }

// Threads is how many of a machine's cores the process may use at once: twice its control plane's share.
// With more, the Go runtimes of a crowded machine spend their time waking and parking idle threads.
func (p Process) Threads(cores int) int {
	crowd := max(p.Crowd, 1)
	return min(cores, (2*cores+crowd-1)/crowd)
}

// Command is how to start a program: the part of a Process that is known
// before any binary or credential exists.
type Command struct {
	Args []string `json:"args"`
	Env  []string `json:"env,omitempty"`
	// Needs must all pass before each start.
	Needs []Probe `json:"needs,omitempty"`
	// Ready passes once the process serves. Without it, running is enough.
	Ready *Probe `json:"ready,omitempty"`
	// Limits are raised before each start, and so after a reboot too.
	Limits []Limit `json:"limits,omitempty"`
	// Cgroup is the folder of one to start in, by which its offspring can be found.
	Cgroup string `json:"cgroup,omitempty"`
	// Enter is a command that moves to other namespaces, and then becomes the program that follows it.
	Enter []string `json:"enter,omitempty"`
}

// Probe passes when an http or https URL answers 200, a unix URL accepts a
// connection, or a file URL names something that exists.
type Probe struct {
	// What names the thing probed, for people.
	What string `json:"what"`
	URL  string `json:"url"`
	CA   string `json:"ca,omitempty"`
	Cert string `json:"cert,omitempty"`
	Key  string `json:"key,omitempty"`
	// Network is the path of the network namespace in which to connect, if not the agent's.
	Network string `json:"network,omitempty"`
}

// Limit is a kernel setting, as sysctl names it, with the least value that a process needs.
type Limit struct {
	Name  string `json:"name"`
	Least uint64 `json:"least"`
}

// Sandbox gives a process its own network, /run, /tmp, /var/log and /var/lib.
type Sandbox struct {
	// Relays are the only IPv4 HOST:PORT addresses that the process can reach.
	Relays []string `json:"relays"`
	// Hostname resolves to Address inside, where that address is local.
	Hostname string `json:"hostname"`
	Address  string `json:"address"`
}
