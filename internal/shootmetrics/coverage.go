package shootmetrics

import "fmt"

// Coverage says how many of a cluster's nodes add to a sum.
type Coverage struct{ Covered, Nodes int32 }

// Partial reports whether the sum lacks a node, and so is a lower bound.
func (c Coverage) Partial() bool { return c.Covered < c.Nodes }

// Doubt is something about a pod that makes some sums lower bounds.
type Doubt int

// The doubts, and their number.
const (
	// Young means that a container has been scraped only once. It has no rate yet, which CPU and network lack.
	Young Doubt = iota
	// Sandboxed means that a pod runs, and no series has its CPU or memory. Under gVisor those are in its own cgroup, which earlier extensions drop.
	Sandboxed
	// InitOrder means that its requests or limits depend on the kind or the order of its init containers, which kube-state-metrics does not export.
	InitOrder
	// PodResources means that it may have requests or limits of its own, which that does not export either.
	PodResources
	Doubts
)

// Gaps says where some sums fall short. The zero value means nowhere.
type Gaps struct {
	Cores, MemoryBytes, Pods, Network Coverage
	// Doubted has each Doubt that holds for one of the pods.
	Doubted [Doubts]bool
	// OtherInterfaces means that traffic on an interface beside eth0 would not be seen.
	OtherInterfaces bool
	// HostTraffic means that pods on the host's network could not be left out, so the network may be too high.
	HostTraffic bool
	// OldExtension means that the extension keeps no series on init containers, overhead
	// and the host's network. Requests and limits are lower bounds, and HostTraffic is set.
	OldExtension bool
}

// coverageGroup tells how many nodes a sum should cover.
func (s scope) coverageGroup(z size) group {
	return groupOf(5*z.nodes(),
		part{"kubelets", countOf(kubeletLabels, fresh(s.selector("up", JobKubelet)))},
		part{"kubelets_reporting", "count(" + s.kubeletPods() + ")"},
	)
}

// recentTargetsGroup does that while kube-state-metrics is away. In a gap, VictoriaMetrics takes a target for ended after one interval.
func (s scope) recentTargetsGroup(z size) group {
	up := s.selector("up", JobKubelet+"|"+JobNodeExporter)
	return groupOf(6*z.nodes(), part{"recent_targets", fmt.Sprintf("(%s or %s) and group(last_over_time(%[3]s[70s])) and group(last_over_time(%[3]s[1m] offset 1m))",
		countOf(kubeletLabels, recent(s.selector("up", JobKubelet))), countOf("node", recent(s.selector("up", JobNodeExporter))), up)})
}

// listsNodes asks for the job too, since in a gap VictoriaMetrics ends each of its series at another time.
func (a *answer) listsNodes() bool { return a.has("nodes") && a.jobState(JobKubeState) == JobUp }

// knowsNodes is false if the number of nodes must come from Prometheus's targets, and it is down or has
// just come back. Only some of them then have a recent sample, and a sum over those would pass for the whole.
func (a *answer) knowsNodes() bool { return a.listsNodes() || a.has("recent_targets") }

// coverage compares a number of nodes with the most that any job knows of.
// Prometheus discovers the kubelets itself, so they count while kube-state-metrics is down.
// The sum's own targets count too, or a node that the others do not know yet would stand in for one that is down.
func (a *answer) coverage(covered int32, ownTargets ...string) Coverage {
	nodes := covered
	atLeast := func(names ...string) {
		for _, name := range names {
			count, _ := a.count(name, maxNodes)
			nodes = max(nodes, count)
		}
	}
	atLeast(ownTargets...)
	atLeast("nodes", "kubelets")
	if covered > 0 && !a.listsNodes() {
		atLeast("recent_targets")
	}
	return Coverage{Covered: covered, Nodes: nodes}
}

// coverageOf is coverage for a part that counts nodes.
func (a *answer) coverageOf(name string, ownTargets ...string) Coverage {
	covered, _ := a.count(name, maxNodes)
	return a.coverage(covered, ownTargets...)
}

func (a *answer) kubeletCoverage() Coverage { return a.coverageOf("kubelets_reporting") }

// withoutNodes reports whether the cluster is known to have none. Only then does an absent series mean zero.
func (a *answer) withoutNodes(jobs Jobs) bool {
	return jobs.KubeState == JobUp && a.kubeletCoverage().Nodes == 0
}
