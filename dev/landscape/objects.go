package landscape

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/google/uuid"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// The names here are spelled out, not imported, so that a slip in the product cannot cancel out.

func gardenerKind(kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: "core.gardener.cloud/v1beta1", Kind: kind}
}

// bulk stands for the provider settings and status that make a real Shoot this large.
var bulk = strings.Repeat("provider settings ", 600)

func served(s *Shoot) metav1.Object {
	if s.Garbled != "" {
		return garbled{shootObject(s), s.Garbled}
	}
	return shootObject(s)
}

type garbled struct {
	*gardener.Shoot
	field string
}

func (g garbled) MarshalJSON() ([]byte, error) {
	sound, err := json.Marshal(g.Shoot)
	name := strconv.Quote(g.field) + ":"
	return bytes.Replace(sound, []byte(name), []byte(name+`[[]],"formerValue":`), 1), err
}

func shootObject(s *Shoot) *gardener.Shoot {
	shoot := &gardener.Shoot{
		TypeMeta: gardenerKind("Shoot"),
		ObjectMeta: metav1.ObjectMeta{
			Namespace: s.Namespace, Name: s.Name, UID: types.UID(s.uid), CreationTimestamp: metav1.NewTime(s.Created), Generation: 1 + s.generation,
			Labels:      map[string]string{"shoot.gardener.cloud/status": s.Health},
			Annotations: map[string]string{"example.com/bulk": bulk},
		},
		Spec: gardener.ShootSpec{
			Region: s.Region, SeedName: new(s.Seed), Kubernetes: gardener.Kubernetes{Version: s.Version},
			CloudProfile: &gardener.CloudProfileReference{Kind: "CloudProfile", Name: timelessProfile}, CredentialsBindingName: new("cloud"),
			Provider: gardener.Provider{Type: "aws"},
		},
		Status: gardener.ShootStatus{
			ObservedGeneration: 1 + s.generation, TechnicalID: s.TechnicalID(), IsHibernated: s.Hibernated || s.Waking, SeedName: new(s.Seed),
			LastOperation: &gardener.LastOperation{Type: gardener.LastOperationTypeReconcile, State: gardener.LastOperationStateSucceeded},
			Conditions: []gardener.Condition{
				{Type: gardener.ShootAPIServerAvailable, Status: gardener.ConditionTrue, LastTransitionTime: metav1.NewTime(s.Created)},
			},
		},
	}
	if s.ClusterID != "" {
		shoot.Labels["fundament.io/cluster-id"] = s.ClusterID
	}
	if !s.Workerless && s.Workers == nil {
		shoot.Spec.Provider.Workers = []gardener.Worker{{Name: "worker"}}
	}
	for _, w := range s.Workers {
		shoot.Spec.Provider.Workers = append(shoot.Spec.Provider.Workers,
			gardener.Worker{Name: w.Name, Machine: gardener.Machine{Type: w.MachineType}, Minimum: w.Minimum, Maximum: w.Maximum})
	}
	if s.Hibernated || s.Hibernating {
		shoot.Spec.Hibernation = &gardener.Hibernation{Enabled: new(true)}
	}
	if s.Testing {
		shoot.Spec.Purpose = new(gardener.ShootPurposeTesting)
	}
	if s.Creating {
		shoot.Status.LastOperation = &gardener.LastOperation{Type: gardener.LastOperationTypeCreate, State: gardener.LastOperationStateFailed}
	}
	if !s.Deleting.IsZero() {
		shoot.DeletionTimestamp = new(metav1.NewTime(s.Deleting))
	}
	if s.Updating {
		shoot.Status.LastOperation.State = gardener.LastOperationStateProcessing
	}
	if last := shoot.Status.LastOperation; s.Failure != "" {
		last.State = gardener.LastOperationStateFailed
		last.Description = s.Failure
		last.LastUpdateTime = metav1.NewTime(s.UnhealthySince)
	}
	if !s.UnhealthySince.IsZero() {
		status := gardener.ConditionFalse
		if s.Health == "unknown" {
			status = gardener.ConditionUnknown
		}
		shoot.Status.Conditions = append(shoot.Status.Conditions, gardener.Condition{
			Type: gardener.ShootEveryNodeReady, Status: status, LastTransitionTime: metav1.NewTime(s.UnhealthySince),
		})
	}
	if s.Edit != nil {
		s.Edit(shoot)
	}
	return shoot
}

func projectObject(name, namespace string, labels map[string]string) *gardener.Project {
	return &gardener.Project{
		TypeMeta: gardenerKind("Project"),
		ObjectMeta: metav1.ObjectMeta{
			Name: name, UID: types.UID(ProjectUID(name).String()), Labels: labels, CreationTimestamp: metav1.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC),
		},
		Spec: gardener.ProjectSpec{Namespace: &namespace},
	}
}

// ProjectUID returns that of the Project with a name.
func ProjectUID(name string) uuid.UUID { return uuid.NewSHA1(uuid.NameSpaceDNS, []byte(name)) }

func secretObject(s *Shoot) *corev1.Secret {
	username, password, _ := s.Credentials()
	url := s.URL()
	if s.SecretURL != "" {
		url = s.SecretURL
	}
	return &corev1.Secret{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"},
		ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: s.Name + ".monitoring", Annotations: map[string]string{"prometheus-url": url}},
		Data:       map[string][]byte{"username": []byte(username), "password": []byte(password)},
	}
}

func caObject(s *Shoot) *corev1.ConfigMap {
	_, _, ca := s.Credentials()
	return &corev1.ConfigMap{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"},
		ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: s.Name + ".ca-cluster"},
		Data:       map[string]string{"ca.crt": string(ca)},
	}
}
