package shrink

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/client-go/rest"

	"arktosctl/internal/kube"
	"arktosctl/internal/ui"
	"arktosctl/provision/layout"
	"arktosctl/provision/plan"
)

// Check refuses to remove a partition that is in use. Otherwise it gives a phrase
// for each lot of objects that would be destroyed and that nothing makes again.
func (s Shrink) Check(ctx context.Context) (losses []string, err error) {
	gone := s.goneNodes()
	pods, tenants := map[string][]pod{}, map[string][]string{}
	for _, tp := range s.Before.Layout().TPs {
		if s.After.HasPartition(tp.Name) && len(gone) == 0 {
			continue
		}
		err := ask(s.Before, tp.Name, func(client rest.Interface) (err error) {
			pods[tp.Name], tenants[tp.Name], err = listUse(ctx, client, s.Before.Traits())
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	if err := s.refusal(pods, tenants); err != nil {
		return nil, err
	}
	volumes, err := s.lostVolumes(ctx)
	if err != nil {
		return nil, err
	}
	losses = append(s.lostPods(pods), volumes...)
	for _, p := range s.Before.Layout().Partitions() {
		if s.After.HasPartition(p.Name) || !s.Before.State.HasServed(p.Name) {
			continue
		}
		objects, err := s.usersObjects(ctx, p)
		if err != nil {
			return nil, err
		}
		if len(objects) > 0 {
			losses = append(losses, fmt.Sprintf("%s in %s (%s)", ui.Count(len(objects), "object"), p.Name, nameMany(objects)))
		}
	}
	return losses, nil
}

// nameMany names more than most lists do, since the user decides by it.
func nameMany(names []string) string {
	return ui.UpTo(30, names)
}

func listUse(ctx context.Context, tp rest.Interface, traits plan.Traits) (pods []pod, tenants []string, err error) {
	pods, podsErr := kube.List[pod](ctx, tp, traits.PodsPath())
	all, tenantsErr := kube.List[kube.Object](ctx, tp, traits.TenantsPath())
	for _, tenant := range all {
		if !traits.Tenancy.BuiltIn(tenant.Metadata.Name) {
			tenants = append(tenants, tenant.Metadata.Name)
		}
	}
	return pods, tenants, errors.Join(podsErr, tenantsErr)
}

// refusal objects to removing a TP with tenants or pods, or an RP with pods. Both maps are by TP.
func (s Shrink) refusal(pods map[string][]pod, tenants map[string][]string) error {
	var refusals []error
	gone := s.goneNodes()
	onRP := map[string][]string{}
	for _, tp := range s.Before.Layout().TPs {
		var held []string
		for _, p := range pods[tp.Name] {
			if p.movable() {
				held = append(held, p.Metadata.FullName())
				rp := gone[p.Spec.NodeName]
				onRP[rp] = append(onRP[rp], p.Metadata.FullName()+" of "+tp.Name)
			}
		}
		if s.After.HasPartition(tp.Name) {
			continue
		}
		if names := tenants[tp.Name]; len(names) > 0 {
			refusals = append(refusals, fmt.Errorf("cannot remove %s, which holds %s: %s; "+
				"delete them first with 'arktosctl tenant delete NAME'", tp.Name, ui.Count(len(names), "tenant"), ui.Some(names)))
		} else if len(held) > 0 {
			refusals = append(refusals, fmt.Errorf("cannot remove %s, which holds %s: %s; delete their workloads first",
				tp.Name, ui.Count(len(held), "pod"), ui.Some(held)))
		}
	}
	for _, rp := range s.Before.Layout().RPs {
		if running := onRP[rp.Name]; len(running) > 0 && !s.After.HasPartition(rp.Name) {
			refusals = append(refusals, fmt.Errorf("cannot remove %s, which runs %s: %s; "+
				"cordon its nodes (-l %s=%s) and delete those pods first",
				rp.Name, ui.Count(len(running), "pod"), ui.Some(running), layout.PartitionLabel, rp.Name))
		}
	}
	return errors.Join(refusals...)
}

// lostPods speaks of the pods of kept TPs that would go with their nodes, for good.
func (s Shrink) lostPods(pods map[string][]pod) []string {
	var names []string
	gone := s.goneNodes()
	for _, tp := range s.After.TPs {
		for _, p := range pods[tp.Name] {
			if gone[p.Spec.NodeName] != "" && p.irreplaceable() {
				names = append(names, p.Metadata.FullName()+" of "+tp.Name)
			}
		}
	}
	if len(names) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%s that no controller would make again (%s)", ui.Count(len(names), "pod"),
		nameMany(names))}
}
