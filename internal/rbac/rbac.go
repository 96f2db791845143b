// Package rbac spells the rules of the roles that arktosctl's processes get.
package rbac

import rbacv1 "k8s.io/api/rbac/v1"

// Rule allows the verbs on resources of one API group.
func Rule(apiGroup string, resources []string, verbs ...string) rbacv1.PolicyRule {
	return rbacv1.PolicyRule{APIGroups: []string{apiGroup}, Resources: resources, Verbs: verbs}
}

// OnlyNamed limits a rule to the object of one name.
func OnlyNamed(name string, r rbacv1.PolicyRule) rbacv1.PolicyRule {
	r.ResourceNames = []string{name}
	return r
}
