package objects

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"github.com/gardener/gardener/pkg/resourcemanager/controller/garbagecollector/references"
	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	vpav1 "k8s.io/autoscaler/vertical-pod-autoscaler/pkg/apis/autoscaling.k8s.io/v1"
)

const (
	containerName = "kube-state-metrics"
	metricsPort   = 8080
	apiServerPort = 443
	nobody        = 65534
)

var (
	podMetrics = []string{
		"kube_pod_status_phase", "kube_pod_info", "kube_pod_container_resource_requests", "kube_pod_container_resource_limits",
		"kube_pod_init_container_info", "kube_pod_init_container_resource_requests", "kube_pod_init_container_resource_limits",
		"kube_pod_overhead_cpu_cores", "kube_pod_overhead_memory_bytes", "kube_pod_status_qos_class",
	}
	// MinimumMemory is the exporter's first request.
	MinimumMemory = resource.MustParse("32Mi")
	maximumCPU    = resource.MustParse("1")
)

func exporterMeta(namespace string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: Name, Namespace: namespace, Labels: labels()}
}

func deployment(shoot Shoot, options Options) (*appsv1.Deployment, error) {
	replicas := int32(1)
	if shoot.Hibernated {
		replicas = 0
	}
	podLabels := labels()
	podLabels[constants.LabelNetworkPolicyToDNS] = constants.LabelNetworkPolicyAllowed
	podLabels[gardenerutils.NetworkPolicyLabel(constants.DeploymentNameKubeAPIServer, apiServerPort)] = constants.LabelNetworkPolicyAllowed

	exporter := &appsv1.Deployment{
		ObjectMeta: exporterMeta(shoot.Namespace),
		Spec: appsv1.DeploymentSpec{
			Replicas:             &replicas,
			RevisionHistoryLimit: new(int32(2)),
			Selector:             &metav1.LabelSelector{MatchLabels: labels()},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: podLabels},
				Spec: corev1.PodSpec{
					AutomountServiceAccountToken: new(false),
					PriorityClassName:            constants.PriorityClassNameShootControlPlane100,
					SecurityContext: &corev1.PodSecurityContext{
						RunAsNonRoot:   new(true),
						RunAsUser:      new(int64(nobody)),
						RunAsGroup:     new(int64(nobody)),
						SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
					},
					Containers: []corev1.Container{container(options)},
				},
			},
		},
	}
	if err := gardenerutils.InjectGenericKubeconfig(exporter, shoot.KubeconfigSecret, AccessSecret(shoot.Namespace).Secret.Name); err != nil {
		return nil, fmt.Errorf("mount the generic kubeconfig: %w", err)
	}
	// Without these annotations Gardener may collect a secret that the pod still mounts.
	if err := references.InjectAnnotations(exporter); err != nil {
		return nil, fmt.Errorf("record the secrets in use: %w", err)
	}
	return exporter, nil
}

func container(options Options) corev1.Container {
	healthz := corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: "/healthz", Port: intstr.FromInt32(metricsPort)}}
	return corev1.Container{
		Name:  containerName,
		Image: options.Image,
		Args: []string{
			"--port=" + strconv.Itoa(metricsPort),
			"--kubeconfig=" + gardenerutils.PathGenericKubeconfig,
			"--resources=pods",
			"--metric-allowlist=^" + strings.Join(podMetrics, "$,^") + "$",
		},
		Ports:         []corev1.ContainerPort{{Name: "metrics", ContainerPort: metricsPort, Protocol: corev1.ProtocolTCP}},
		LivenessProbe: &corev1.Probe{ProbeHandler: healthz, InitialDelaySeconds: 15, TimeoutSeconds: 5},
		// kube-state-metrics answers before it has listed the pods, so give it a head start.
		ReadinessProbe: &corev1.Probe{ProbeHandler: healthz, InitialDelaySeconds: 15, TimeoutSeconds: 5},
		Resources: corev1.ResourceRequirements{
			Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("10m"), corev1.ResourceMemory: MinimumMemory},
			// A tenant decides how many pods there are, and the seed pays.
			Limits: corev1.ResourceList{corev1.ResourceMemory: options.MemoryLimit},
		},
		SecurityContext: &corev1.SecurityContext{
			AllowPrivilegeEscalation: new(false),
			ReadOnlyRootFilesystem:   new(true),
			Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		},
	}
}

func service(namespace string) (*corev1.Service, error) {
	port := intstr.FromInt32(metricsPort)
	exporterService := &corev1.Service{
		ObjectMeta: exporterMeta(namespace),
		Spec: corev1.ServiceSpec{
			Selector: labels(),
			Ports:    []corev1.ServicePort{{Name: "metrics", Port: metricsPort, TargetPort: port, Protocol: corev1.ProtocolTCP}},
		},
	}
	scraped := networkingv1.NetworkPolicyPort{Port: &port, Protocol: new(corev1.ProtocolTCP)}
	if err := gardenerutils.InjectNetworkPolicyAnnotationsForScrapeTargets(exporterService, scraped); err != nil {
		return nil, fmt.Errorf("open the service to Prometheus: %w", err)
	}
	return exporterService, nil
}

func autoscaler(namespace string, memoryLimit resource.Quantity) *vpav1.VerticalPodAutoscaler {
	return &vpav1.VerticalPodAutoscaler{
		ObjectMeta: exporterMeta(namespace),
		Spec: vpav1.VerticalPodAutoscalerSpec{
			TargetRef: &autoscalingv1.CrossVersionObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Name: Name},
			// A seed before Gardener v1.148 may refuse InPlaceOrRecreate.
			UpdatePolicy: &vpav1.PodUpdatePolicy{UpdateMode: new(vpav1.UpdateModeRecreate)},
			ResourcePolicy: &vpav1.PodResourcePolicy{ContainerPolicies: []vpav1.ContainerResourcePolicy{{
				ContainerName:    containerName,
				ControlledValues: new(vpav1.ContainerControlledValuesRequestsOnly),
				MinAllowed:       corev1.ResourceList{corev1.ResourceMemory: MinimumMemory},
				MaxAllowed:       corev1.ResourceList{corev1.ResourceCPU: maximumCPU, corev1.ResourceMemory: memoryLimit},
			}}},
		},
	}
}
