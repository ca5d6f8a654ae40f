package shootmetrics

import (
	"fmt"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/kubename"
)

const maxPods = 1_000_000

// Pods counts the pods in phase Pending, Running or Unknown.
type Pods struct {
	Source fleet.PodSource
	// Total means nothing if Source is fleet.PodsUnknown.
	Total int32
	// ByNamespace is keyed by the name on the cluster. It is nil if the source
	// cannot tell; otherwise a namespace that it lacks has no pods.
	ByNamespace map[string]int32
	// Coverage is set for fleet.PodsFromKubelet, the one source that is a sum over nodes.
	Coverage Coverage
}

// In returns a namespace's pods under both of its names, and whether that is known.
// The caller must first rule out kubename.Ambiguous namespaces.
func (p Pods) In(namespace kubename.Namespace) (int32, bool) {
	return p.ByNamespace[namespace.Readable()] + p.ByNamespace[namespace.Hashed()], p.ByNamespace != nil
}

func (p Pods) total() *float64 {
	if p.Source == fleet.PodsUnknown {
		return nil
	}
	return new(float64(p.Total))
}

const unfinishedPhases = `phase=~"Pending|Running|Unknown"`

// phases selects the 0/1 series that a pod has for each phase.
func (s scope) phases(job string, matchers ...string) string {
	if job == JobTenantMetrics {
		return s.selector("tenant_kube_pod_status_phase", job, matchers...)
	}
	return s.selector("kube_pod_status_phase", job, matchers...)
}

// podsByNamespace does what fresh would, and reads a third fewer series: a pod's phases end together.
func (s scope) podsByNamespace(job string, matchers ...string) string {
	running := s.phases(job, append([]string{`phase="Running"`}, matchers...)...)
	return fmt.Sprintf("sum by(namespace)(max by(namespace,pod)(%s unless ignoring(phase)%s))",
		s.phases(job, append([]string{unfinishedPhases}, matchers...)...), outdated(running))
}

// commonParts are in every query about the present. They tell which jobs can be trusted,
// how many nodes a sum should cover, and the pods by all three sources.
func (s scope) commonParts() []part {
	return partsOf(append(s.nodeStateGroups(nil), s.podGroupsBy(nil, unchanged)...))
}

func (s scope) nodeStateGroups(z size) []group {
	return []group{s.kubeStateGroup(z), s.coverageGroup(z), s.recentTargetsGroup(z)}
}

// podGroups are for a range. They sum the namespaces into two, which is all that the pod rule
// tells apart. A series for each namespace would make a long range's answer too large.
func (s scope) podGroups(z size) []group {
	return s.podGroupsBy(z, func(perNamespace string) string {
		return fmt.Sprintf(`label_replace(sum by(group)(label_replace(label_replace(%s,"group","OTHERS","namespace",".+"),`+
			`"group","$1","namespace","(kube-system)")),"namespace","$1","group","(.*)")`, perNamespace)
	})
}

// podGroupsBy passes each job's pods through byNamespace.
func (s scope) podGroupsBy(z size, byNamespace func(string) string) []group {
	ofJob := func(job string, pods float64) group {
		return groupOf(5*pods,
			part{job + "_pods", byNamespace(s.podsByNamespace(job))},
			part{job + "_running_pods", runningByScrapes(s.phases(job, `phase="Running"`))})
	}
	return []group{
		groupOf(0, s.jobPart(JobTenantMetrics)),
		s.kubeletPodsGroup(z),
		ofJob(JobKubeState, z[stockPods]),
		ofJob(JobTenantMetrics, z[tenantPods]),
	}
}

func unchanged(series string) string { return series }

// pods is the one rule by which jobs are trusted and pods are counted: the first usable source wins.
func (a *answer) pods() (Pods, Jobs) {
	tenant, tenantTotal := a.countsBy(JobTenantMetrics+"_pods", "namespace", maxPods)
	stock, stockTotal := a.countsBy(JobKubeState+"_pods", "namespace", maxPods)
	running, kubeletsReport := a.count("kubelet_pods", maxPods)
	jobs := Jobs{KubeState: a.kubeState(), TenantMetrics: a.jobState(JobTenantMetrics), KubeletsReport: kubeletsReport}
	if jobs.KubeState == JobUp && seesTenants(stock) && a.podsDiffer(JobKubeState, stockTotal) {
		jobs.KubeState = JobFrozen
	}
	switch {
	case jobs.TenantMetrics != JobUp:
	case len(tenant) == 0 && (running > 0 || stockTotal > 0 && jobs.KubeState != JobFrozen):
		jobs.TenantMetrics = JobEmpty
	case a.podsDiffer(JobTenantMetrics, tenantTotal):
		jobs.TenantMetrics = JobFrozen
	}

	switch {
	case jobs.TenantMetrics == JobUp:
		return Pods{Source: fleet.PodsFromTenantMetrics, Total: tenantTotal, ByNamespace: tenant}, jobs
	case jobs.KubeState == JobUp && seesTenants(stock):
		return Pods{Source: fleet.PodsFromKubeState, Total: stockTotal, ByNamespace: stock}, jobs
	case kubeletsReport && a.knowsNodes():
		return Pods{Source: fleet.PodsFromKubelet, Total: running, Coverage: a.kubeletCoverage()}, jobs
	default:
		return Pods{}, jobs
	}
}

// seesTenants is false on stock Gardener, whose kube-state-metrics watches kube-system alone.
func seesTenants(byNamespace map[string]int32) bool {
	for namespace := range byNamespace {
		if namespace != "kube-system" && namespace != "" {
			return true
		}
	}
	return false
}
