package bothsources

import (
	"testing"

	"connectrpc.com/connect"
	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	fleetv1 "github.com/fleetview-dev/fleetview/proto/fleet/v1"
)

func TestASearchByImageMissesNoClusterThatStillHasIt(t *testing.T) {
	withBothSources(t, func(t *testing.T, s *site) {
		// The pool's image, and then the system of each node. b is halfway through its update, and c has not begun.
		for name, versions := range map[string][3]string{
			"a": {"1877.2.0", "1877.2", "1877.2"}, "b": {"1877.2.0", "1877.2", "1592.9"}, "c": {"1877.2.0", "1592.9", "1592.9"},
			"d": {"1592.9.0", "1877.2", "1877.2"}, "e": {"1877.20.0", "1877.20", "1877.20"},
		} {
			s.change(name, func(shoot *landscape.Shoot) {
				shoot.Nodes[0].System, shoot.Nodes[1].System = "Garden Linux "+versions[1], "Garden Linux "+versions[2]
			})
			s.edit(name, func(shoot *gardener.Shoot) { landscape.UseProfile(shoot, "timeless", versions[0]) })
		}
		s.once()

		s.finds(map[string]string{
			"image:gardenlinux:1592": "bcd", "image:gardenlinux:1592.9.0": "bcd", `image:"Garden Linux 1592.9"`: "bcd", "image:1592": "bcd",
			"image:gardenlinux:1877.2.0": "abcd", "image:garden-linux": "abcde", `image:"%"`: "", `-image:"%"`: "abcde",
			"image:gardenlinux -image:gardenlinux:1877.2.0": "bcde", "-image:gardenlinux": "",
			"image:gardenlinux:<1877.2.0": "bcd", "image:gardenlinux:>1877.2": "e", "image:gardenlinux:1877.2": "abcd", "image:gardenlinux:187": "",
			"image:gardenlinux:1592.10..1877.3": "abcd", "-image:gardenlinux:>=1877.2.0": "bcd", "image:flatcar:<9999": "",
			"image:gardenlinux-1877.2": "abcd", "image:gardenlinux1877.2": "abcd", "image:gardenlinux:1877.2*": "abcde", "image:gardenlinux:59*": "",
		})
		for typed, want := range map[string]string{
			"image:gardenlinx": "image:gardenlinux", "image:gardenlinx:<1877": "image:gardenlinux:<1877",
			"org:acme Garden Linux 1592.9": `org:acme image:"Garden Linux 1592.9"`,
		} {
			response, err := s.api.ListClusters(t.Context(), connect.NewRequest(&fleetv1.ListClustersRequest{Query: &typed}))
			require.NoError(t, err)
			assert.Equal(t, want, response.Msg.GetSuggestedQuery())
		}
	})
}

func TestBuildDatesAndPreReleasesAreComparedAsTheirMakersMeanThem(t *testing.T) {
	s := newSite(t, "gardener")
	// The pool's image, and then the nodes' service pack and runtime. c has not begun its update.
	for name, versions := range map[string][3]string{
		"a": {"15.5.20240529", "5", "2.0.0"}, "b": {"15.5.20240101", "5", "2.0.0-rc.3"}, "c": {"15.5.20240529", "4", "2.0.1-rc.1"},
		"d": {"15.6.20240101", "6", "1.7.27"}, "e": {"15.5.20250101", "5", "2.1.0"},
	} {
		s.change(name, func(shoot *landscape.Shoot) {
			for i := range shoot.Nodes {
				shoot.Nodes[i].System = "SUSE Linux Enterprise Server 15 SP" + versions[1]
				shoot.Nodes[i].Runtime = "containerd://" + versions[2]
			}
		})
		s.edit(name, func(shoot *gardener.Shoot) {
			shoot.Spec.Provider.Workers[0].Machine.Image = &gardener.ShootMachineImage{Name: "suse-chost", Version: &versions[0]}
		})
	}
	s.once()

	s.finds(map[string]string{
		"image:suse:<15.5.20240529": "bc", "-image:suse:>=15.5.20240529": "bc", "image:suse:15.5.20240101..15.5.20240528": "b", "image:suse:<15.6": "abce",
		"runtime:containerd:<2.0.0": "bd", "runtime:containerd:<2": "bd", "-runtime:containerd:>=2.0.0": "bd", "runtime:containerd:2.0.0..2.0.1": "abc",
	})
}
