//go:build e2e

package stack

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/realstack"
	"github.com/fleetview-dev/fleetview/internal/database"
)

func TestANewOrganizationNeedsNoRestart(t *testing.T) {
	t.Parallel()
	g := startGuardedGarden(t)
	db := pgtest.New(t)
	g.runAccess(t)
	env := process.Env{
		"DATABASE_URL": db.URL(database.LoginCollector), "GARDENER_KUBECONFIG": g.collector.Kubeconfig,
		"INVENTORY_INTERVAL": "3s", "RECONCILE_INTERVAL": "3s",
	}
	process.Serve(t, "collector", env, "run")
	waitForRow := func(what, query string) {
		eventually(t, what, func(ctx context.Context) error {
			if err := db.Admin.QueryRow(ctx, query).Scan(); err != nil {
				return fmt.Errorf("%s: %w", query, err)
			}
			return nil
		})
	}
	waitForRow("the collector's first look at the garden", "SELECT FROM fleetview.worker_heartbeats WHERE name = 'reconcile'")

	shop := newShopIn(t, db)
	require.NoError(t, g.Populate(t.Context(), shop.workload))
	shop.publish(t, g.APIServer, startMonitoring(t, g.APIServer, realstack.MonitoringOptions{Pods: realstack.Unrestricted}))
	waitForRow("the snapshot", "SELECT FROM fleetview.cluster_snapshots WHERE observed IS NOT NULL")
	census, err := g.Census(t.Context())
	require.NoError(t, err)
	assert.Equal(t, shop.expected(census, "kube-state-metrics"), stored(t, db))

	doctor := process.Exec(t, "collector", env, "doctor")
	assert.Zero(t, doctor.ExitCode, "the rights that we ship are the ones that doctor expects:\n%s%s", doctor.Stdout, doctor.Stderr)

	credentials := secret(gardenNamespace, "cloud-credentials")
	require.NoError(t, g.Client.Create(t.Context(), credentials))
	assert.False(t, g.mayRead(t, credentials))
	assert.True(t, apierrors.IsForbidden(g.collector.Client.List(t.Context(), &corev1.SecretList{}, client.InNamespace(gardenNamespace))))

	g.unlabel(t, gardenNamespace)
	g.waitForAccess(t, secret(gardenNamespace, "shop.monitoring"), false)
	waitUntilGone(t, g.Client, role(gardenNamespace))
	waitUntilGone(t, g.Client, binding(gardenNamespace))
	waitForRow("the collector to let go of the shoot", "SELECT FROM fleetview.cluster_snapshots WHERE last_error_kind = 'no_shoot'")
}
