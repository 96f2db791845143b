package plan

import (
	rbacv1 "k8s.io/api/rbac/v1"

	"arktosctl/internal/nodeconfig"
	"arktosctl/internal/rbac"
	"arktosctl/internal/settings"
	"arktosctl/provision/layout"
	"arktosctl/provision/spec"
)

const nodeDisksGroup = "system:arktosctl:node-disks"

// nodeDisk provisions the volumes of the default StorageClass on a real node.
func nodeDisk() Component {
	return Component{
		Name: "node-disk", Roles: realNode(), Own: true,
		objects: nodeDiskRights,
		build:   buildNodeDisk,
	}
}

func buildNodeDisk(b *processBuilder, h *hostBuilder) {
	as := b.identity("system:arktosctl:"+h.Name+"-disk", nodeDisksGroup)
	b.after(nodeSetupName)
	b.flag("config", readsJSON(b, "node-disk.json", nodeconfig.Disk{
		Node: h.Name, Folder: h.dir.Path(nodeconfig.VolumeData),
		Arktos: h.spec.Engine() == spec.EngineArktos, TPs: b.kubeconfigPaths(as, h.layout.TPs...),
	}))
	b.flag("v", h.spec.LogLevel)
}

func nodeDiskRights(p *planner, partition layout.Partition) []Object {
	if !partition.IsTP() {
		return nil
	}
	claimVerbs := []string{"list", "watch"}
	if p.spec.Engine() == spec.EngineArktos {
		claimVerbs = append(claimVerbs, "patch")
	}
	return grant("arktosctl:node-disk", group(nodeDisksGroup), []rbacv1.PolicyRule{
		rbac.Rule("", []string{"persistentvolumeclaims"}, claimVerbs...),
		rbac.Rule("", []string{"persistentvolumes"}, "list", "watch", "create", "delete"),
		rbac.Rule(settings.StorageGroup, []string{"storageclasses"}, "get", "list", "create"),
	})
}
