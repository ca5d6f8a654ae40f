package mockmetrics

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/kubename"
	"github.com/fleetview-dev/fleetview/internal/shootmetrics"
)

// What an invented pod requests. Its limits are twice that.
const (
	podCores          = 0.1
	podMemoryBytes    = 256 << 20
	podBytesPerSecond = 200_000
)

// A row may ask for any number of nodes. The totals count them all.
const maxNodesListedPerPool = 1000

// Usage invents what the nodes and pods of Inventory use at a moment.
func Usage(pools []fleet.Pool, namespaces []kubename.Namespace, at time.Time) shootmetrics.Usage {
	inventory := Inventory(pools, namespaces)
	nodes := inventory.Nodes.Total
	pods := inventory.Pods.Total
	perPod := func(amount float64) shootmetrics.PerNamespace {
		values := shootmetrics.PerNamespace{}
		for name, count := range inventory.Pods.ByNamespace {
			values[name] = float64(count) * amount
		}
		return values
	}
	one := podsUse(1, at)
	usage := shootmetrics.Usage{
		Used: nodesUse(nodes, pods, at), Capacity: capacity(nodes), Pods: inventory.Pods,
		Namespaces: shootmetrics.NamespaceUsage{
			Cores: perPod(*one.Cores), MemoryBytes: perPod(*one.MemoryBytes),
			ReceiveBytesPerSecond: perPod(*one.ReceiveBytesPerSecond), TransmitBytesPerSecond: perPod(*one.TransmitBytesPerSecond),
			CoresRequested: perPod(podCores), CoresLimit: perPod(2 * podCores),
			MemoryBytesRequested: perPod(podMemoryBytes), MemoryBytesLimit: perPod(2 * podMemoryBytes),
		},
	}
	for worker, count := range inventory.Pools {
		for i := range min(count.Total, maxNodesListedPerPool) {
			usage.Nodes = append(usage.Nodes, shootmetrics.NodeUsage{Name: fmt.Sprintf("%s-%d", worker, i+1), Capacity: capacity(1)})
		}
	}
	slices.SortFunc(usage.Nodes, func(a, b shootmetrics.NodeUsage) int { return strings.Compare(a.Name, b.Name) })
	for i := range usage.Nodes {
		usage.Nodes[i].Used = nodesUse(1, (pods+int32(i))/int32(len(usage.Nodes)), at) // these shares add up to pods
	}
	return usage
}

// History invents a whole cluster's past. At any moment it agrees with Usage.
func History(pools []fleet.Pool, namespaces []kubename.Namespace, r shootmetrics.Range) []shootmetrics.Moment {
	inventory := Inventory(pools, namespaces)
	var history []shootmetrics.Moment
	for at := range r.Past() {
		moment := podsUse(inventory.Pods.Total, at)
		moment.Resources = nodesUse(inventory.Nodes.Total, inventory.Pods.Total, at)
		history = append(history, moment)
	}
	return history
}

// NamespaceHistory is History for those of the cluster's namespaces that have one of the names on the cluster.
func NamespaceHistory(namespaces []kubename.Namespace, names []string, r shootmetrics.Range) []shootmetrics.Moment {
	var pods int32
	for name, count := range Inventory(nil, namespaces).Pods.ByNamespace {
		if slices.Contains(names, name) {
			pods += count
		}
	}
	var history []shootmetrics.Moment
	for at := range r.Past() {
		history = append(history, podsUse(pods, at))
	}
	return history
}

// busy follows the day, from 0.2 at 02:00 UTC to 0.6 at 14:00.
func busy(at time.Time) float64 {
	const (
		day  = 24 * 3600
		peak = 14 * 3600
	)
	return 0.4 + 0.2*math.Cos(2*math.Pi*float64((at.Unix()-peak)%day)/day)
}

// filled is the share of memory in use, which varies less than the load does.
func filled(at time.Time) float64 { return 0.45 + busy(at)/4 }

func capacity(nodes int32) shootmetrics.Resources {
	n := float64(nodes)
	return shootmetrics.Resources{Cores: new(n * nodeCPUMillis / 1000), MemoryBytes: new(n * (nodeMemoryMiB << 20)), Pods: new(n * nodePodSlots)}
}

func nodesUse(nodes, pods int32, at time.Time) shootmetrics.Resources {
	all := capacity(nodes)
	return shootmetrics.Resources{Cores: new(*all.Cores * busy(at)), MemoryBytes: new(*all.MemoryBytes * filled(at)), Pods: new(float64(pods))}
}

func podsUse(pods int32, at time.Time) shootmetrics.Moment {
	n := float64(pods)
	return shootmetrics.Moment{
		At: at, PodSource: fleet.PodsFromMock,
		Resources:              shootmetrics.Resources{Cores: new(n * podCores * busy(at)), MemoryBytes: new(n * podMemoryBytes * filled(at)), Pods: &n},
		ReceiveBytesPerSecond:  new(n * podBytesPerSecond * busy(at)),
		TransmitBytesPerSecond: new(n * podBytesPerSecond * busy(at) / 2),
	}
}
