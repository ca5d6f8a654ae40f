package gardenconn

import (
	"cmp"
	"net/netip"
	"slices"

	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"

	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// maxNodes gives the limit that the gardenlet sets for the autoscaler, and the network that it comes from. It is 0 if neither is known.
func maxNodes(full *gardener.Shoot) (limit int64, network string) {
	wished := fleet.OrZero(full.Spec.Networking)
	actual := fleet.OrZero(full.Status.Networking)
	manager := fleet.OrZero(full.Spec.Kubernetes.KubeControllerManager)

	var byPods, byNodes int64
	for _, pods := range networksOf(wished.Pods, actual.Pods) {
		perNode := manager.NodeCIDRMaskSize
		if pods.Addr().Is6() {
			perNode = cmp.Or(manager.NodeCIDRMaskSizeIPv6, perNode)
		}
		if perNode == nil {
			return 0, ""
		}
		byPods += blocks(int(*perNode) - pods.Bits())
	}
	for _, nodes := range networksOf(wished.Nodes, actual.Nodes) {
		const reserved = 2
		byNodes += max(0, blocks(nodes.Addr().BitLen()-nodes.Bits())-reserved)
	}

	switch {
	case byNodes > 0 && (byPods == 0 || byNodes < byPods):
		return byNodes, "node"
	case byPods > 0:
		return byPods, "pod"
	}
	return 0, ""
}

// blocks is 2 to the power of bits, and stops where no cluster could get.
func blocks(bits int) int64 { return 1 << min(max(0, bits), 32) }

// networksOf leaves IPv6 out of a dual stack, since IPv4 is the tighter.
func networksOf(wished *string, actual []string) (networks []netip.Prefix) {
	for _, written := range append([]string{fleet.OrZero(wished)}, first(actual)...) {
		if network, err := netip.ParsePrefix(written); err == nil && !slices.Contains(networks, network) {
			networks = append(networks, network)
		}
	}
	is6 := func(network netip.Prefix) bool { return network.Addr().Is6() }
	if ipv4 := slices.DeleteFunc(slices.Clone(networks), is6); len(ipv4) > 0 {
		return ipv4
	}
	return networks
}
