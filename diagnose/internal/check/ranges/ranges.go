// Package ranges finds service and pod ranges that partitions share.
package ranges

import (
	"net/netip"
	"slices"
	"strings"

	"arktosctl/diagnose/internal/evidence"
	"arktosctl/diagnose/internal/finding"
	"arktosctl/diagnose/internal/origin"
	"arktosctl/diagnose/internal/phrase"
	"arktosctl/diagnose/internal/rules"
)

// Check compares the ranges in flags, and the addresses in objects.
type Check struct {
	store                *evidence.Store
	clusterIPs, podCIDRs evidence.Table[evidence.Claim, address]
}

// address is a Service's ClusterIP or a Node's podCIDR.
type address struct {
	evidence.Quote
	value, uid string
}

// addressRange is a partition's range for services or pods.
type addressRange struct {
	netip.Prefix
	evidence.Quote
}

// New returns the check.
func New(store *evidence.Store) *Check {
	c := &Check{store: store}
	// Partitions that share a range share many addresses, and their flags show it too.
	c.clusterIPs.Background, c.podCIDRs.Background = true, true
	return c
}

// Interest implements engine.Check.
func (c *Check) Interest() evidence.Interest {
	return evidence.Interest{Object: c.seeObject, Row: c.seeRow}
}

func (c *Check) seeObject(d evidence.Document) {
	switch d.Kind {
	case "Node":
		field := d.Get("spec", "podCIDR")
		c.note(&c.podCIDRs, address{d.Quote(field), field.Text(), d.UID()})
	case "Service":
		field := d.Get("spec", "clusterIP")
		c.note(&c.clusterIPs, address{d.Quote(field), field.Text(), d.UID()})
	}
}

func (c *Check) seeRow(r evidence.Row) {
	if r.Kind == "Service" {
		c.note(&c.clusterIPs, address{Quote: r.Quote, value: r.ClusterIP})
	}
}

func (c *Check) note(t *evidence.Table[evidence.Claim, address], a address) {
	if a.value != "" && a.value != "None" {
		*t.At(c.store, evidence.Claim{From: a.From.Writer, Value: a.value}) = a
	}
}

// Conclude implements engine.Check.
func (c *Check) Conclude(out *finding.List) {
	services := c.ranges(evidence.FlagServices, func(s evidence.Setting) bool { return s.From.Role == origin.TP })
	service := overlap{Finding: out.New("service-cidr-overlap", rules.Confirmed)}
	service.compareRanges(services, nil)
	service.compareAddresses("ClusterIP", origin.TP, &c.clusterIPs)
	service.report(out)

	pod := overlap{Finding: out.New("pod-cidr-overlap", rules.Confirmed)}
	pod.compareRanges(c.ranges(evidence.FlagPods, allocatesPodRanges), services)
	pod.compareAddresses("podCIDR", origin.RP, &c.podCIDRs)
	pod.report(out)

	if len(c.store.Settings(evidence.FlagServices))+c.clusterIPs.Len() < 2 {
		out.Skip("service-cidr-overlap", "each TP's Services, or the start of its API server's log")
	}
}

func allocatesPodRanges(s evidence.Setting) bool {
	allocate, _ := s.Sibling(evidence.FlagAllocate)
	return s.From.Role == origin.RP && s.Component() != "kube-proxy" && allocate.Value != "false"
}

// ranges reads a flag, which lists two ranges in a dual-stack cluster.
func (c *Check) ranges(flag string, keep func(evidence.Setting) bool) []addressRange {
	var ranges []addressRange
	for _, s := range c.store.Settings(flag) {
		for text := range strings.SplitSeq(s.Value, ",") {
			prefix, err := netip.ParsePrefix(text)
			if err == nil && keep(s) {
				ranges = append(ranges, addressRange{prefix, s.Quote})
			}
		}
	}
	return ranges
}

type overlap struct {
	*finding.Finding
	partitions, what phrase.Names
}

// compareRanges compares the ranges with each other, and with some others.
func (o *overlap) compareRanges(ranges, others []addressRange) {
	all := slices.Concat(ranges, others)
	for i, a := range ranges {
		for _, b := range all[i+1:] {
			if a.From.Partition != b.From.Partition && a.Overlaps(b.Prefix) && o.Count < evidence.MaxEntries {
				o.add(a.Quote, b.Quote)
				o.what.Add(a.Prefix.String(), b.Prefix.String())
			}
		}
	}
}

// compareAddresses finds the values that objects of several partitions have.
func (o *overlap) compareAddresses(field string, role origin.Role, all *evidence.Table[evidence.Claim, address]) {
	first := map[string]*address{}
	for _, a := range all.SortedBy(func(a *address) evidence.Quote { return a.Quote }) {
		other := first[a.value]
		switch {
		case a.From.Role != role:
		case other == nil:
			first[a.value] = a
		case other.From.Partition != a.From.Partition && (a.uid == "" || a.uid != other.uid):
			o.add(other.Quote, a.Quote)
			o.what.Add(field + " " + a.value)
		}
	}
}

func (o *overlap) add(a, b evidence.Quote) {
	o.Prove(1, a, b)
	o.partitions.Add(a.From.Partition, b.From.Partition)
}

func (o *overlap) report(out *finding.List) {
	o.Values["partitions"], o.Values["overlap"] = o.partitions.String(), o.what.String()
	out.Add(o.Finding)
}
