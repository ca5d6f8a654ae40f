//go:build e2e

package realstack

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetview-dev/fleetview/dev/process"
)

// startExporter runs kube-state-metrics with the arguments and only the rights in
// the rendered objects, and returns its address once it has listed everything.
func (m *Monitoring) startExporter(ctx context.Context, rendered []client.Object) (string, error) {
	binding := OfType[*rbacv1.ClusterRoleBinding](rendered)[0]
	if err := m.api.Apply(ctx, OfType[*rbacv1.ClusterRole](rendered)[0], binding); err != nil {
		return "", err
	}
	identity, err := m.api.ServiceAccount(ctx, binding.Subjects[0].Namespace, binding.Subjects[0].Name)
	if err != nil {
		return "", err
	}
	port, err := freePort(ctx)
	if err != nil {
		return "", err
	}
	// Of a flag given twice the last counts, so these replace the pod's paths and ports.
	args := slices.Concat(OfType[*appsv1.Deployment](rendered)[0].Spec.Template.Spec.Containers[0].Args, []string{
		"--kubeconfig=" + identity.Kubeconfig, "--host=127.0.0.1", "--port=" + port, "--telemetry-host=127.0.0.1", "--telemetry-port=0",
	})
	for _, configMap := range OfType[*corev1.ConfigMap](rendered) {
		for _, content := range configMap.Data {
			path, err := m.api.writeFile("custom-resource-state", []byte(content))
			if err != nil {
				return "", err
			}
			args = append(args, "--custom-resource-state-config-file="+path)
		}
	}
	exporter, err := m.start("kube-state-metrics", args...)
	if err != nil {
		return "", err
	}

	address := "127.0.0.1:" + port
	expected := m.expectedSeries(args)
	err = WaitFor(ctx, "kube-state-metrics to list the shoot", func(ctx context.Context) error { return exports(ctx, address, expected) })
	if err != nil {
		return "", fmt.Errorf("%w\n%s", err, exporter.Output())
	}
	return address, nil
}

func (m *Monitoring) expectedSeries(args []string) map[string]int {
	const phases = 5
	expected := map[string]int{}
	for _, pod := range m.pods {
		if pod.Namespace == metav1.NamespaceSystem || !slices.Contains(args, onlyKubeSystem) {
			expected["kube_pod_status_phase"] += phases
		}
	}
	if slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, "kube_node_info") }) {
		expected["kube_node_info"] = len(m.nodes)
	}
	return expected
}

func exports(ctx context.Context, address string, expected map[string]int) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+"/metrics", nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	for metric, want := range expected {
		if got := bytes.Count(body, []byte("\n"+metric+"{")); got != want {
			return fmt.Errorf("%d series of %s, not %d", got, metric, want)
		}
	}
	return nil
}

func (m *Monitoring) start(name string, args ...string) (*process.Process, error) {
	binary, err := tool(name)
	if err != nil {
		return nil, err
	}
	started, err := process.Start(binary, nil, args...)
	if err != nil {
		return nil, err
	}
	m.closers = append(m.closers, started.Kill)
	return started, nil
}
