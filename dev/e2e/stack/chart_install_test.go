//go:build e2e

package stack

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetview-dev/fleetview/dev/realstack"
)

func TestChartsAreValidAndTheirPodsRestricted(t *testing.T) {
	t.Parallel()
	api := startAPIServer(t)
	restricted := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "fleetview", Labels: map[string]string{"pod-security.kubernetes.io/enforce": "restricted"}}}
	require.NoError(t, api.Apply(t.Context(), restricted, &schedulingv1.PriorityClass{ObjectMeta: named("", "gardener-system-900")}))

	require.NoError(t, api.InstallCRDs(t.Context(), "sigs.k8s.io/gateway-api", "config/crd/standard/gateway.networking.k8s.io_httproutes.yaml"))

	objects, err := api.InstallChart(t.Context(), "fleetview", restricted.Name, slices.Concat(everyValue, routeValues)...)
	require.NoError(t, err)
	require.Len(t, byName[httpRoute](t, objects, "HTTPRoute"), 2)
	extension, err := api.InstallChart(t.Context(), "gardener-extension", restricted.Name, "image.repository=registry.example.com/extension")
	require.NoError(t, err)

	pods := map[string]corev1.PodSpec{"migrate": byName[batchv1.Job](t, objects, "Job")["migrate"].Spec.Template.Spec}
	for name, deployment := range byName[appsv1.Deployment](t, slices.Concat(objects, extension), "Deployment") {
		pods[name] = deployment.Spec.Template.Spec
	}
	require.Len(t, pods, 7)
	for name, spec := range pods {
		eventually(t, "pod "+name+" to be admitted", func(ctx context.Context) error {
			return api.Client.Create(ctx, &corev1.Pod{ObjectMeta: named(restricted.Name, name), Spec: spec}, client.DryRunAll)
		})
	}
}

func TestChartMigratesBeforeItInstallsOrUpgrades(t *testing.T) {
	t.Parallel()
	api := startAPIServer(t)
	// The release has the host's name, under which the host has an organization-api of its own.
	const collector, migration = "fundament-fleetview-collector", "fundament-fleetview-migrate"
	deployed := func() string {
		var deployment appsv1.Deployment
		err := api.Client.Get(t.Context(), client.ObjectKey{Namespace: "default", Name: collector}, &deployment)
		require.NoError(t, client.IgnoreNotFound(err))
		if err != nil {
			return ""
		}
		return tagOf(deployment.Spec.Template)
	}

	previous := ""
	for _, tag := range []string{"first", "second"} {
		done := make(chan error, 1)
		go func() {
			_, err := realstack.Helm(t.Context(), "upgrade", "--install", "fundament", "deploy/charts/fleetview", "--kubeconfig", api.Kubeconfig,
				"--namespace", "default", "--set", strings.Join(everyValue, ","), "--set", "image.tag="+tag)
			done <- err
		}()
		var job batchv1.Job
		eventually(t, "the migration job", func(ctx context.Context) error {
			err := api.Client.Get(ctx, client.ObjectKey{Namespace: "default", Name: migration}, &job)
			if err == nil && tagOf(job.Spec.Template) != tag {
				return errors.New("it is still the earlier one")
			}
			return err
		})
		assert.Equal(t, previous, deployed(), "while the migration runs")

		now := metav1.Now() // no job controller runs here
		job.Status = batchv1.JobStatus{StartTime: &now, CompletionTime: &now, Succeeded: 1, Conditions: []batchv1.JobCondition{
			{Type: batchv1.JobSuccessCriteriaMet, Status: corev1.ConditionTrue}, {Type: batchv1.JobComplete, Status: corev1.ConditionTrue},
		}}
		require.NoError(t, api.Client.Status().Update(t.Context(), &job))
		require.NoError(t, <-done)
		assert.Equal(t, tag, deployed())
		previous = tag
	}
}

func tagOf(pod corev1.PodTemplateSpec) string {
	_, tag, _ := strings.Cut(pod.Spec.Containers[0].Image, ":")
	return tag
}
