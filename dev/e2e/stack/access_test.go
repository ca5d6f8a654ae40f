//go:build e2e

package stack

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	corev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetview-dev/fleetview/dev/realstack"
)

func TestGardenAccessFollowsTheGarden(t *testing.T) {
	t.Parallel()
	g := startGuardedGarden(t)
	access := g.runAccess(t)

	t.Run("Shoots come and go", func(t *testing.T) {
		const ns = "garden-shoots"
		g.addProject(t, ns)
		require.NoError(t, g.CreateShoot(t.Context(), realstack.Shoot{Namespace: ns, Name: "unlabelled"}, nil))
		g.addShoot(t, ns, "web")
		g.waitForAccess(t, secret(ns, "web.monitoring"), true)
		assert.True(t, g.mayRead(t, &corev1.ConfigMap{ObjectMeta: named(ns, "web.ca-cluster")}))
		assert.False(t, g.mayRead(t, secret(ns, "unlabelled.monitoring")))
		assert.False(t, g.mayRead(t, secret(ns, "web.ssh-keypair")))

		require.NoError(t, g.Client.Delete(t.Context(), &corev1beta1.Shoot{ObjectMeta: named(ns, "web")}))
		g.waitForAccess(t, secret(ns, "web.monitoring"), false)
		assert.False(t, g.mayRead(t, secret(ns, "cloud-credentials")), "a Role for no Shoots opens nothing")
	})

	t.Run("a stranger's namespace gets nothing, and a static one needs no Project", func(t *testing.T) {
		require.NoError(t, g.CreateProject(t.Context(), "garden-stranger", ""))
		g.addShoot(t, "garden-stranger", "web")
		g.addShoot(t, "default", "web")
		g.waitForAccess(t, secret("default", "web.monitoring"), true)
		assert.False(t, g.mayRead(t, secret("garden-stranger", "web.monitoring")))
	})

	t.Run("edits are repaired", func(t *testing.T) {
		const ns = "garden-edited"
		g.addProject(t, ns, "web")
		g.waitForAccess(t, secret(ns, "web.monitoring"), true)
		want := g.grant(t, ns)
		otherRole := binding(ns)
		otherRole.Labels, otherRole.RoleRef.Name = map[string]string{"app.kubernetes.io/managed-by": "fleetview-garden-access"}, "other"

		for _, edit := range []func(){
			func() { g.patch(t, role(ns), `{"rules":[{"verbs":["get"],"apiGroups":[""],"resources":["secrets"]}]}`) },
			func() { g.patch(t, role(ns), `{"metadata":{"labels":null}}`) },
			func() { g.patch(t, binding(ns), `{"subjects":[{"kind":"User","name":"someone"}]}`) },
			func() { require.NoError(t, g.Client.Delete(t.Context(), role(ns))) },
			func() { require.NoError(t, g.Client.Delete(t.Context(), binding(ns))) },
			func() {
				require.NoError(t, access.Stop())
				require.NoError(t, errors.Join(g.Client.Delete(t.Context(), binding(ns)), g.Client.Create(t.Context(), otherRole)))
				g.runAccess(t)
			},
		} {
			edit()
			eventually(t, "the repair", func(context.Context) error {
				if got := g.grant(t, ns); got != want {
					return fmt.Errorf("got %s, want %s", got, want)
				}
				return nil
			})
		}
	})
}

func TestGardenAccessAfterARestart(t *testing.T) {
	t.Parallel()
	g := startGuardedGarden(t)
	const kept, unlabelled, deleted, taken = "garden-kept", "garden-unlabelled", "garden-deleted", "garden-taken"
	before := g.runAccess(t)
	for _, ns := range []string{kept, unlabelled, deleted, taken} {
		g.addProject(t, ns, "web")
		g.waitForAccess(t, secret(ns, "web.monitoring"), true)
	}
	require.NoError(t, before.Stop())

	g.unlabel(t, unlabelled)
	require.NoError(t, g.Client.Delete(t.Context(), realstack.ProjectOf(deleted)))
	require.NoError(t, g.Client.Delete(t.Context(), role(taken)))
	untouched := []client.Object{role(taken, getRule("secrets")), role("kube-public"), &rbacv1.Role{ObjectMeta: named(unlabelled, "their-own")}}
	for _, object := range untouched {
		require.NoError(t, g.Client.Create(t.Context(), object))
	}
	for _, object := range []client.Object{role(kept), binding(kept)} {
		require.NoError(t, g.Client.Get(t.Context(), client.ObjectKeyFromObject(object), object))
		untouched = append(untouched, object)
	}
	after := g.runAccess(t)

	for _, gone := range []client.Object{role(unlabelled), binding(unlabelled), role(deleted), binding(deleted), binding(taken)} {
		waitUntilGone(t, g.Client, gone)
	}
	eventually(t, "a warning about the taken name", func(context.Context) error {
		if !strings.Contains(after.Output(), "is not ours") {
			return errors.New(after.Output())
		}
		return nil
	})
	require.NoError(t, after.Stop())
	for _, object := range untouched {
		version := object.GetResourceVersion()
		require.NoError(t, g.Client.Get(t.Context(), client.ObjectKeyFromObject(object), object))
		assert.Equal(t, version, object.GetResourceVersion(), "%T in %s", object, object.GetNamespace())
	}
}

// grant describes a namespace's Role and RoleBinding as text that can be compared.
func (g *guardedGarden) grant(t *testing.T, namespace string) string {
	t.Helper()
	r, b := role(namespace), binding(namespace)
	for _, object := range []client.Object{r, b} {
		if err := g.Client.Get(t.Context(), client.ObjectKeyFromObject(object), object); !apierrors.IsNotFound(err) {
			require.NoError(t, err)
		}
	}
	return fmt.Sprint(r.Labels, r.Rules, b.Labels, b.RoleRef, b.Subjects)
}
