//go:build e2e

package stack

import (
	"os"
	"regexp"
	"strings"
	"testing"

	corev1 "github.com/gardener/gardener/pkg/apis/core/v1"
	corev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	operatorv1alpha1 "github.com/gardener/gardener/pkg/apis/operator/v1alpha1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetview-dev/fleetview/dev/realstack"
)

// shipped returns the objects of a file in deploy/, after replacing pairs of texts.
func shipped(t *testing.T, file string, pairs ...string) []client.Object {
	t.Helper()
	manifest, err := os.ReadFile("../../../deploy/" + file)
	require.NoError(t, err)
	objects, err := realstack.Decode([]byte(strings.NewReplacer(pairs...).Replace(string(manifest))))
	require.NoError(t, err)
	return objects
}

func TestBothRegistrationsAreAcceptedAndSayTheSame(t *testing.T) {
	t.Parallel()
	api := startAPIServer(t)
	require.NoError(t, api.InstallCRDs(t.Context(), "github.com/gardener/gardener", "example/operator/10-crd-operator.gardener.cloud_extensions.yaml"))
	for _, file := range []string{"extension-registration.yaml", "extension-operator.yaml"} {
		require.NoError(t, api.Apply(t.Context(), shipped(t, file)...))
		require.NoError(t, api.Apply(t.Context(), shipped(t, file, "# autoEnable", "autoEnable")...))
		assert.ErrorContains(t, api.Apply(t.Context(), shipped(t, file, "lifecycle:", "lifecycles:")...), "lifecycles", "a slip would show")
	}

	garden, runtime := shipped(t, "extension-registration.yaml"), shipped(t, "extension-operator.yaml")
	registration := byName[corev1beta1.ControllerRegistration](t, garden, "ControllerRegistration")["tenant-metrics"]
	deployment := byName[corev1.ControllerDeployment](t, garden, "ControllerDeployment")["tenant-metrics"]
	extension := byName[operatorv1alpha1.Extension](t, runtime, "Extension")["tenant-metrics"]
	require.Len(t, registration.Spec.Resources, 1)
	assert.Equal(t, corev1beta1.AfterWorker, *registration.Spec.Resources[0].Lifecycle.Reconcile)
	assert.Empty(t, registration.Spec.Resources[0].AutoEnable)
	assert.Equal(t, registration.Spec.Resources, extension.Spec.Resources)
	assert.Equal(t, registration.Annotations, extension.Annotations)
	assert.Equal(t, deployment.Helm.OCIRepository, extension.Spec.Deployment.ExtensionDeployment.Helm.OCIRepository)
	for _, chart := range []string{"fleetview", "fleetview-garden", "gardener-extension"} {
		described, err := os.ReadFile("../../../deploy/charts/" + chart + "/Chart.yaml")
		require.NoError(t, err)
		for _, version := range regexp.MustCompile(`(?m)^(?:v|appV)ersion: (.+)$`).FindAllSubmatch(described, -1) {
			assert.True(t, strings.HasSuffix(*deployment.Helm.OCIRepository.Ref, ":"+string(version[1])), "a release has one version: %s", chart)
		}
	}
	assert.Equal(t, deployment.Helm.Values, extension.Spec.Deployment.ExtensionDeployment.Values)
}
