//go:build e2e

package stack

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/realstack"
)

const grantName = "fleetview-monitoring-reader"

// guardedGarden has our garden chart installed. Its identities hold only what that ships.
type guardedGarden struct {
	*realstack.APIServer
	collector, access realstack.Identity
}

func startGuardedGarden(t *testing.T, values ...string) *guardedGarden {
	t.Helper()
	return guard(t, startAPIServer(t), values...)
}

// guard installs our garden chart.
func guard(t *testing.T, api *realstack.APIServer, values ...string) *guardedGarden {
	t.Helper()
	g := &guardedGarden{APIServer: api}
	_, err := g.InstallChart(t.Context(), "fleetview-garden", "fleetview", values...)
	require.NoError(t, err)
	g.collector, err = g.ServiceAccount(t.Context(), "fleetview", "fleetview-collector")
	require.NoError(t, err)
	g.access, err = g.ServiceAccount(t.Context(), "fleetview", "fleetview-garden-access")
	require.NoError(t, err)

	eventually(t, "the admission policy to take effect", func(ctx context.Context) error {
		err := g.access.Client.Create(ctx, &rbacv1.Role{ObjectMeta: named("default", "other")}, client.DryRunAll)
		if !refusedByPolicy(err) {
			return fmt.Errorf("another Role is not refused by it (error: %w)", err)
		}
		return nil
	})
	return g
}

// runAccess takes its subjects from the chart fleetview, which the garden's policy must therefore admit.
func (g *guardedGarden) runAccess(t *testing.T) *process.Process {
	t.Helper()
	return process.Serve(t, "garden-access", chartSettings(t, "garden-access", g.access, "organizationApi.enabled=true", "garden.namespaces={default}"))
}

// chartSettings returns those with which the chart tells a part what is ours in the garden.
func chartSettings(t *testing.T, part string, identity realstack.Identity, values ...string) process.Env {
	t.Helper()
	env := process.Env{"GARDENER_KUBECONFIG": identity.Kubeconfig}
	for _, variable := range byName[appsv1.Deployment](t, render(t, values...), "Deployment")[part].Spec.Template.Spec.Containers[0].Env {
		if strings.HasPrefix(variable.Name, "GARDEN_") || variable.Name == "FLEET_SOURCE" {
			env[variable.Name] = variable.Value
		}
	}
	return env
}

// addProject creates a labelled Project with labelled Shoots.
func (g *guardedGarden) addProject(t *testing.T, namespace string, shoots ...string) {
	t.Helper()
	require.NoError(t, g.CreateProject(t.Context(), namespace, uuid.NewString()))
	for _, shoot := range shoots {
		g.addShoot(t, namespace, shoot)
	}
}

func (g *guardedGarden) addShoot(t *testing.T, namespace, name string) {
	t.Helper()
	require.NoError(t, g.CreateShoot(t.Context(), realstack.Shoot{Namespace: namespace, Name: name, ClusterID: uuid.NewString()}, nil))
}

func (g *guardedGarden) unlabel(t *testing.T, namespace string) {
	t.Helper()
	g.patch(t, realstack.ProjectOf(namespace), `{"metadata":{"labels":null}}`)
}

func (g *guardedGarden) patch(t *testing.T, object client.Object, patch string) {
	t.Helper()
	require.NoError(t, g.Client.Patch(t.Context(), object, client.RawPatch("application/merge-patch+json", []byte(patch))))
}

// mayRead asks as the collector. Not found is an answer that only a permitted caller gets.
func (g *guardedGarden) mayRead(t *testing.T, object client.Object) bool {
	t.Helper()
	err := g.collector.Client.Get(t.Context(), client.ObjectKeyFromObject(object), object)
	if apierrors.IsForbidden(err) {
		return false
	}
	require.NoError(t, client.IgnoreNotFound(err))
	return true
}

func (g *guardedGarden) waitForAccess(t *testing.T, object client.Object, want bool) {
	t.Helper()
	eventually(t, fmt.Sprintf("access to %s to be %t", client.ObjectKeyFromObject(object), want), func(context.Context) error {
		if g.mayRead(t, object) != want {
			return errors.New("it is not")
		}
		return nil
	})
}

func named(namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name}
}

func secret(namespace, name string) *corev1.Secret {
	return &corev1.Secret{ObjectMeta: named(namespace, name)}
}

func role(namespace string, rules ...rbacv1.PolicyRule) *rbacv1.Role {
	return &rbacv1.Role{ObjectMeta: named(namespace, grantName), Rules: rules}
}

func binding(namespace string, subjects ...rbacv1.Subject) *rbacv1.RoleBinding {
	return &rbacv1.RoleBinding{
		ObjectMeta: named(namespace, grantName), Subjects: subjects, RoleRef: rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: grantName},
	}
}

func getRule(resource string, names ...string) rbacv1.PolicyRule {
	return rbacv1.PolicyRule{Verbs: []string{"get"}, APIGroups: []string{""}, Resources: []string{resource}, ResourceNames: names}
}

func account(name string) rbacv1.Subject {
	return rbacv1.Subject{Kind: "ServiceAccount", Namespace: "fleetview", Name: name}
}
