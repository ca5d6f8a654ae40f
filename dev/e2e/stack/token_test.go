//go:build e2e

package stack

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	"github.com/gardener/gardener/pkg/controller/tokenrequestor"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/testfleet"
	"github.com/fleetview-dev/fleetview/internal/database"
)

func TestAGardenTokenRotatesUnderARunningCollector(t *testing.T) {
	t.Parallel()
	g, db := startGuardedGarden(t), pgtest.New(t)
	requested := shipped(t, "garden-token.yaml", "PART", "collector")[0]
	requested.SetNamespace("fleetview")
	require.NoError(t, g.Apply(t.Context(), requested))

	pod := byName[appsv1.Deployment](t, render(t, "collector.gardenTokenSecret="+requested.GetName()), "Deployment")["collector"].Spec.Template.Spec
	mount, volume := pod.Containers[0].VolumeMounts[1], pod.Volumes[1].Secret
	assert.Empty(t, mount.SubPath, "the kubelet never updates a subPath")
	assert.Equal(t, "/etc/fleetview/garden-token/token", path.Join(mount.MountPath, volume.Items[0].Path), "the guide's kubeconfig names this")

	// renew runs the token requestor as gardener-operator sets it up, and then does what the kubelet would.
	tokenFile := filepath.Join(t.TempDir(), "token")
	renew := func() string {
		requestor := tokenrequestor.Reconciler{
			SourceClient: g.Client, TargetClient: g.Client, Clock: clock.RealClock{}, JitterFunc: wait.Jitter,
			APIAudiences: []string{constants.GardenerAudience}, Classes: []string{resourcesv1alpha1.ResourceManagerClassGarden},
		}
		filled := secret("fleetview", volume.SecretName)
		_, err := requestor.Reconcile(t.Context(), reconcile.Request{NamespacedName: client.ObjectKeyFromObject(filled)})
		require.NoError(t, err)
		require.NoError(t, g.Client.Get(t.Context(), client.ObjectKeyFromObject(filled), filled))
		token := filled.Data[volume.Items[0].Key]
		require.NoError(t, os.WriteFile(tokenFile+".new", token, 0o600))
		require.NoError(t, os.Rename(tokenFile+".new", tokenFile))
		return string(token)
	}
	first := renew()
	kubeconfig := rewrite(t, g.collector.Kubeconfig, func(_ *clientcmdapi.Cluster, user *clientcmdapi.AuthInfo) { user.Token, user.TokenFile = "", tokenFile })
	collector := process.Serve(t, "collector", process.Env{
		"DATABASE_URL": db.URL(database.LoginCollector), "GARDENER_KUBECONFIG": kubeconfig, "RECONCILE_INTERVAL": "2s",
	}, "run")
	awaitReconcile := func() {
		since := time.Now()
		eventually(t, "a list of the garden", func(ctx context.Context) error {
			return db.Admin.QueryRow(ctx, "SELECT FROM fleetview.worker_heartbeats WHERE name = 'reconcile' AND beat > $1", since).Scan()
		})
	}
	awaitReconcile()

	// Deleting the account ends its tokens, as time would. The requestor then makes a new one.
	require.NoError(t, g.Client.Delete(t.Context(), &corev1.ServiceAccount{ObjectMeta: named("fleetview", "fleetview-collector")}))
	require.Eventually(t, func() bool { return strings.Contains(collector.Output(), "Unauthorized") }, testfleet.WaitTimeout, time.Second)
	require.NotEqual(t, first, renew())
	awaitReconcile()
}
