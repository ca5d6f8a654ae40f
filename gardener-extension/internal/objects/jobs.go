package objects

import (
	"fmt"
	"strings"

	"github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	monitoringv1alpha1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Both jobs keep kube-system. Totals need it, and a job that stores no sample
// fails Gardener's healthcheck rule, as it would on a shoot without tenants.

// Prometheus reads a whole body before it drops any series, so a sample limit alone does not bound its memory.
// These are the bytes that a body may have for each series that is kept. Most of cAdvisor's are dropped.
const (
	podsBytesPerSample     = 1 << 10
	cadvisorBytesPerSample = 12 << 10
)

func bodySizeLimit(bytes int64) *monitoringv1.ByteSize {
	const least = 16 << 20 // a low sample limit must show as that
	return new(monitoringv1.ByteSize(fmt.Sprint(max(bytes, least)>>10, "KiB")))
}

func podsJob(namespace string, sampleLimit int64) *monitoringv1alpha1.ScrapeConfig {
	target := monitoringv1alpha1.Target(fmt.Sprintf("%s.%s.svc:%d", Name, namespace, metricsPort))
	return job("tenant-metrics", namespace, monitoringv1alpha1.ScrapeConfigSpec{
		StaticConfigs:  []monitoringv1alpha1.StaticConfig{{Targets: []monitoringv1alpha1.Target{target}}},
		SampleLimit:    &sampleLimit,
		BodySizeLimit:  bodySizeLimit(sampleLimit * podsBytesPerSample),
		RelabelConfigs: []monitoringv1.RelabelConfig{set("instance", Name)},
		MetricRelabelConfigs: []monitoringv1.RelabelConfig{
			keep([]monitoringv1.LabelName{"__name__", "phase", "resource", "host_network", "qos_class"},
				`kube_pod_status_phase;(Pending|Running|Unknown);;;`,
				`kube_pod_(init_)?container_resource_(requests|limits);;(cpu|memory);;`,
				`kube_pod_(init_container_info|overhead_cpu_cores|overhead_memory_bytes);;;;`,
				`kube_pod_info;;;true;`,
				`kube_pod_status_qos_class;;;;BestEffort`),
			keepLabels("namespace", "pod", "container", "phase", "resource", "restart_policy", "host_network", "qos_class"),
		},
	})
}

func cadvisorJob(shoot Shoot, sampleLimit int64) *monitoringv1alpha1.ScrapeConfig {
	stock := shoot.StockCadvisor
	return job("tenant-cadvisor", shoot.Namespace, monitoringv1alpha1.ScrapeConfigSpec{
		// Only the stock job tells which CA secret Prometheus trusts at this point of a rotation.
		Scheme:              stock.Scheme,
		Authorization:       stock.Authorization,
		TLSConfig:           stock.TLSConfig,
		KubernetesSDConfigs: stock.KubernetesSDConfigs,
		// With cAdvisor's own timestamps, a pod would linger for five minutes after its end.
		HonorTimestamps: new(false),
		SampleLimit:     &sampleLimit,
		BodySizeLimit:   bodySizeLimit(sampleLimit * cadvisorBytesPerSample),
		RelabelConfigs: []monitoringv1.RelabelConfig{
			set("__address__", fmt.Sprintf("%s:%d", constants.DeploymentNameKubeAPIServer, apiServerPort)),
			rewrite("__meta_kubernetes_node_name", "instance", "${1}"),
			rewrite("__meta_kubernetes_node_name", "__metrics_path__", "/api/v1/nodes/${1}/proxy/metrics/cadvisor"),
		},
		MetricRelabelConfigs: []monitoringv1.RelabelConfig{
			// A pod's own cgroup has neither a container nor a name. A bond or a tunnel would repeat another interface's traffic.
			keep([]monitoringv1.LabelName{"__name__", "pod", "container", "interface", "name", "id"},
				`container_(cpu_usage_seconds_total|memory_working_set_bytes);[^;]+;([a-z0-9-]+;;[^;]*|;;);.*`,
				`container_network_(receive|transmit)_bytes_total;[^;]+;(POD)?;(eth|net)[0-9]+;.*`,
				`container_network_(receive|transmit)_bytes_total;;;(eth[0-9]+|en.+);[^;]*;/`),
			{Action: "replace", SourceLabels: []monitoringv1.LabelName{"id"}, Regex: "/", TargetLabel: "host_network", Replacement: new("true")},
			// `name` tells a restarted container from its predecessor while cAdvisor shows both.
			keepLabels("namespace", "pod", "container", "interface", "name", "host_network"),
		},
	})
}

// job names the job and prefixes its metrics, so that none of Gardener's rules,
// alerts and dashboards selects them.
func job(name, namespace string, spec monitoringv1alpha1.ScrapeConfigSpec) *monitoringv1alpha1.ScrapeConfig {
	spec.RelabelConfigs = append(spec.RelabelConfigs, set("job", name))
	spec.MetricRelabelConfigs = append(spec.MetricRelabelConfigs, rewrite("__name__", "__name__", "tenant_${1}"))
	selected := labels()
	selected["prometheus"] = "shoot"
	return &monitoringv1alpha1.ScrapeConfig{
		ObjectMeta: metav1.ObjectMeta{Name: "shoot-" + name, Namespace: namespace, Labels: selected},
		Spec:       spec,
	}
}

func set(label, value string) monitoringv1.RelabelConfig {
	return monitoringv1.RelabelConfig{Action: "replace", TargetLabel: label, Replacement: &value}
}

func rewrite(from monitoringv1.LabelName, to, replacement string) monitoringv1.RelabelConfig {
	rule := set(to, replacement)
	rule.SourceLabels = []monitoringv1.LabelName{from}
	rule.Regex = "(.+)"
	return rule
}

// keep drops each series whose values of the labels, joined by semicolons, match no pattern.
func keep(labelNames []monitoringv1.LabelName, patterns ...string) monitoringv1.RelabelConfig {
	return monitoringv1.RelabelConfig{Action: "keep", SourceLabels: labelNames, Regex: strings.Join(patterns, "|")}
}

func keepLabels(names ...string) monitoringv1.RelabelConfig {
	return monitoringv1.RelabelConfig{Action: "labelkeep", Regex: "__name__|job|instance|" + strings.Join(names, "|")}
}
