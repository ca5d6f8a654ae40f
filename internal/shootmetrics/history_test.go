package shootmetrics_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/fleetview-dev/fleetview/common/promresolver"
	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/internal/shootmetrics"
)

func lastHour() shootmetrics.Range {
	now := time.Now().Truncate(time.Second)
	return shootmetrics.Range{Start: now.Add(-time.Hour), End: now, Step: 20 * time.Minute}
}

func TestHistoryCoversTheClusterOrJustTheNames(t *testing.T) {
	t.Parallel()
	const idle = "0 0 0 0 0"
	for _, central := range []bool{false, true} {
		shoot := usageShoot()
		l, target := usageTarget(t, shoot, central)
		check := func(want string, names ...string) {
			t.Helper()
			over := lastHour()
			history, err := shootmetrics.ReadHistory(t.Context(), target, over)
			if names != nil {
				history, err = shootmetrics.ReadNamespaceHistory(t.Context(), target, names, over)
			}
			require.NoError(t, err)
			require.Len(t, history, 4)
			for i, moment := range history {
				assert.WithinDuration(t, over.Start.Add(time.Duration(i)*over.Step), moment.At, 0)
				assert.Equal(t, want, resources(moment.Resources)+" "+amounts(moment.ReceiveBytesPerSecond, moment.TransmitBytesPerSecond), names)
			}
		}
		check("2 8 4 60000 30000")
		check("0.25 0.25 3 40000 20000", "shop", "unused")
		// Names are text: none of these may match "shop", or break the query.
		check(idle, ".*", "sho.", "x|shop", `"} or vector(1) #`, `\`, "a\nb", "$1", "(", "Größe")

		l.Update(shoot, func(s *landscape.Shoot) { s.TenantMetrics, s.TenantCadvisor = landscape.Absent, landscape.Absent })
		check("2 8 3 60000 30000")
		check("- - - - -", "shop")
		l.Update(shoot, func(s *landscape.Shoot) { s.Unrestricted = true })
		check("- - 3 - -", "shop")
		check("- - 0 - -", "unused")

		history, err := shootmetrics.ReadNamespaceHistory(t.Context(), target, nil, lastHour())
		require.NoError(t, err)
		assert.Empty(t, history)
	}
}

func TestHistoryOfAWorkerlessShootIsZeroSinceItsCreation(t *testing.T) {
	t.Parallel()
	shoot := &landscape.Shoot{ClusterID: uuid.NewString(), Workerless: true, Created: time.Now().Add(-30 * time.Minute)}
	_, target := usageTarget(t, shoot, false)
	history, err := shootmetrics.ReadHistory(t.Context(), target, lastHour())
	require.NoError(t, err)
	require.Len(t, history, 2)
	assert.Equal(t, "0 0 0", resources(history[0].Resources))
	assert.Zero(t, shoot.Queries())
}

func TestUsageAndHistoryRefuseBadAnswers(t *testing.T) {
	t.Parallel()
	shoot := usageShoot()
	l, target := usageTarget(t, shoot, false)
	for _, fault := range []landscape.Fault{landscape.NaN, landscape.Warnings, landscape.IsPartial, landscape.HTML} {
		l.Update(shoot, func(s *landscape.Shoot) { s.Fault = fault })
		_, err := shootmetrics.ReadUsage(t.Context(), target)
		assert.Equal(t, promresolver.KindBadResponse, promresolver.KindOf(err), "usage, fault %d", fault)
		_, err = shootmetrics.ReadHistory(t.Context(), target, lastHour())
		assert.Equal(t, promresolver.KindBadResponse, promresolver.KindOf(err), "history, fault %d", fault)
		_, err = shootmetrics.ReadNamespaceHistory(t.Context(), target, []string{"shop"}, lastHour())
		assert.Equal(t, promresolver.KindBadResponse, promresolver.KindOf(err), "a namespace's history, fault %d", fault)
	}
}

func TestUsageAndHistoryCountPodsAsTheInventoryDoes(t *testing.T) {
	t.Parallel()
	shoot := usageShoot()
	l, target := usageTarget(t, shoot, false)
	pod := rapid.Custom(func(t *rapid.T) landscape.Pod {
		pod := landscape.NewPod(rapid.SampledFrom([]string{"kube-system", "shop", "blog"}).Draw(t, "namespace"), "", "a")
		pod.Phase = rapid.SampledFrom([]corev1.PodPhase{corev1.PodRunning, corev1.PodPending, corev1.PodFailed, corev1.PodUnknown}).Draw(t, "phase")
		return pod
	})
	job := rapid.SampledFrom([]landscape.Job{landscape.Up, landscape.Absent, landscape.Down, landscape.HalfDown, landscape.Unsynced})
	random := rapid.Custom(func(t *rapid.T) landscape.Shoot {
		return landscape.Shoot{
			Pods: rapid.SliceOfN(pod, 0, 8).Draw(t, "pods"), TenantMetrics: job.Draw(t, "job"),
			Unrestricted: rapid.Bool().Draw(t, "unrestricted"), TwoReplicas: rapid.Bool().Draw(t, "replicas"),
		}
	})

	for seed := range 60 {
		drawn := random.Example(seed)
		for i := range drawn.Pods {
			drawn.Pods[i].Name = fmt.Sprint("pod-", i)
		}
		l.Update(shoot, func(s *landscape.Shoot) {
			s.Pods, s.TenantMetrics, s.Unrestricted, s.TwoReplicas = drawn.Pods, drawn.TenantMetrics, drawn.Unrestricted, drawn.TwoReplicas
		})
		inventory, err := shootmetrics.ReadInventory(t.Context(), target)
		require.NoError(t, err)
		usage, err := shootmetrics.ReadUsage(t.Context(), target)
		require.NoError(t, err)
		require.Equal(t, inventory.Pods, usage.Pods, "seed %d", seed)

		whole, err := shootmetrics.ReadHistory(t.Context(), target, lastHour())
		require.NoError(t, err)
		require.Equal(t, inventory.Pods.Source, whole[0].PodSource, "seed %d", seed)
		require.Equal(t, usage.Used.Pods, whole[0].Pods, "seed %d", seed)

		shop, err := shootmetrics.ReadNamespaceHistory(t.Context(), target, []string{"shop"}, lastHour())
		require.NoError(t, err)
		var want *float64
		if inventory.Pods.ByNamespace != nil {
			want = new(float64(inventory.Pods.ByNamespace["shop"]))
		}
		require.Equal(t, want, shop[0].Pods, "seed %d", seed)
	}
}
