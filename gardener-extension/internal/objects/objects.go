// Package objects decides what the extension keeps for one shoot. It reads and
// writes nothing.
package objects

import (
	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"
	monitoringv1alpha1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1alpha1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Name is the extension's type, and the name of its exporter and service account.
const Name = "tenant-metrics"

// Options are the operator's choices, the same for every shoot.
type Options struct {
	Image string
	// SampleLimit bounds the job tenant-metrics, and NodeSampleLimit each target of tenant-cadvisor.
	SampleLimit, NodeSampleLimit int64
	// MemoryLimit is the exporter's, and the most that its autoscaler may request.
	MemoryLimit resource.Quantity
}

// Shoot is what the objects depend on.
type Shoot struct {
	// Namespace is the shoot's control-plane namespace.
	Namespace string
	// KubeconfigSecret names the generic token kubeconfig, which changes with each CA rotation.
	KubeconfigSecret string
	Hibernated       bool
	// StockCadvisor is Gardener's own cAdvisor job, whose way to the nodes ours shares.
	StockCadvisor monitoringv1alpha1.ScrapeConfigSpec
}

// AccessSecret is the secret that Gardener fills with the exporter's token.
func AccessSecret(namespace string) *gardenerutils.AccessSecret {
	return gardenerutils.NewShootAccessSecret(Name, namespace)
}

// InSeed returns the objects for the shoot's control-plane namespace.
func InSeed(shoot Shoot, options Options) ([]client.Object, error) {
	exporter, err := deployment(shoot, options)
	if err != nil {
		return nil, err
	}
	exporterService, err := service(shoot.Namespace)
	if err != nil {
		return nil, err
	}
	all := []client.Object{exporter, exporterService, autoscaler(shoot.Namespace, options.MemoryLimit)}
	if shoot.Hibernated {
		// A job without a live target would fail Gardener's healthcheck rule.
		return all, nil
	}
	return append(all, podsJob(shoot.Namespace, options.SampleLimit), cadvisorJob(shoot, options.NodeSampleLimit)), nil
}

// InShoot returns the exporter's rights in the shoot itself.
func InShoot() []client.Object {
	meta := metav1.ObjectMeta{Name: "extensions.gardener.cloud:" + Name, Labels: labels()}
	return []client.Object{
		&rbacv1.ClusterRole{
			ObjectMeta: meta,
			Rules:      []rbacv1.PolicyRule{{APIGroups: []string{""}, Resources: []string{"pods"}, Verbs: []string{"list", "watch"}}},
		},
		&rbacv1.ClusterRoleBinding{
			ObjectMeta: meta,
			RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: meta.Name},
			Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: metav1.NamespaceSystem, Name: Name}},
		},
	}
}

// labels leaves out `component`, by which the stock job finds its Service.
func labels() map[string]string {
	return map[string]string{"app.kubernetes.io/name": Name, "app.kubernetes.io/part-of": "fleetview"}
}
