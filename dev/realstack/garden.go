package realstack

import (
	"context"
	"strings"

	corev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// gardenCRDs stand in for Gardener's aggregated API. They check no field.
func gardenCRDs() []*apiextensionsv1.CustomResourceDefinition {
	var all []*apiextensionsv1.CustomResourceDefinition
	for kind, scope := range map[string]apiextensionsv1.ResourceScope{"Shoot": apiextensionsv1.NamespaceScoped, "Project": apiextensionsv1.ClusterScoped} {
		plural := strings.ToLower(kind) + "s"
		anything := &apiextensionsv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true)}
		all = append(all, &apiextensionsv1.CustomResourceDefinition{
			ObjectMeta: metav1.ObjectMeta{Name: plural + "." + corev1beta1.GroupName},
			Spec: apiextensionsv1.CustomResourceDefinitionSpec{
				Group: corev1beta1.GroupName,
				Scope: scope,
				Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: kind, Plural: plural},
				Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{
					Name: "v1beta1", Served: true, Storage: true, Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: anything},
				}},
			},
		})
	}
	return all
}

// CreateProject creates a namespace, and a Project of the same name for it. The
// Project is ours unless organizationID is empty.
func (a *APIServer) CreateProject(ctx context.Context, namespace, organizationID string) error {
	if err := a.CreateNamespace(ctx, namespace); err != nil {
		return err
	}
	project := &corev1beta1.Project{ObjectMeta: metav1.ObjectMeta{Name: namespace}, Spec: corev1beta1.ProjectSpec{Namespace: &namespace}}
	if organizationID != "" {
		project.Labels = map[string]string{"fundament.io/organization-id": organizationID}
	}
	return a.Client.Create(ctx, project)
}

// Shoot names a Shoot. It has no cluster-id label if ClusterID is empty.
type Shoot struct{ Namespace, Name, ClusterID string }

func (s Shoot) object() *corev1beta1.Shoot {
	shoot := &corev1beta1.Shoot{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: s.Name, Labels: map[string]string{"shoot.gardener.cloud/status": "healthy"}},
		Spec: corev1beta1.ShootSpec{
			Kubernetes: corev1beta1.Kubernetes{Version: kubernetesVersion + ".0"},
			Provider:   corev1beta1.Provider{Type: "local", Workers: []corev1beta1.Worker{{Name: "workers"}}},
			Region:     "local",
			SeedName:   new("local"),
		},
		Status: corev1beta1.ShootStatus{TechnicalID: "shoot--" + strings.TrimPrefix(s.Namespace, "garden-") + "--" + s.Name},
	}
	if s.ClusterID != "" {
		shoot.Labels["fundament.io/cluster-id"] = s.ClusterID
	}
	return shoot
}

// CreateShoot creates a Shoot and, unless monitoring is nil, the secret and the CA that lead to its Prometheus.
func (a *APIServer) CreateShoot(ctx context.Context, shoot Shoot, monitoring *Monitoring) error {
	if monitoring != nil {
		if err := a.Apply(ctx, monitoring.ingress.published(shoot)...); err != nil {
			return err
		}
	}
	return a.Client.Create(ctx, shoot.object())
}

func (i *ingress) published(shoot Shoot) []client.Object {
	return []client.Object{
		&corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{
				Namespace: shoot.Namespace, Name: shoot.Name + ".monitoring", Annotations: map[string]string{"prometheus-url": i.server.URL},
			},
			Data: map[string][]byte{"username": []byte(ingressUser), "password": []byte(i.password)},
		},
		&corev1.ConfigMap{
			ObjectMeta: metav1.ObjectMeta{Namespace: shoot.Namespace, Name: shoot.Name + ".ca-cluster"},
			Data:       map[string]string{"ca.crt": string(i.ca)},
		},
	}
}
