package shootmetrics

import (
	"fmt"

	"github.com/fleetview-dev/fleetview/common/kubename"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

const maxPods = 1_000_000

// PodSource says where a pod count comes from. The values are those of the column pods_source.
type PodSource string

// The sources, best first.
const (
	SourceTenantMetrics = PodSource(fleet.PodsFromTenantMetrics) // our extension: exact
	SourceKubeState     = PodSource(fleet.PodsFromKubeState)     // an unrestricted stock job: exact
	SourceKubelet       = PodSource(fleet.PodsFromKubelet)       // stock Gardener: an approximate total only
	SourceMock          = PodSource(fleet.PodsFromMock)          // invented
	SourceNone          = PodSource(fleet.PodsUnknown)           // nothing is known
)

// Pods counts the pods in phase Pending, Running or Unknown.
type Pods struct {
	Source PodSource
	// Total means nothing if Source is SourceNone.
	Total int32
	// ByNamespace is keyed by the name on the cluster. It is nil if the source
	// cannot tell; otherwise a namespace that it lacks has no pods.
	ByNamespace map[string]int32
}

// In returns a namespace's pods under both of its names, and whether that is known.
// The caller must first rule out kubename.Ambiguous namespaces.
func (p Pods) In(namespace kubename.Namespace) (int32, bool) {
	return p.ByNamespace[namespace.Readable()] + p.ByNamespace[namespace.Hashed()], p.ByNamespace != nil
}

// Jobs is the state of the jobs behind a reading.
type Jobs struct {
	KubeState, TenantMetrics JobState
	// KubeletsReport is true if some kubelet that is up reports its running pods.
	KubeletsReport bool
}

// podParts asks all three sources at once; answer.pods picks among them.
func (s scope) podParts() []part {
	// A pod has a 0/1 series per phase, and may be exported twice.
	byNamespace := func(metric, job string) string {
		return fmt.Sprintf("sum by (namespace) (max by (namespace, pod) (%s))",
			s.selector(metric, job, `phase=~"Pending|Running|Unknown"`))
	}
	parts := append(s.jobParts(JobKubeState), s.jobParts(JobTenantMetrics)...)
	return append(parts,
		part{"pods", byNamespace("tenant_kube_pod_status_phase", JobTenantMetrics)},
		part{"stock_pods", byNamespace("kube_pod_status_phase", JobKubeState)},
		part{"kubelet_pods", fmt.Sprintf("sum(max by (instance) (%s and on (instance) %s == 1))",
			s.selector("kubelet_running_pods", JobKubelet), s.selector("up", JobKubelet))},
	)
}

// pods is the one rule by which pods are counted: the first usable source wins.
func (a *answer) pods() (Pods, Jobs) {
	tenant, tenantTotal := a.countsBy("pods", "namespace", maxPods)
	stock, stockTotal := a.countsBy("stock_pods", "namespace", maxPods)
	running, kubeletsReport := a.count("kubelet_pods", maxPods)
	jobs := Jobs{KubeState: a.jobState(JobKubeState), TenantMetrics: a.jobState(JobTenantMetrics), KubeletsReport: kubeletsReport}
	if jobs.TenantMetrics == JobUp && len(tenant) == 0 && (running > 0 || stockTotal > 0) {
		jobs.TenantMetrics = JobEmpty
	}

	switch {
	case jobs.TenantMetrics == JobUp:
		return Pods{Source: SourceTenantMetrics, Total: tenantTotal, ByNamespace: tenant}, jobs
	case jobs.KubeState == JobUp && seesTenants(stock):
		return Pods{Source: SourceKubeState, Total: stockTotal, ByNamespace: stock}, jobs
	case kubeletsReport:
		return Pods{Source: SourceKubelet, Total: running}, jobs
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
