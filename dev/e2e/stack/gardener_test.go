//go:build e2e

package stack

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	corev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/fleetview-dev/fleetview/dev/browser"
	"github.com/fleetview-dev/fleetview/dev/localtest"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/realstack"
	"github.com/fleetview-dev/fleetview/internal/database"
)

func TestUpShowsAMemberTheirShoot(t *testing.T) {
	t.Parallel()
	api, shop := startAPIServer(t), newShop(t)
	require.NoError(t, api.Populate(t.Context(), shop.workload))
	census, err := api.Census(t.Context())
	require.NoError(t, err)
	monitoring := startMonitoring(t, api, realstack.MonitoringOptions{Pods: realstack.Unrestricted})
	for namespace, name := range map[string]string{gardenNamespace: "shop", "garden-stranger": "theirs"} {
		require.NoError(t, api.CreateProject(t.Context(), namespace, ""))
		require.NoError(t, api.CreateShoot(t.Context(), realstack.Shoot{Namespace: namespace, Name: name, Workers: slices.Collect(maps.Keys(census.Pools))}, monitoring))
	}
	member, err := api.Member(t.Context(), gardenNamespace)
	require.NoError(t, err)
	eventually(t, "the membership", func(ctx context.Context) error {
		return member.Client.Get(ctx, client.ObjectKeyFromObject(realstack.ProjectOf(gardenNamespace)), &corev1beta1.Project{})
	})
	for _, list := range []client.ObjectList{&corev1beta1.ShootList{}, &corev1beta1.ProjectList{}} {
		require.True(t, apierrors.IsForbidden(member.Client.List(t.Context(), list)), "a member may not list %T", list)
	}

	local := localtest.Start(t, localtest.Env(t, process.Env{"KUBECONFIG": member.Kubeconfig, "INVENTORY_TIMEOUT": "2m"}))
	assert.NotContains(t, local.Output(), "Trouble")
	tab := browser.Open(t)
	tab.Visit(local.Link)
	tab.Click(`nav a[href="/platform/clusters"]`)
	assert.Equal(t, []string{"shop"}, browser.Eval[[]string](tab, "[...document.querySelectorAll('#clusters tbody th b')].map(a => a.textContent)"))
	tab.Click("#clusters tbody th > a")
	assert.Regexp(t, "^Running", tab.Text(".badge"))

	column := func(table string) map[string]int {
		const rows = "[...document.querySelectorAll('#%s :is(tbody, tfoot) tr')]"
		const cells = "r => [r.querySelector('th').firstChild.textContent, +r.querySelector('.number').textContent]"
		return browser.Eval[map[string]int](tab, fmt.Sprintf("Object.fromEntries("+rows+".map("+cells+"))", table))
	}
	pods := map[string]int{
		realstack.ProjectOf(gardenNamespace).Name: census.Pods, "In no namespace above": 0, "Total": census.Pods,
		"tnt-webshop--finished": 0, // its pods name it, and none of them counts
	}
	maps.Copy(pods, census.Namespaces)
	assert.Equal(t, pods, column("namespaces"))
	nodes := map[string]int{"Nodes in no pool": 1, "Total": census.Nodes.Total}
	for name, pool := range census.Pools {
		nodes[name] = pool.Total
	}
	assert.Equal(t, nodes, column("pools"))

	db := pgtest.Gardener(t)
	doctor := process.Exec(t, "collector", process.Env{
		"FLEET_SOURCE": "gardener", "DATABASE_URL": db.URL(database.LoginCollector), "KUBECONFIG": member.Kubeconfig, "GARDEN_NAMESPACES": gardenNamespace,
	}, "doctor")
	assert.Zero(t, doctor.ExitCode, doctor.Stdout+doctor.Stderr)
}

func TestTheSelectorDecidesForTheCollectorAndForGardenAccess(t *testing.T) {
	t.Parallel()
	const ours, later, unnamed = "garden-ours", "garden-later", "garden-unnamed"
	for name, namespaces := range map[string]string{"the whole garden": "null", "some namespaces": "{" + ours + "," + later + "}"} {
		t.Run(name, func(t *testing.T) {
			g, db := startGuardedGarden(t, "namespaces="+namespaces), pgtest.Gardener(t)
			label := func(namespace, stage string) {
				g.patch(t, realstack.ProjectOf(namespace), fmt.Sprintf(`{"metadata":{"labels":{"stage":%q}}}`, stage))
			}
			for _, namespace := range []string{ours, later, unnamed} {
				require.NoError(t, g.CreateProject(t.Context(), namespace, ""))
				require.NoError(t, g.CreateShoot(t.Context(), realstack.Shoot{Namespace: namespace, Name: "web"}, nil))
			}
			if label(ours, "live"); namespaces != "null" {
				label(unnamed, "live")
			}
			values := []string{"source=gardener", "garden.projectSelector=stage=live", "garden.namespaces=" + namespaces}
			process.Serve(t, "garden-access", chartSettings(t, "garden-access", g.access, values...))
			env := chartSettings(t, "collector", g.collector, values...)
			env["DATABASE_URL"], env["CATALOG_INTERVAL"] = db.URL(database.LoginCollector), "1s"
			process.Serve(t, "collector", env, "run")

			expectOnly := func(want string) {
				for _, namespace := range []string{ours, later, unnamed} {
					g.waitForAccess(t, secret(namespace, "web.monitoring"), namespace == want)
				}
				shoot := &corev1beta1.Shoot{ObjectMeta: named(want, "web")}
				require.NoError(t, g.Client.Get(t.Context(), client.ObjectKeyFromObject(shoot), shoot))
				eventually(t, "the catalog to have only "+want, func(ctx context.Context) error {
					return db.Admin.QueryRow(ctx, "SELECT FROM fleetview.clusters WHERE live HAVING array_agg(id) = ARRAY[$1::uuid]", string(shoot.UID)).Scan()
				})
			}
			expectOnly(ours)
			label(later, "live")
			label(ours, "retired")
			expectOnly(later)

			doctor := process.Exec(t, "collector", env, "doctor")
			assert.Zero(t, doctor.ExitCode, doctor.Stdout+doctor.Stderr)
		})
	}
}

func TestAProjectIsFoundByItsRightsAloneAndARefusalChangesNothing(t *testing.T) {
	t.Parallel()
	const ours, theirs = "garden-ours", "garden-theirs"
	api, db := startAPIServer(t), pgtest.Gardener(t)
	for _, namespace := range []string{ours, theirs} {
		require.NoError(t, api.CreateProject(t.Context(), namespace, ""))
		require.NoError(t, api.CreateShoot(t.Context(), realstack.Shoot{Namespace: namespace, Name: "web"}, nil))
	}
	project := realstack.ProjectOf(ours).Name
	require.NotEqual(t, ours, "garden-"+project, "the namespace's name must not give the Project away")
	reader, err := api.ServiceAccount(t.Context(), ours, "reader")
	require.NoError(t, err)
	gardens, subjects := []string{corev1beta1.GroupName}, []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: ours, Name: "reader"}}
	for _, object := range []client.Object{
		&rbacv1.ClusterRole{ObjectMeta: named("", "reader"), Rules: []rbacv1.PolicyRule{
			{APIGroups: gardens, Resources: []string{"projects"}, ResourceNames: []string{project}, Verbs: []string{"get"}},
		}},
		&rbacv1.Role{ObjectMeta: named(ours, "reader"), Rules: []rbacv1.PolicyRule{
			{APIGroups: gardens, Resources: []string{"shoots"}, Verbs: []string{"list", "watch"}},
		}},
		&rbacv1.ClusterRoleBinding{ObjectMeta: named("", "reader"), Subjects: subjects, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: "reader"}},
		&rbacv1.RoleBinding{ObjectMeta: named(ours, "reader"), Subjects: subjects, RoleRef: rbacv1.RoleRef{Kind: "Role", Name: "reader"}},
	} {
		require.NoError(t, api.Client.Create(t.Context(), object))
	}
	eventually(t, "the rights", func(ctx context.Context) error {
		return reader.Client.List(ctx, &corev1beta1.ShootList{}, client.InNamespace(ours))
	})

	once := func(namespaces string) process.Result {
		return process.Exec(t, "collector", process.Env{
			"FLEET_SOURCE": "gardener", "DATABASE_URL": db.URL(database.LoginCollector), "PROMETHEUS_URL": "mock",
			"KUBECONFIG": reader.Kubeconfig, "GARDEN_NAMESPACES": namespaces,
		}, "once")
	}
	found, refused := once(ours), once(ours+","+theirs)
	require.Zero(t, found.ExitCode, found.Stdout+found.Stderr)
	assert.NotZero(t, refused.ExitCode)
	assert.Contains(t, refused.Stdout+refused.Stderr, theirs+" (if that project is gone or no longer yours, take it out of GARDEN_NAMESPACES)")
	var organizations []string
	require.NoError(t, db.Admin.QueryRow(t.Context(), "SELECT array_agg(organization_name) FROM fleetview.cluster_states WHERE live").Scan(&organizations))
	assert.Equal(t, []string{project}, organizations)
}
