package main

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/fleetview-dev/fleetview/dev/landscape"
)

var purposes = map[string]gardener.ShootPurpose{
	"production": "production", "edge": "production", "recovery": "production",
	"development": "development", "sandbox": "evaluation", "staging": "development",
}

// describe gives the Shoot its purpose and its labels, and what it needs to pass every check.
func (s *scene) describe() {
	name := s.cluster.Name
	rotated := new(metav1.NewTime(ago(10 * day)))
	s.edit(func(shoot *gardener.Shoot) {
		spec := &shoot.Spec
		spec.Purpose = cmp.Or(spec.Purpose, new(cmp.Or(purposes[name], "infrastructure")))
		spec.Networking = &gardener.Networking{Nodes: new("10.250.0.0/16"), Pods: new("100.96.0.0/11")}
		spec.Kubernetes.KubeControllerManager = &gardener.KubeControllerManagerConfig{NodeCIDRMaskSize: new(int32(24))}
		if *spec.Purpose == "production" {
			spec.ControlPlane = &gardener.ControlPlane{HighAvailability: &gardener.HighAvailability{FailureTolerance: gardener.FailureTolerance{Type: "zone"}}}
		} else {
			spec.Hibernation = cmp.Or(spec.Hibernation, &gardener.Hibernation{})
			spec.Hibernation.Schedules = []gardener.HibernationSchedule{{Start: new("0 20 * * 6")}}
		}
		if name == "analytics" || name == "batch" {
			spec.Provider.Type = "openstack"
			shoot.Labels["team"] = "data"
		}
		shoot.Status.Credentials = &gardener.ShootCredentials{Rotation: &gardener.ShootCredentialsRotation{
			CertificateAuthorities: &gardener.CARotation{Phase: "Completed", LastCompletionTime: rotated},
			ServiceAccountKey:      &gardener.ServiceAccountKeyRotation{Phase: "Completed", LastCompletionTime: rotated},
			ETCDEncryptionKey:      &gardener.ETCDEncryptionKeyRotation{Phase: "Completed", LastCompletionTime: rotated},
			Observability:          &gardener.ObservabilityRotation{LastCompletionTime: rotated},
			SSHKeypair:             &gardener.ShootSSHKeypairRotation{LastCompletionTime: rotated},
		}}
	})
}

func editing(change func(*gardener.Shoot)) func(*scene) { return func(s *scene) { s.edit(change) } }

// warnings make each check fail somewhere.
var warnings = map[string]func(*scene){
	"libraries/production": func(s *scene) {
		s.cluster.Created = ago(500 * day)
		s.shoot.Created = s.cluster.Created
		s.edit(func(shoot *gardener.Shoot) { shoot.Status.Credentials = nil })
	},
	"forestry/production": editing(func(shoot *gardener.Shoot) {
		shoot.Status.Constraints = []gardener.Condition{failing("CACertificateValiditiesAcceptable", "False", "ExpiringCACertificates",
			`Some CA certificates are expiring in less than 8760h0m0s, you should rotate them: "ca"`, 3*day)}
	}),
	"university/production": editing(func(shoot *gardener.Shoot) { shoot.Spec.ControlPlane = nil }),
	"transit/development": func(s *scene) {
		s.shoot.WaitingPods = 14
		pool := &s.shoot.Workers[0]
		pool.Minimum = 0
		pool.Maximum = int32(len(slices.DeleteFunc(slices.Clone(s.shoot.Nodes), func(n landscape.Node) bool { return n.Pool != pool.Name })))
		s.cluster.Pools[0].Min = 0
		s.cluster.Pools[0].Max = int(pool.Maximum)
	},
	"harbour/analytics":      editing(func(shoot *gardener.Shoot) { shoot.Spec.Networking.Pods = new("100.96.0.0/23") }),
	"statistics/analytics":   func(s *scene) { s.shoot.Etcd.MainShare = 0.83 },
	"waterworks/development": func(s *scene) { s.shoot.Etcd.DeltaAge = 5 * time.Hour },
	"land-registry/staging": editing(func(shoot *gardener.Shoot) {
		pending := &gardener.PendingWorkerUpdates{ManualInPlaceUpdate: []string{shoot.Spec.Provider.Workers[0].Name}}
		shoot.Status.InPlaceUpdates = &gardener.InPlaceUpdatesStatus{PendingWorkerUpdates: pending}
	}),
	"customs/development": editing(func(shoot *gardener.Shoot) {
		shoot.Annotations["shoot.gardener.cloud/expiration-timestamp"] = ago(-6 * day).Format(time.RFC3339)
	}),
	"statistics/development": editing(func(shoot *gardener.Shoot) { shoot.Spec.Hibernation = nil }),
}

// describeGarden gives the Projects their owners, labels and cost objects, and the seeds their room.
func (d *demo) describeGarden() {
	for i, organization := range d.fleet {
		d.landscape.EditProject("garden-"+organization.Name, func(project *gardener.Project) {
			project.Spec.Owner = &rbacv1.Subject{Kind: "Group", Name: "platform@" + organization.Name + ".example"}
			project.Labels = labels.Merge(project.Labels, labels.Set{"team": []string{"portal", "operations"}[i%2]})
			if i%5 != 4 {
				project.Annotations = map[string]string{"billing.gardener.cloud/costObject": fmt.Sprint("CC-", 4100+i%4)}
			}
		})
	}
	d.describeSeeds()
}

func (d *demo) describeSeeds() {
	d.landscape.EditSeeds(func(seed *gardener.Seed) {
		room := "40"
		if seed.Name == "eu-west-1" {
			room = "10"
		}
		seed.Status.Allocatable = corev1.ResourceList{gardener.ResourceShoots: resource.MustParse(room)}
		seed.Status.Gardener = &gardener.Gardener{Version: "v1.155.2"}
		seed.Status.KubernetesVersion = new("v1.34.5")
	})
}
