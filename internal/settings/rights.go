// This file has the rights that the settings daemon needs.

package settings

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"arktosctl/internal/rbac"
)

// kindRules has a rule for each group of an engine's settings.
func kindRules(arktos bool, verbs ...string) []rbacv1.PolicyRule {
	var rules []rbacv1.PolicyRule
	for _, kind := range Kinds(arktos) {
		i := slices.IndexFunc(rules, func(r rbacv1.PolicyRule) bool { return r.APIGroups[0] == kind.Group })
		if i < 0 {
			rules = append(rules, rbac.Rule(kind.Group, []string{kind.Resource}, verbs...))
		} else {
			rules[i].Resources = append(rules[i].Resources, kind.Resource)
		}
	}
	return rules
}

// SourceRules are for TP 1, whose settings the daemon only reads.
func SourceRules(arktos bool) []rbacv1.PolicyRule {
	rules := append(kindRules(arktos, "get", "list", "watch"),
		// By its UID the daemon notices a TP 1 that has lost its data.
		rbac.OnlyNamed(metav1.NamespaceSystem, rbac.Rule("", []string{"namespaces"}, "get")),
		rbac.Rule("", []string{"events"}, "create"),
	)
	if arktos {
		return rules
	}
	return append(rules, rbac.Rule(StorageGroup, []string{"storageclasses"}, "create"))
}

// TPRules are for the other TPs.
func TPRules(arktos bool) []rbacv1.PolicyRule {
	rules := kindRules(arktos, "get", "list", "watch", "create", "update", "delete")
	if arktos {
		return rules
	}
	return append(rules,
		rbac.Rule(RBACGroup, []string{"clusterroles"}, "bind", "escalate"),
		rbac.Rule("certificates.k8s.io", []string{"signers"}, "attest"),
		rbac.OnlyNamed(OwnersWebhook, rbac.Rule(AdmissionGroup, []string{"validatingwebhookconfigurations"}, "patch")),
		// An API server asks for this of whoever writes a policy with parameters.
		// Among names "*" is no wildcard, so it opens no tenant's objects.
		rbac.OnlyNamed("*", rbac.Rule("*", []string{"*"}, "get")),
	)
}

// RPRules are for an RP, which gets only roles and their bindings.
func RPRules() []rbacv1.PolicyRule {
	return []rbacv1.PolicyRule{
		rbac.Rule(RBACGroup, []string{"clusterroles", "clusterrolebindings"},
			"get", "list", "watch", "create", "update", "delete"),
		rbac.Rule(RBACGroup, []string{"clusterroles"}, "bind", "escalate"),
	}
}

// VolumeRules let the daemon match volumes to claims, move them and provision them.
func VolumeRules() []rbacv1.PolicyRule {
	return []rbacv1.PolicyRule{
		rbac.Rule("", []string{"persistentvolumes"}, "get", "list", "watch", "create", "update", "delete"),
		rbac.Rule("", []string{"persistentvolumeclaims"}, "list", "watch"),
		rbac.Rule("", []string{"pods", "nodes"}, "list"),
	}
}
