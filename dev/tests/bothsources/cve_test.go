package bothsources

import (
	"testing"

	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/stretchr/testify/assert"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	fleetv1 "github.com/fleetview-dev/fleetview/proto/fleet/v1"
)

func TestASearchByVersionFindsAllThatAClusterRunsOrWouldStart(t *testing.T) {
	withBothSources(t, func(t *testing.T, s *site) {
		for name, version := range map[string]string{"a": "1.34.5", "b": "1.33.6", "c": "1.33.4", "d": "1.32.3", "e": "1.33.10"} {
			s.change(name, func(shoot *landscape.Shoot) { shoot.Version = version })
		}
		s.change("a", func(shoot *landscape.Shoot) { shoot.Hibernated = true })
		s.edit("a", func(shoot *gardener.Shoot) {
			shoot.Spec.Provider.Workers[0].Kubernetes = &gardener.WorkerKubernetes{Version: new("1.33.3")}
		})
		s.change("b", func(shoot *landscape.Shoot) { shoot.Nodes[0].Kubelet = "1.32.9" })
		s.once()

		s.finds(map[string]string{
			"version:<1.33.5":        "abcd",
			"version:1.33.0..1.33.4": "ac",
			"1.33.0..1.33.4":         "ac",
			"version:1.32..1.33":     "abcde",
			"version:1.33.x":         "abce",
			"version:=1.33.3":        "",
			"-version:1.34":          "abcde",
			"-version:>=1.33":        "bd",
			"kubelet:1.33.0..1.33.4": "c",

			"version:1.32.0..1.32.8 OR version:1.33.0..1.33.3 OR version:1.34.0..1.34.1": "ad",
			"org:zeta version:1.33 OR org:acme version:1.34":                             "ae",
		})
		assert.Contains(t, s.page("/clusters?query=version:1.33.3"), "a pool on 1.33.3")
	})
}

func TestASearchByTheNodesSoftwareComparesNumberByNumber(t *testing.T) {
	withBothSources(t, func(t *testing.T, s *site) {
		for name, node := range map[string]landscape.Node{
			"a": {System: "Ubuntu 24.04.1 LTS", Kernel: "5.15.0-1057-aws", Runtime: "containerd://1.7.9"},
			"b": {System: "Flatcar Container Linux by Kinvolk 3815.2.5 (Oklo)", Kernel: "6.1.96-flatcar", Runtime: "containerd://1.7.27"},
			"c": {System: "SUSE Linux Enterprise Server 15 SP5", Kernel: "6.12.4-cloud-amd64", Runtime: "cri-o://1.30.2"},
		} {
			s.change(name, func(shoot *landscape.Shoot) {
				shoot.Nodes[0].System = node.System
				shoot.Nodes[0].Kernel = node.Kernel
				shoot.Nodes[0].Runtime = node.Runtime
			})
		}
		s.change("d", func(shoot *landscape.Shoot) { shoot.Hibernated = true })
		s.edit("d", func(shoot *gardener.Shoot) {
			shoot.Spec.Provider.Workers[0].Machine.Image = &gardener.ShootMachineImage{Name: "ubuntu", Version: new("24.4")}
		})
		s.once()

		// The other nodes have the kernel 6.12.40 and containerd 2.1.4.
		s.finds(map[string]string{
			"image:ubuntu:24.04": "ad", `image:"Ubuntu 24.04.1 LTS"`: "a", "image:flatcar:<3815.10": "b", "image:suse:15.5": "c",
			"kernel:<6.12.40": "abc", "kernel:6.12.4": "c", "kernel:6.1": "b", "kernel:6.12.0..6.12.39": "c", "kernel:6.12.4-cloud-amd64": "c",
			"kernel:<5.15.0-1060": "a", "kernel:<5.15.0-1057": "", "kernel:unknown": "d", "-kernel:6.12": "abd",
			"runtime:containerd:<1.7.27": "a", "runtime:containerd://1.7.27": "b", "runtime:<2": "abc", "runtime:cri-o": "c",
			"kernel:<5.15.0-1060.66": "a", "kernel:5*": "a", "runtime:containerd:1.*": "ab",
		})
		_, unsearched := s.list(&fleetv1.ListClustersRequest{Query: new("kernel:<6 OR runtime:<2")})
		assert.EqualValues(t, 1, unsearched, "nothing says what the sleeping cluster would start")

		assert.NotContains(t, s.page("/clusters?query=kernel:6.12.0..6.12.3"), "Did you mean")

		facts := s.cluster("a").GetCluster().GetSnapshot().GetNodeFacts()
		assert.Equal(t, "5.15.0-1057-aws", facts.GetKernelVersions()[0].GetValue())
		assert.Equal(t, "containerd://1.7.9", facts.GetContainerRuntimes()[0].GetValue())
		assert.Contains(t, s.page("/clusters/"+s.id("a")), "5.15.0-1057-aws")
		assert.Contains(t, s.page("/clusters.csv"), "containerd://1.7.9")
	})
}
