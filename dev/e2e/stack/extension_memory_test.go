//go:build e2e

package stack

import (
	"fmt"
	"testing"

	corev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/fleetview-dev/fleetview/dev/realstack"
)

// largeProfile has about 400 kB, as JSON.
func largeProfile() *corev1beta1.CloudProfile {
	profile := &corev1beta1.CloudProfile{}
	profile.SetGroupVersionKind(corev1beta1.SchemeGroupVersion.WithKind("CloudProfile"))
	for i := range 4000 {
		profile.Spec.MachineTypes = append(profile.Spec.MachineTypes, corev1beta1.MachineType{
			Name: fmt.Sprintf("standard-d%d-v5", i), CPU: resource.MustParse("16"), Memory: resource.MustParse("64Gi"), Usable: new(true), Architecture: new("amd64"),
		})
	}
	return profile
}

// Each Cluster holds a copy of its profile. The chart's limit is 512 MiB.
func TestTheControllersMemoryDoesNotGrowWithASeedsProfiles(t *testing.T) {
	const shoots = 250
	t.Parallel()
	api := startAPIServer(t)
	extension, err := api.StartExtension(t.Context(), nil)
	keepRunning(t, extension, err)

	profile := largeProfile()
	var gardenlet errgroup.Group
	gardenlet.SetLimit(20)
	for i := range shoots {
		gardenlet.Go(func() error {
			plane := realstack.NewControlPlane(fmt.Sprint("shoot--acme--", i))
			plane.Profile = profile
			if err := api.SyncControlPlane(t.Context(), plane); err != nil {
				return err
			}
			if err := api.Apply(t.Context(), realstack.StockCadvisorJob(plane.Namespace, "ca")); err != nil {
				return err
			}
			return api.Operate(t.Context(), plane.Namespace, "reconcile")
		})
	}
	require.NoError(t, gardenlet.Wait())
	peak, err := extension.PeakMiB()
	require.NoError(t, err)
	t.Logf("%.0f MiB for %d shoots", peak, shoots)
	assert.Less(t, peak, 200.0)
}
