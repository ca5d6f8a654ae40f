//go:build e2e

package stack

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// refusedByPolicy is false for an error in evaluating the policy, which would refuse everything.
func refusedByPolicy(err error) bool {
	return apierrors.IsForbidden(err) && strings.Contains(err.Error(), "garden-access may only")
}

func TestGardenAccessCannotGrantMore(t *testing.T) {
	t.Parallel()
	g := startGuardedGarden(t)
	const fresh, existing = "default", "kube-public"
	narrow := getRule("secrets", "web.monitoring", "web.ca-cluster")
	require.NoError(t, g.access.Client.Create(t.Context(), role(existing, narrow, getRule("configmaps", "web.ca-cluster"))))
	require.NoError(t, g.access.Client.Create(t.Context(), binding(existing, account("fleetview-collector"))))

	widened := func(change func(*rbacv1.PolicyRule)) rbacv1.PolicyRule {
		rule := *narrow.DeepCopy()
		change(&rule)
		return rule
	}
	for name, rule := range map[string]rbacv1.PolicyRule{
		"no names":                 getRule("secrets"),
		"another secret":           getRule("secrets", "web.monitoring", "cloud-credentials"),
		"the ending in the middle": getRule("secrets", "web.monitoring.ssh-keypair"),
		"another config map":       getRule("configmaps", "web.monitoring"),
		"every resource":           getRule("*", "web.ca-cluster"),
		"a second resource":        widened(func(r *rbacv1.PolicyRule) { r.Resources = append(r.Resources, "pods") }),
		"a second verb":            widened(func(r *rbacv1.PolicyRule) { r.Verbs = append(r.Verbs, "update") }),
		"every verb":               widened(func(r *rbacv1.PolicyRule) { r.Verbs = []string{"*"} }),
		"every group":              widened(func(r *rbacv1.PolicyRule) { r.APIGroups = []string{"*"} }),
	} {
		t.Run("a Role with "+name, func(t *testing.T) {
			err := g.access.Client.Create(t.Context(), role(fresh, narrow, rule))
			assert.True(t, refusedByPolicy(err), "create: %v", err)
			err = g.access.Client.Update(t.Context(), role(existing, narrow, rule))
			assert.True(t, refusedByPolicy(err), "update: %v", err)
		})
	}

	for name, subject := range map[string]rbacv1.Subject{
		"itself":                        account("fleetview-garden-access"),
		"another namespace":             {Kind: "ServiceAccount", Namespace: "default", Name: "fleetview-collector"},
		"a group":                       {Kind: "Group", APIGroup: rbacv1.GroupName, Name: "system:authenticated"},
		"a user with an account's name": {Kind: "User", APIGroup: rbacv1.GroupName, Namespace: "fleetview", Name: "fleetview-collector"},
	} {
		t.Run("a binding to "+name, func(t *testing.T) {
			err := g.access.Client.Update(t.Context(), binding(existing, account("fleetview-collector"), subject))
			assert.True(t, refusedByPolicy(err), err)
		})
	}

	t.Run("a binding of a ClusterRole", func(t *testing.T) {
		wide := binding(fresh, account("fleetview-collector"))
		wide.RoleRef.Kind, wide.RoleRef.Name = "ClusterRole", "cluster-admin"
		assert.True(t, apierrors.IsForbidden(g.access.Client.Create(t.Context(), wide)))
		wide.RoleRef.Name = "fleetview-garden-access" // RBAC allows this one, since it holds those rights
		err := g.access.Client.Create(t.Context(), wide)
		assert.True(t, refusedByPolicy(err), err)
	})

	t.Run("anything else", func(t *testing.T) {
		for _, err := range []error{
			g.access.Client.Create(t.Context(), &rbacv1.ClusterRole{ObjectMeta: named("", grantName)}),
			g.access.Client.Delete(t.Context(), &rbacv1.Role{ObjectMeta: named(existing, "system:controller:bootstrap-signer")}),
			g.access.Client.Get(t.Context(), client.ObjectKey{Namespace: existing, Name: "web.monitoring"}, &corev1.Secret{}),
		} {
			assert.True(t, apierrors.IsForbidden(err), err)
		}
	})

	t.Run("the policy holds nobody else", func(t *testing.T) {
		assert.NoError(t, g.Client.Create(t.Context(), role(fresh, getRule("secrets"))))
	})
}
