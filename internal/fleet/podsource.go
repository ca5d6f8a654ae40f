package fleet

import "cmp"

// PodSource says where a pod count comes from.
type PodSource string

// The sources, best first.
const (
	PodsFromTenantMetrics PodSource = "tenant-metrics"
	PodsFromKubeState     PodSource = "kube-state-metrics"
	PodsFromKubelet       PodSource = "kubelet"
	PodsFromMock          PodSource = "mock"
	PodsUnknown           PodSource = ""
)

// PodSources returns those that give a count.
func PodSources() []PodSource {
	return []PodSource{PodsFromTenantMetrics, PodsFromKubeState, PodsFromKubelet, PodsFromMock}
}

// Exact reports whether the source sees every pod.
func (s PodSource) Exact() bool { return s == PodsFromTenantMetrics || s == PodsFromKubeState }

// Explain says how good the source's counts are.
func (s PodSource) Explain() Explanation {
	switch {
	case s.Exact():
		return Explanation{string(s), "Exact, also for each namespace."}
	case s == PodsFromKubelet:
		return Explanation{string(s), "Approximate: kubelets miss unscheduled pods and unreachable nodes."}
	case s == PodsFromMock:
		return Explanation{string(s), "Made up, because the collector runs in mock mode. Set PROMETHEUS_URL to per-shoot for real counts."}
	case s == PodsUnknown:
		return Explanation{"Unknown", "Not collected yet, not monitored, or Prometheus has no usable pod series."}
	}
	return Explanation{Name: string(s)}
}

// SourceReason is why the pods were not counted by our extension, which is the best source.
type SourceReason string

// The reasons, spelled as in the database.
const (
	ExtensionAbsent SourceReason = "extension_absent"
	ExtensionDown   SourceReason = "extension_down"
	ExtensionTooOld SourceReason = "extension_not_scraped"
	ExtensionEmpty  SourceReason = "extension_empty"
	ExtensionFrozen SourceReason = "extension_frozen"
)

var sourceAdvice = map[SourceReason]string{
	ExtensionAbsent: "Prometheus has no job tenant-metrics. Enable the tenant-metrics extension on the shoot for exact counts.",
	ExtensionDown:   "The job tenant-metrics is down. Check its pod in the control-plane namespace, and the extension's sampleLimit.",
	ExtensionTooOld: "The job tenant-metrics has no sample from the last 3 minutes. Check the shoot's Prometheus, or its remote write.",
	ExtensionEmpty:  "The job tenant-metrics is up but exports no pod. If that lasts, check its pod's log and its rights in the shoot.",
	ExtensionFrozen: "The job tenant-metrics is frozen: it disagrees with the kubelets. Restart its pod in the control-plane namespace.",
}

// Advice says what is wrong, and what to do. Earlier releases stored no reason.
func (r SourceReason) Advice() string {
	return cmp.Or(sourceAdvice[r], "The command collector probe says why the tenant-metrics extension was not used.")
}
