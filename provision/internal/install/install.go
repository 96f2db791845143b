// Package install finds a plan's binaries, checks that the machines can take
// them, and puts them and all files in place. It starts nothing.
package install

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"time"

	"arktosctl/internal/machine"
	"arktosctl/internal/pki"
	"arktosctl/internal/process"
	"arktosctl/provision/cluster"
	"arktosctl/provision/layout"
	"arktosctl/provision/plan"
	"arktosctl/provision/spec"
)

// Processes says what each host should run, by its name.
type Processes = map[string][]process.Process

// Install mints the plan's credentials, and puts every binary and file on every host.
func Install(ctx context.Context, c *cluster.Cluster, p *plan.Plan, bins Binaries) (Processes, error) {
	authority, err := c.PKI().Open(c.Name, time.Now())
	if err != nil {
		return nil, err
	}
	files, want, err := render(authority, p)
	if err != nil {
		return nil, err
	}
	setups, programs := map[string][]machine.Setup{}, map[string][]machine.Binary{}
	for i, h := range p.Hosts {
		setup := machine.Setup{Host: h.Name, Agent: bins[spec.Self], Files: files[h.Name]}
		for _, planned := range h.Processes {
			for _, tool := range planned.Tools {
				setup.Tools = append(setup.Tools, bins[tool])
			}
		}
		setups[h.Machine] = append(setups[h.Machine], setup)
		for _, program := range programsOn(p, i) {
			programs[h.Machine] = append(programs[h.Machine], bins[program])
		}
		for j, wanted := range want[h.Name] {
			want[h.Name][j] = WithBinary(wanted, bins[ProgramOf(wanted)], c.Layout().MachineOf(h.Host))
		}
	}
	return want, Upload(ctx, c, programs, setups)
}

// Rehearse gives the processes that Install would, but with no binary chosen. It stores nothing.
func Rehearse(c *cluster.Cluster, p *plan.Plan) (Processes, error) {
	authority, err := c.PKI().Rehearse(c.Name, time.Now())
	if err != nil {
		return nil, err
	}
	_, want, err := render(authority, p)
	return want, err
}

// render gives each host's files and processes. The processes have no binary yet, only its name.
func render(authority *pki.Authority, p *plan.Plan) (map[string][]machine.File, Processes, error) {
	contents, err := mint(authority, p)
	if err != nil {
		return nil, nil, err
	}
	files, want := map[string][]machine.File{}, Processes{}
	for _, h := range p.Hosts {
		sums := map[string][sha256.Size]byte{}
		for _, f := range h.Files {
			content, err := contents.of(f)
			if err != nil {
				return nil, nil, err
			}
			files[h.Name] = append(files[h.Name], machine.File{Path: f.Path, Content: content, Readers: readers(h, f)})
			sums[f.Path] = sha256.Sum256(content)
		}
		crowd := crowdAround(p, h)
		for _, planned := range h.Processes {
			for _, one := range planned.Copies(h.Host) {
				one.Crowd = crowd
				one.Revision = process.NewRevision(configHash(one, planned.Reads, sums), "")
				want[h.Name] = append(want[h.Name], one)
			}
		}
	}
	return files, want, nil
}

// crowdAround counts the control planes on the machine of a master or a simulator. Arktos's processes are
// left out: the Go of their time cannot preempt a loop, so one thread could stall a whole server.
func crowdAround(p *plan.Plan, h plan.HostPlan) (crowd int) {
	if p.Engine == spec.EngineArktos || !h.IsMaster() && h.Role != layout.RoleNodes {
		return 0
	}
	for _, other := range p.Hosts {
		if other.IsMaster() && other.Machine == h.Machine {
			crowd++
		}
	}
	return crowd
}

func readers(h plan.HostPlan, f plan.File) []string {
	var components []string
	for _, planned := range h.Processes {
		if slices.Contains(planned.Reads, f.Path) {
			components = append(components, string(planned.Component))
		}
	}
	return components
}

// programsOn lists the programs of the plan's ith host. The first host keeps kubectl too.
func programsOn(p *plan.Plan, i int) []spec.Component {
	programs := []spec.Component{spec.Self}
	if i == 0 {
		programs = append(programs, spec.Kubectl)
	}
	for _, planned := range p.Hosts[i].Processes {
		programs = append(programs, planned.Program)
		programs = append(programs, planned.Tools...)
	}
	return programs
}

// configHash changes with anything but the binary that a process takes in at its start.
func configHash(p process.Process, reads []string, sums map[string][sha256.Size]byte) string {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q", p.Args, p.Env)
	if p.Sandbox != nil {
		fmt.Fprint(hash, *p.Sandbox)
	}
	for _, path := range reads {
		sum := sums[path]
		hash.Write(sum[:])
	}
	return fmt.Sprintf("%.8x", hash.Sum(nil))
}

// ProgramOf names the program that a process runs.
func ProgramOf(p process.Process) spec.Component { return spec.Component(path.Base(p.Binary)) }

// WithBinary gives the process on another build of its program.
func WithBinary(p process.Process, b machine.Binary, m layout.Machine) process.Process {
	p.Binary = b.Path(m.Root)
	p.Revision = process.NewRevision(p.Revision.Config(), b.ID())
	return p
}
