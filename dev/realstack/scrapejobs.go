//go:build e2e

package realstack

import (
	"fmt"
	"regexp"
	"strings"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	monitoringv1alpha1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1alpha1"
	corev1 "k8s.io/api/core/v1"
)

// scrapeJob is a scrape_config of Prometheus, as its operator would make of a ScrapeConfig.
type scrapeJob struct {
	Name            string                 `json:"job_name"`
	Path            *string                `json:"metrics_path,omitempty"`
	Params          map[string][]string    `json:"params,omitempty"`
	HonorLabels     *bool                  `json:"honor_labels,omitempty"`
	HonorTimestamps *bool                  `json:"honor_timestamps,omitempty"`
	SampleLimit     *int64                 `json:"sample_limit,omitempty"`
	BodySizeLimit   *monitoringv1.ByteSize `json:"body_size_limit,omitempty"`
	Targets         []target               `json:"static_configs,omitempty"`
	Relabel         []relabelRule          `json:"relabel_configs,omitempty"`
	MetricRelabel   []relabelRule          `json:"metric_relabel_configs,omitempty"`
}

type target struct {
	Addresses []string          `json:"targets"`
	Labels    map[string]string `json:"labels,omitempty"`
}

type relabelRule struct {
	SourceLabels []monitoringv1.LabelName `json:"source_labels,omitempty"`
	Separator    *string                  `json:"separator,omitempty"`
	Regex        string                   `json:"regex,omitempty"`
	TargetLabel  string                   `json:"target_label,omitempty"`
	Replacement  *string                  `json:"replacement,omitempty"`
	Action       string                   `json:"action,omitempty"`
}

// landscape is what service discovery would find, and where it really listens.
type landscape struct {
	nodes    []corev1.Node
	services []*corev1.Service
	// exporters maps a Service's host to its loopback address. Every other target is a stand-in.
	exporters map[string]string
	standIns  string
}

func serviceHost(service *corev1.Service) string {
	return fmt.Sprintf("%s.%s.svc:%d", service.Name, service.Namespace, service.Spec.Ports[0].Port)
}

// job keeps the config's own relabelling, and after it moves every target to loopback.
func (l landscape) job(config *monitoringv1alpha1.ScrapeConfig) scrapeJob {
	spec := config.Spec
	job := scrapeJob{
		Name: config.Name, Path: spec.MetricsPath, Params: spec.Params, SampleLimit: spec.SampleLimit, BodySizeLimit: spec.BodySizeLimit,
		HonorLabels: spec.HonorLabels, HonorTimestamps: spec.HonorTimestamps,
		Relabel: rules(spec.RelabelConfigs), MetricRelabel: rules(spec.MetricRelabelConfigs),
	}
	for _, static := range spec.StaticConfigs {
		for _, address := range static.Targets {
			job.Targets = append(job.Targets, target{Addresses: []string{string(address)}})
		}
	}
	for _, discovery := range spec.KubernetesSDConfigs {
		job.Targets = append(job.Targets, l.discover(discovery.Role)...)
	}

	job.Relabel = append(job.Relabel,
		relabelRule{SourceLabels: []monitoringv1.LabelName{"__address__"}, TargetLabel: "__tmp_host"},
		relabelRule{TargetLabel: "__address__", Replacement: &l.standIns})
	for host, address := range l.exporters {
		job.Relabel = append(job.Relabel, relabelRule{
			SourceLabels: []monitoringv1.LabelName{"__tmp_host"}, Regex: regexp.QuoteMeta(host), TargetLabel: "__address__", Replacement: &address,
		})
	}
	return job
}

// discover gives the labels of Prometheus's Kubernetes discovery, which our build of it leaves out.
func (l landscape) discover(role monitoringv1alpha1.KubernetesRole) []target {
	var targets []target
	found := func(address string, meta, objectLabels map[string]string) {
		labels := map[string]string{}
		for name, value := range meta {
			labels["__meta_kubernetes_"+name] = value
		}
		for name, value := range objectLabels {
			labels["__meta_kubernetes_"+strings.ToLower(string(role))+"_label_"+notInLabelName.ReplaceAllString(name, "_")] = value
		}
		targets = append(targets, target{Addresses: []string{address}, Labels: labels})
	}
	switch role {
	case monitoringv1alpha1.KubernetesRoleService:
		found("prometheus-cache.garden.svc:80", map[string]string{"service_name": "prometheus-cache", "service_port_name": "web"}, nil)
		for _, service := range l.services {
			found(serviceHost(service), map[string]string{"service_name": service.Name, "service_port_name": service.Spec.Ports[0].Name}, service.Labels)
		}
	case monitoringv1alpha1.KubernetesRoleNode:
		for _, node := range l.nodes {
			ip := node.Status.Addresses[0].Address
			found(ip+":10250", map[string]string{"node_name": node.Name, "node_address_InternalIP": ip}, node.Labels)
			targets[len(targets)-1].Labels["instance"] = node.Name
		}
	default: // the endpoints of node-exporter
		for _, node := range l.nodes {
			found(node.Status.Addresses[0].Address+":16909", map[string]string{
				"service_name": "node-exporter", "endpoint_port_name": "metrics", "pod_container_port_number": "16909",
				"pod_name": nodeExporterPodPrefix + node.Name, "pod_node_name": node.Name,
			}, nil)
		}
	}
	return targets
}

var notInLabelName = regexp.MustCompile(`\W`)

func rules(configs []monitoringv1.RelabelConfig) []relabelRule {
	var converted []relabelRule
	for _, c := range configs {
		converted = append(converted, relabelRule{
			SourceLabels: c.SourceLabels, Separator: c.Separator, Regex: c.Regex, TargetLabel: c.TargetLabel, Replacement: c.Replacement, Action: c.Action,
		})
	}
	return converted
}
