package objects

import (
	"fmt"
	"testing"

	monitoringv1alpha1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1alpha1"
	"github.com/prometheus/common/model"
	promlabels "github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/relabel"
	"github.com/prometheus/prometheus/promql/parser"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
)

func TestHibernationLeavesNoPodAndNoJob(t *testing.T) {
	all, err := InSeed(Shoot{Namespace: "shoot--a--b", KubeconfigSecret: "generic", Hibernated: true}, Options{})
	require.NoError(t, err)
	var kinds []string
	for _, object := range all {
		kinds = append(kinds, fmt.Sprintf("%T", object))
	}
	require.Equal(t, []string{"*v1.Deployment", "*v1.Service", "*v1.VerticalPodAutoscaler"}, kinds)
	assert.Zero(t, *all[0].(*appsv1.Deployment).Spec.Replicas)
}

func TestThePodsJobStoresOnlyWhatIsRead(t *testing.T) {
	for scraped, want := range map[string]string{
		`kube_pod_status_phase{pod="p",uid="1",phase="Running"}`:                                                 `tenant_kube_pod_status_phase{pod="p",phase="Running"}`,
		`kube_pod_status_phase{pod="p",phase="Unknown"}`:                                                         `tenant_kube_pod_status_phase{pod="p",phase="Unknown"}`,
		`kube_pod_status_phase{pod="p",phase="Succeeded"}`:                                                       ``,
		`kube_pod_container_resource_limits{pod="p",container="c",node="n",resource="cpu",unit="core"}`:          `tenant_kube_pod_container_resource_limits{pod="p",container="c",resource="cpu"}`,
		`kube_pod_container_resource_requests{pod="p",container="c",resource="ephemeral_storage"}`:               ``,
		`kube_pod_info{pod="p",node="n",pod_ip="10.0.0.1",host_network="true"}`:                                  `tenant_kube_pod_info{pod="p",host_network="true"}`,
		`kube_pod_info{pod="p",host_network="false"}`:                                                            ``,
		`kube_pod_init_container_info{pod="p",container="c",image="i",container_id="1",restart_policy="Always"}`: `tenant_kube_pod_init_container_info{pod="p",container="c",restart_policy="Always"}`,
		`kube_pod_init_container_resource_requests{pod="p",container="c",resource="memory",unit="byte"}`:         `tenant_kube_pod_init_container_resource_requests{pod="p",container="c",resource="memory"}`,
		`kube_pod_overhead_cpu_cores{pod="p",uid="1"}`:                                                           `tenant_kube_pod_overhead_cpu_cores{pod="p"}`,
		`kube_pod_status_qos_class{pod="p",uid="1",qos_class="BestEffort"}`:                                      `tenant_kube_pod_status_qos_class{pod="p",qos_class="BestEffort"}`,
		`kube_pod_status_qos_class{pod="p",qos_class="Burstable"}`:                                               ``,
		`kube_node_info{node="n"}`: ``,
	} {
		assertStored(t, podsJob("shoot--a--b", 1), scraped, want)
	}
}

func TestTheCadvisorJobCountsNothingTwice(t *testing.T) {
	for scraped, want := range map[string]string{
		`container_memory_working_set_bytes{pod="p",container="c",id="/x",image="i",name="1"}`: `tenant_container_memory_working_set_bytes{pod="p",container="c",name="1"}`,
		`container_cpu_usage_seconds_total{pod="p",container="c",cpu="total"}`:                 `tenant_container_cpu_usage_seconds_total{pod="p",container="c"}`,
		`container_cpu_usage_seconds_total{pod="p",id="/x"}`:                                   `tenant_container_cpu_usage_seconds_total{pod="p"}`,
		`container_cpu_usage_seconds_total{pod="p",id="/x/1",name="pause"}`:                    ``,
		`container_cpu_usage_seconds_total{pod="p",container="POD"}`:                           ``,
		`container_cpu_usage_seconds_total{id="/system.slice/kubelet.service"}`:                ``,
		`container_network_receive_bytes_total{pod="p",interface="eth0"}`:                      `tenant_container_network_receive_bytes_total{pod="p",interface="eth0"}`,
		`container_network_transmit_bytes_total{pod="p",container="POD",interface="eth0"}`:     `tenant_container_network_transmit_bytes_total{pod="p",container="POD",interface="eth0"}`,
		`container_network_receive_bytes_total{pod="p",interface="cali01"}`:                    ``,
		`container_network_receive_bytes_total{pod="p",interface="net1"}`:                      `tenant_container_network_receive_bytes_total{pod="p",interface="net1"}`,
		`container_network_receive_bytes_total{id="/",interface="eth1"}`:                       `tenant_container_network_receive_bytes_total{host_network="true",interface="eth1"}`,
		`container_network_receive_bytes_total{id="/",interface="bond0"}`:                      ``,
		`container_network_receive_bytes_total{id="/system.slice",interface="eth0"}`:           ``,
		`container_fs_usage_bytes{pod="p",container="c"}`:                                      ``,
	} {
		assertStored(t, cadvisorJob(Shoot{}, 1), scraped, want)
	}
}

// assertStored runs a series through Prometheus's own relabelling. An empty want means dropped.
func assertStored(t *testing.T, config *monitoringv1alpha1.ScrapeConfig, scraped, want string) {
	t.Helper()
	var rules []*relabel.Config
	for _, rule := range config.Spec.MetricRelabelConfigs {
		converted := relabel.DefaultRelabelConfig
		converted.Action, converted.Regex, converted.TargetLabel = relabel.Action(rule.Action), relabel.MustNewRegexp(rule.Regex), rule.TargetLabel
		converted.NameValidationScheme = model.UTF8Validation
		if rule.Replacement != nil {
			converted.Replacement = *rule.Replacement
		}
		for _, name := range rule.SourceLabels {
			converted.SourceLabels = append(converted.SourceLabels, model.LabelName(name))
		}
		rules = append(rules, &converted)
	}
	parse := func(series string) promlabels.Labels {
		parsed, err := parser.NewParser(parser.Options{}).ParseMetric(series)
		require.NoError(t, err)
		return parsed
	}

	stored := promlabels.NewBuilder(parse(scraped))
	kept := relabel.ProcessBuilder(stored, rules...)
	if assert.Equal(t, want != "", kept, scraped) && kept {
		assert.Equal(t, parse(want).String(), stored.Labels().String())
	}
}
