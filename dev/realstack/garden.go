//go:build e2e

package realstack

import (
	"context"
	"fmt"
	"strings"

	corev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// ProjectOf names the Project that CreateProject gives a namespace. Gardener allows ten
// letters, and it is not the namespace's own ending, so that nobody can get by on guessing.
func ProjectOf(namespace string) *corev1beta1.Project {
	return &corev1beta1.Project{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprintf("p%.9s", strings.TrimPrefix(namespace, "garden-"))}}
}

// CreateProject creates a Project, and its namespace as Gardener's controller
// would. It has Fundament's label unless organizationID is empty.
func (a *APIServer) CreateProject(ctx context.Context, namespace, organizationID string) error {
	project := ProjectOf(namespace)
	project.Spec.Namespace = &namespace
	if organizationID != "" {
		project.Labels = map[string]string{"fundament.io/organization-id": organizationID}
	}
	err := a.Apply(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		Name: namespace, Labels: map[string]string{constants.GardenRole: constants.GardenRoleProject, constants.ProjectName: project.Name},
	}})
	if err != nil {
		return err
	}
	return a.Client.Create(ctx, project)
}

// Shoot names a Shoot. It has no cluster-id label if ClusterID is empty.
type Shoot struct {
	Namespace, Name, ClusterID string
	// Workers are the names of its pools. It gets one if there are none.
	Workers []string
}

func (s Shoot) object() *corev1beta1.Shoot {
	shoot := &corev1beta1.Shoot{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: s.Name, Labels: map[string]string{"shoot.gardener.cloud/status": "healthy"}},
		Spec: corev1beta1.ShootSpec{
			CloudProfile:           &corev1beta1.CloudProfileReference{Kind: "CloudProfile", Name: "local"},
			CredentialsBindingName: new("local"),
			Kubernetes:             corev1beta1.Kubernetes{Version: kubernetesVersion + ".0"},
			Networking:             &corev1beta1.Networking{Type: new("calico")},
			Provider:               corev1beta1.Provider{Type: "local"},
			Region:                 "local",
		},
		Status: corev1beta1.ShootStatus{
			TechnicalID: "shoot--" + strings.TrimPrefix(s.Namespace, "garden-") + "--" + s.Name, SeedName: new("local"), ObservedGeneration: 1,
			LastOperation: &corev1beta1.LastOperation{Type: corev1beta1.LastOperationTypeCreate, State: corev1beta1.LastOperationStateSucceeded},
		},
	}
	if s.Workers == nil {
		s.Workers = []string{"workers"}
	}
	for _, name := range s.Workers {
		shoot.Spec.Provider.Workers = append(shoot.Spec.Provider.Workers, corev1beta1.Worker{
			Name: name, Minimum: 1, Maximum: 3,
			Machine: corev1beta1.Machine{Type: "large", Image: &corev1beta1.ShootMachineImage{Name: "linux", Version: new("1.0.0")}},
		})
	}
	if s.ClusterID != "" {
		shoot.Labels["fundament.io/cluster-id"] = s.ClusterID
	}
	return shoot
}

// CreateShoot creates a Shoot with the status of a finished creation and, unless
// monitoring is nil, the Seed, the secret and the CA that lead to its Prometheus.
func (a *APIServer) CreateShoot(ctx context.Context, shoot Shoot, monitoring *Monitoring) error {
	if monitoring != nil {
		if err := a.Client.Create(ctx, loopbackSeed()); client.IgnoreAlreadyExists(err) != nil {
			return err
		}
		if err := a.Apply(ctx, monitoring.ingress.published(shoot)...); err != nil {
			return err
		}
	}
	created := shoot.object()
	if err := a.Client.Create(ctx, created); err != nil {
		return err
	}
	created.Status = shoot.object().Status
	return a.Client.Status().Update(ctx, created)
}

// loopbackSeed is every Shoot's. Its ingress domain is the address of all their ingresses.
func loopbackSeed() *corev1beta1.Seed {
	credentials := &corev1.ObjectReference{APIVersion: "v1", Kind: "Secret", Namespace: "garden", Name: "dns"}
	return &corev1beta1.Seed{
		ObjectMeta: metav1.ObjectMeta{Name: "local"},
		Spec: corev1beta1.SeedSpec{
			Provider: corev1beta1.SeedProvider{Type: "local", Region: "local"},
			Networks: corev1beta1.SeedNetworks{Pods: "10.1.0.0/16", Services: "10.2.0.0/16"},
			Ingress:  &corev1beta1.Ingress{Domain: "127.0.0.1", Controller: corev1beta1.IngressController{Kind: "nginx"}},
			DNS: corev1beta1.SeedDNS{
				Provider: &corev1beta1.SeedDNSProvider{Type: "local", CredentialsRef: credentials},
				Internal: &corev1beta1.SeedDNSProviderConfig{Type: "local", Domain: "internal.example.com", CredentialsRef: *credentials},
			},
		},
	}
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

// identityReaders lets everybody who is signed in read the garden's name, as Gardener does. Its API server has written that.
func identityReaders() []client.Object {
	named := metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: constants.ClusterIdentity}
	return []client.Object{
		&rbacv1.Role{ObjectMeta: named, Rules: []rbacv1.PolicyRule{
			{APIGroups: []string{corev1.GroupName}, Resources: []string{"configmaps"}, ResourceNames: []string{named.Name}, Verbs: []string{"get"}},
		}},
		&rbacv1.RoleBinding{
			ObjectMeta: named,
			RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: named.Name},
			Subjects:   []rbacv1.Subject{{APIGroup: rbacv1.GroupName, Kind: rbacv1.GroupKind, Name: "system:authenticated"}},
		},
	}
}
