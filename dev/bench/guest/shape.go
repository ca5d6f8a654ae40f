//go:build e2e

package guest

import (
	"fmt"
	"hash/fnv"
	"strconv"
	"time"

	"github.com/prometheus/prometheus/model/labels"

	"github.com/fleetview-dev/fleetview/internal/history"
)

// Shape is a shoot whose past is costly to read in one way or another.
type Shape struct {
	Name         string
	Nodes, Cores int
	// NodesLive is how long each node lasts until another replaces it. With zero, all last.
	NodesLive time.Duration
	// Pods is the number of the tenants' lasting pods. Without any, the shoot has no extension.
	Pods int
	// ShortPods start each minute and live for two, as in a CronJob. They stopped coming QuietFor ago.
	ShortPods int
	QuietFor  time.Duration
	// Hours is how much of its past is stored and read.
	Hours int
}

const (
	shortLife        = 2 * time.Minute
	systemPodsOfNode = 6
	nodeMemory       = 64 << 30
	// Each container asks for this much.
	containerCores  = 0.1
	containerMemory = 128 << 20
)

// series has a sample in each minute of its life. A counter grows by its value each second.
type series struct {
	labels  labels.Labels
	life    history.Span
	value   float64
	counter bool
}

// target writes the series of one scrape target, or of one object in it.
type target struct {
	add    func(series)
	labels []string
	life   history.Span
}

func (t target) with(labels ...string) target {
	t.labels = append(t.labels[:len(t.labels):len(t.labels)], labels...)
	return t
}

func (t target) during(life history.Span) target {
	t.life = t.life.Within(life)
	return t
}

func (t target) named(name string) labels.Labels {
	return labels.FromStrings(t.with("__name__", name).labels...)
}

func (t target) gauge(name string, value float64, labels ...string) {
	t.add(series{labels: t.with(labels...).named(name), life: t.life, value: value})
}

func (t target) counter(name string, perSecond float64, labels ...string) {
	t.add(series{labels: t.with(labels...).named(name), life: t.life, value: perSecond, counter: true})
}

func (t target) scraped(job string, labels ...string) target {
	t = t.with("job", job).with(labels...)
	t.gauge("up", 1)
	return t
}

// scrape writes all that Gardener's jobs and the extension's store of the shoot, of the series that we read.
func (s Shape) scrape(all target, now time.Time) {
	all.scraped("kube-apiserver", "instance", "10.1.0.1:443")
	all.scraped("blackbox-apiserver", "instance", "https://api/healthz").gauge("probe_success", 1)
	stock := all.scraped("kube-state-metrics", "instance", "kube-state-metrics", "type", "shoot")
	for slot := range s.Nodes {
		for generation, life := range s.nodeLives(slot, all.life) {
			s.scrapeNode(all.during(life), stock.during(life), slot, fmt.Sprintf("shoot--acme--web-worker-z1-%d-%d", slot, generation))
		}
	}
	if s.Pods == 0 {
		return
	}

	tenant := all.scraped("tenant-metrics", "instance", "tenant-metrics")
	tenant.gauge("tenant_kube_pod_info", 1, "namespace", "kube-system", "pod", "kube-proxy", "host_network", "true")
	for i := range s.Pods {
		s.scrapePod(all, tenant, i, fmt.Sprintf("tnt-project-%d--namespace-%d", i%4, i%5))
	}
	busy := all.life.Within(history.Span{End: now.Add(-s.QuietFor)})
	if s.QuietFor == 0 {
		busy = all.life
	}
	number := s.Pods
	for start := busy.Start; start.Before(busy.End); start = start.Add(time.Minute) {
		life := history.Span{Start: start, End: start.Add(shortLife)}
		for range s.ShortPods {
			s.scrapePod(all.during(life), tenant.during(life), number, "tnt-project-0--namespace-0")
			number++
		}
	}
	const seriesOfPod = 7
	tenant.during(busy).gauge("scrape_series_added", float64(seriesOfPod*s.ShortPods))
}

func (s Shape) nodeLives(slot int, whole history.Span) (lives []history.Span) {
	if s.NodesLive == 0 {
		return []history.Span{whole}
	}
	for start := whole.Start.Add(-time.Duration(slot) * time.Minute); start.Before(whole.End); start = start.Add(s.NodesLive) {
		lives = append(lives, history.Span{Start: start, End: start.Add(s.NodesLive)})
	}
	return lives
}

func (s Shape) scrapeNode(all, stock target, slot int, name string) {
	object := stock.with("node", name)
	object.gauge("kube_node_info", 1, "kubelet_version", "v1.33.4", "os_image", "Garden Linux 1877.2", "kernel_version", "6.12.40-cloud-amd64")
	object.gauge("kube_node_labels", 1, "label_kubernetes_io_hostname", name, "label_worker_gardener_cloud_pool", "worker",
		"label_node_kubernetes_io_instance_type", "m5.4xlarge", "label_topology_kubernetes_io_zone", "eu-west-1a")
	object.gauge("kube_node_spec_unschedulable", 0)
	for condition, holds := range map[string]float64{"Ready": 1, "DiskPressure": 0, "MemoryPressure": 0, "PIDPressure": 0} {
		object.gauge("kube_node_status_condition", holds, "condition", condition, "status", "true")
	}
	for resource, amount := range map[string]float64{"cpu": float64(s.Cores), "memory": nodeMemory, "pods": 110} {
		object.gauge("kube_node_status_capacity", amount, "resource", resource)
		object.gauge("kube_node_status_allocatable", amount, "resource", resource)
	}
	for i := range systemPodsOfNode {
		phases(stock.with("namespace", "kube-system", "pod", podName(fmt.Sprint(name, i))), "")
	}

	address := fmt.Sprintf("10.250.%d.%d", slot/250, slot%250)
	ofKubelet := []string{"type", "shoot", "instance", address, "kubernetes_io_hostname", name, "worker_gardener_cloud_pool", "worker"}
	running := (s.Pods + s.Nodes - 1 - slot) / s.Nodes
	if s.Pods == 0 {
		running = systemPodsOfNode
	}
	all.scraped("kube-kubelet", ofKubelet...).gauge("kubelet_running_pods", float64(running))
	cadvisor := all.scraped("cadvisor", ofKubelet...)
	for _, direction := range []string{"receive", "transmit"} {
		cadvisor.counter("container_network_"+direction+"_bytes_total", 1e6, "host_network", "true", "interface", "eth0")
	}
	if s.Pods > 0 {
		all.scraped("tenant-cadvisor", "instance", fmt.Sprint("node-", slot))
	}

	exporter := all.scraped("node-exporter", "type", "shoot", "instance", "kube-apiserver:443", "node", name, "pod", podName(name))
	exporter.gauge("node_memory_MemTotal_bytes", nodeMemory)
	exporter.gauge("node_memory_MemAvailable_bytes", nodeMemory/2)
	shares := map[string]float64{"idle": 0.74, "iowait": 0.01, "irq": 0, "nice": 0, "softirq": 0.01, "steal": 0, "system": 0.04, "user": 0.2}
	for core := range s.Cores {
		for mode, share := range shares {
			exporter.counter("node_cpu_seconds_total", share, "cpu", strconv.Itoa(core), "mode", mode)
		}
	}
}

// scrapePod gives every second pod two containers.
func (s Shape) scrapePod(all, tenant target, number int, namespace string) {
	pod := []string{"namespace", namespace, "pod", podName(strconv.Itoa(number))}
	tenant = tenant.with(pod...)
	phases(tenant, "tenant_")
	cadvisor := all.with("job", "tenant-cadvisor", "instance", fmt.Sprint("node-", number%s.Nodes)).with(pod...)
	for _, direction := range []string{"receive", "transmit"} {
		cadvisor.counter("tenant_container_network_"+direction+"_bytes_total", 1e4, "interface", "eth0")
	}
	for _, container := range []string{"app", "proxy"}[:1+number%2] {
		for _, kind := range []string{"requests", "limits"} {
			tenant.gauge("tenant_kube_pod_container_resource_"+kind, containerCores, "container", container, "resource", "cpu")
			tenant.gauge("tenant_kube_pod_container_resource_"+kind, containerMemory, "container", container, "resource", "memory")
		}
		cadvisor.counter("tenant_container_cpu_usage_seconds_total", containerCores/2, "container", container)
		cadvisor.gauge("tenant_container_memory_working_set_bytes", containerMemory/2, "container", container)
	}
}

func phases(pod target, prefix string) {
	for phase, holds := range map[string]float64{"Pending": 0, "Running": 1, "Unknown": 0} {
		pod.gauge(prefix+"kube_pod_status_phase", holds, "phase", phase)
	}
}

// podName ends in the characters that Kubernetes generates names from.
func podName(key string) string {
	const alphabet = "bcdfghjklmnpqrstvwxz2456789"
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(key)) // never fails
	name := []byte("workload-7c9d8b6f54-")
	for rest := hash.Sum64(); rest > 1<<24; rest /= uint64(len(alphabet)) {
		name = append(name, alphabet[rest%uint64(len(alphabet))])
	}
	return string(name)
}
