// Package shootseries describes a shoot's recent past as nodes and pods that come and go.
// From that it derives what a Prometheus would have stored, and apart from that, what was true.
//
// All times are durations before the scene's end.
package shootseries

import (
	"cmp"
	"time"

	corev1 "k8s.io/api/core/v1"
)

const defaultLength = 30 * time.Minute

// Every node has these, and uses them.
const (
	NodeCores      = 4
	NodeCoresUsed  = 1
	NodeMemory     = 16 << 30
	NodeMemoryUsed = 4 << 30
	NodePodSlots   = 110
	scrapeInterval = time.Minute
	counterStart   = 24 * time.Hour
)

// Span lasts from Since ago until Until ago. The zero value is never.
type Span struct{ Since, Until time.Duration }

// Always covers a whole scene.
var Always = Span{Since: counterStart}

func (s Span) contains(ago time.Duration) bool { return ago < s.Since && ago >= s.Until }

func (s Span) within(other Span) Span {
	return Span{min(s.Since, other.Since), max(s.Until, other.Until)}
}

// elapsed is how much of the span has passed.
func (s Span) elapsed(ago time.Duration) float64 { return max(0, s.Since-max(ago, s.Until)).Seconds() }

// Scene is one shoot. The zero value of each fault is none.
type Scene struct {
	Nodes []Node
	Pods  []Pod
	// Length is how far it goes back, by default half an hour.
	Length time.Duration
	// Seed places each target's scrapes in the minute. With 0, all fall half a minute before the end.
	Seed uint64

	// Lacks names the jobs and the metrics that the store does not have, or the label of a hostname. Unrestricted lets the stock job see all pods.
	Lacks        []string
	Unrestricted bool
	// OldExtension keeps only the series of the first release's extension, and SecondExtension those of the second's.
	OldExtension, SecondExtension bool
	// Doubled runs two of each kube-state-metrics, node-exporter and probe.
	Doubled bool

	// Restart is when Prometheus is down. What ends meanwhile gets no staleness marker.
	Restart Span
	// Down is when a kube-state-metrics job fails its scrapes, and Frozen when it serves its cache.
	Down, Frozen map[string]Span
	// APIServerDown and ProbeFails take down one of the two API server jobs each.
	APIServerDown, ProbeFails Span
	// Unmetered is when the seed's rules for the control plane's requests lack their input. MonthEnded, if set, is when their labels changed.
	Unmetered  Span
	MonthEnded time.Duration
	// LeaderChanged, if set, adds etcd and the autoscaler. It is when another member took over.
	LeaderChanged time.Duration
	// CacheAge says how old a counter is that cAdvisor serves at a time.
	CacheAge func(ago time.Duration) time.Duration
}

// Node is a worker node.
type Node struct {
	// A node with no Pool is none of the Shoot's machines.
	Name, Pool string
	// Size is how many times the usual capacity it has, by default once. GPUs is a part of that capacity.
	Size, GPUs float64
	// MachineType is "large" by default.
	MachineType string
	Life        Span
	// Dead is when it is not ready and answers no scrape. Down is when one job's target on it does not.
	Dead Span
	Down map[string]Span
	// Blind is when its cAdvisor is up and shows no container.
	Blind Span
	// Rebooted, if set, is when its counters went back to 0.
	Rebooted time.Duration
	// Spike is when it uses twice its memory.
	Spike Span
	// NoStatus leaves its capacity out.
	NoStatus bool
	// Interfaces has the share of its traffic that each reports. By default eth0 and tunl0 each report all.
	Interfaces map[string]float64
}

func (n Node) size() float64 { return cmp.Or(n.Size, 1) }

func (s Scene) currentExtension() bool { return !s.OldExtension && !s.SecondExtension }

// Pod is Pending without a node, and Running on one until it has Finished.
type Pod struct {
	Namespace, Name, Node string
	Life                  Span
	Finished              time.Duration
	// Restarted, if set, is when its container was replaced. With SameSeries, the counter just goes back to 0.
	Restarted  time.Duration
	SameSeries bool
	// Spec gives its requests and limits, and says whether it is on the host's network.
	Spec corev1.PodSpec
	// It transmits half of what it receives.
	Cores, MemoryBytes, ReceiveBytesPerSecond float64
	// Busy is when it uses twice its Cores.
	Busy Span
	// Sandboxed has all its use in its own cgroup, as under gVisor. Multihomed has half of its traffic on net1.
	Sandboxed, Multihomed bool
}

func (p Pod) unfinished() Span { return Span{p.Life.Since, max(p.Life.Until, p.Finished)} }

func (p Pod) running() Span {
	if p.Node == "" {
		return Span{}
	}
	return p.unfinished()
}
