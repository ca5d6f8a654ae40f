//go:build e2e

package realstack

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// What the stand-ins report for each running pod, and for each node.
const (
	PodCPUCores            = 0.05
	PodMemoryBytes         = 64 << 20
	PodReceiveBytesPerSec  = 2e6
	PodTransmitBytesPerSec = 1e6
	NodeBusyShare          = 0.25
	NodeMemoryUsedBytes    = 4 << 30
)

// standIn is one node's kubelet, cAdvisor and node-exporter.
type standIn struct {
	node    corev1.Node
	running []corev1.Pod
	started time.Time
}

// startStandIns serves the paths that Prometheus asks of the API server's proxy
// and of the control plane.
func startStandIns(nodes []corev1.Node, pods []corev1.Pod) *httptest.Server {
	alive := map[string]*standIn{}
	for _, node := range nodes {
		if readiness(node) != corev1.ConditionUnknown {
			alive[node.Name] = &standIn{node: node, started: time.Now()}
		}
	}
	for _, pod := range pods {
		if node := alive[pod.Spec.NodeName]; node != nil && pod.Status.Phase == corev1.PodRunning {
			node.running = append(node.running, pod)
		}
	}

	mux := http.NewServeMux()
	for pattern, series := range map[string]func(*standIn) string{
		"/api/v1/nodes/{node}/proxy/metrics":                       (*standIn).kubelet,
		"/api/v1/nodes/{node}/proxy/metrics/cadvisor":              (*standIn).cadvisor,
		"/api/v1/namespaces/kube-system/pods/{node}/proxy/metrics": (*standIn).nodeExporter,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			name, _, _ := strings.Cut(strings.TrimPrefix(r.PathValue("node"), nodeExporterPodPrefix), ":")
			if node := alive[name]; node != nil {
				writeSeries(w, series(node))
			} else {
				http.Error(w, "the node does not answer", http.StatusServiceUnavailable)
			}
		})
	}
	mux.HandleFunc("/federate", func(w http.ResponseWriter, _ *http.Request) { writeSeries(w, controlPlane()) })
	mux.HandleFunc("/probe", func(w http.ResponseWriter, _ *http.Request) { writeSeries(w, "probe_success 1\n") })
	mux.HandleFunc("/metrics", func(w http.ResponseWriter, _ *http.Request) {
		writeSeries(w, "apiserver_current_inflight_requests 1\n")
	})
	return httptest.NewServer(mux)
}

func writeSeries(w http.ResponseWriter, series string) {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4")
	_, _ = io.WriteString(w, series) // a lost scrape shows as a target that is down
}

func (s *standIn) kubelet() string { return fmt.Sprintf("kubelet_running_pods %d\n", len(s.running)) }

// cadvisor has, as the real one does, a pod's usage both for its container and for its own cgroup. A sandbox hides the container.
// The node's traffic shows on its interfaces, and for each pod on the host's network.
func (s *standIn) cadvisor() string {
	var lines []string
	elapsed := time.Since(s.started).Seconds()
	add := func(metric, labels string, value float64) {
		lines = append(lines, fmt.Sprintf("container_%s{%s} %g\n", metric, labels, value))
	}
	add("memory_working_set_bytes", `id="/system.slice/kubelet.service"`, PodMemoryBytes)
	traffic := func(labels string, pods int) {
		add("network_receive_bytes_total", labels, float64(pods)*PodReceiveBytesPerSec*elapsed)
		add("network_transmit_bytes_total", labels, float64(pods)*PodTransmitBytesPerSec*elapsed)
	}
	for _, name := range []string{"eth0", "tunl0", "cali1234"} {
		traffic(fmt.Sprintf(`id="/",interface=%q`, name), len(s.running))
	}
	for _, pod := range s.running {
		cgroup := func(container, name string) string {
			return fmt.Sprintf(`namespace=%q,pod=%q,container=%q,name=%q,id="/kubepods/pod%s/%s"`, pod.Namespace, pod.Name, container, name, pod.UID, name)
		}
		cgroups := []string{cgroup("", "")}
		if pod.Spec.RuntimeClassName == nil {
			cgroups = append(cgroups, cgroup(pod.Spec.Containers[0].Name, "app-"+string(pod.UID)))
		}
		for _, labels := range cgroups {
			add("cpu_usage_seconds_total", labels+`,cpu="total"`, PodCPUCores*elapsed)
			add("memory_working_set_bytes", labels, PodMemoryBytes)
		}
		sandbox := cgroup("", "sandbox-"+string(pod.UID)) + `,interface="eth0"`
		if pod.Spec.HostNetwork {
			traffic(sandbox, len(s.running))
		} else {
			traffic(sandbox, 1)
		}
	}
	return strings.Join(lines, "")
}

func (s *standIn) nodeExporter() string {
	elapsed := time.Since(s.started).Seconds()
	memory := s.node.Status.Capacity.Memory().Value()
	lines := []string{
		fmt.Sprintf("node_memory_MemTotal_bytes %d\n", memory),
		fmt.Sprintf("node_memory_MemAvailable_bytes %d\n", memory-NodeMemoryUsedBytes),
	}
	for cpu := range s.node.Status.Capacity.Cpu().Value() {
		for mode, share := range map[string]float64{"user": NodeBusyShare, "idle": 1 - NodeBusyShare} {
			lines = append(lines, fmt.Sprintf("node_cpu_seconds_total{cpu=\"%d\",mode=%q} %g\n", cpu, mode, share*elapsed))
		}
	}
	return strings.Join(lines, "")
}

// controlPlane is what the seed federates: pods that no count may include.
func controlPlane() string {
	var lines []string
	for _, pod := range []string{"etcd-main-0", "kube-apiserver-5d9c", "prometheus-shoot-0"} {
		labels := fmt.Sprintf(`type="seed",namespace=%q,pod=%q`, controlPlaneNamespace, pod)
		lines = append(lines,
			fmt.Sprintf("kube_pod_status_phase{job=\"kube-state-metrics\",%s,phase=\"Running\"} 1\n", labels),
			fmt.Sprintf("container_memory_working_set_bytes{job=\"cadvisor\",%s,container=\"main\"} 1e9\n", labels))
	}
	return strings.Join(lines, "")
}
