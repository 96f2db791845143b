package plan

import (
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const rbacAPI = "/apis/rbac.authorization.k8s.io/v1/"

func rbacType(kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: kind}
}

func user(name string) rbacv1.Subject {
	return rbacv1.Subject{APIGroup: rbacv1.GroupName, Kind: rbacv1.UserKind, Name: name}
}

func group(name string) rbacv1.Subject {
	return rbacv1.Subject{APIGroup: rbacv1.GroupName, Kind: rbacv1.GroupKind, Name: name}
}

// bind gives subject a ClusterRole that exists already.
func bind(name string, subject rbacv1.Subject, role string) Object {
	return Object{Collection: rbacAPI + "clusterrolebindings", Name: name, Body: &rbacv1.ClusterRoleBinding{
		TypeMeta: rbacType("ClusterRoleBinding"), ObjectMeta: metav1.ObjectMeta{Name: name},
		Subjects: []rbacv1.Subject{subject},
		RoleRef:  rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: role},
	}}
}

// grant gives subject a ClusterRole of its own.
func grant(name string, subject rbacv1.Subject, rules []rbacv1.PolicyRule) []Object {
	role := Object{Collection: rbacAPI + "clusterroles", Name: name, Body: &rbacv1.ClusterRole{
		TypeMeta: rbacType("ClusterRole"), ObjectMeta: metav1.ObjectMeta{Name: name}, Rules: rules,
	}}
	return []Object{role, bind(name, subject, name)}
}
