package main

import (
	"time"

	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetview-dev/fleetview/dev/landscape"
)

const (
	profile       = "aws"
	currentImage  = "1877.2.0"
	oldImage      = "1592.9.0"
	quotaExceeded = "VcpuLimitExceeded: You have requested more vCPU capacity than your current limit of 64 allows for m5.xlarge."
)

func (d *demo) putProfiles() {
	in := func(days int) time.Time { return time.Now().UTC().AddDate(0, 0, days).Truncate(24 * time.Hour) }
	version := landscape.Version
	never := time.Time{}
	images := []gardener.ExpirableVersion{version(oldImage, in(40)), version(currentImage, never)}
	d.landscape.PutProfile("", profile, landscape.Profile([]gardener.ExpirableVersion{
		version("1.32.3", in(5)), version("1.32.4", in(5)), version("1.32.5", in(12)),
		version("1.33.3", in(26)), version("1.33.4", in(61)), version("1.33.5", in(200)), version("1.33.6", in(200)),
		version("1.34.3", never), version("1.34.4", never), version("1.34.5", never), version("1.34.6", never),
	}, images))
	// This one gives 1.32 more time, and has nothing after it.
	d.landscape.PutProfile("garden-customs", "extended", landscape.Profile([]gardener.ExpirableVersion{version("1.32.5", in(28))}, images))
}

// edit adds to what is changed in the Shoot's object.
func (s *scene) edit(change func(*gardener.Shoot)) {
	before := s.shoot.Edit
	s.shoot.Edit = func(shoot *gardener.Shoot) {
		before(shoot)
		change(shoot)
	}
}

// changesLater runs between the first two rounds, and tells the garden's watchers.
func (s *scene) changesLater(change func()) { s.later(func(*landscape.Shoot) { change() }) }

func (s *scene) runs(minor, patch string) {
	s.cluster.Version = minor
	s.shoot.Version = minor + "." + patch
}

func failing(kind gardener.ConditionType, status gardener.ConditionStatus, reason, message string, age time.Duration) gardener.Condition {
	return gardener.Condition{Type: kind, Status: status, Reason: reason, Message: message, LastTransitionTime: metav1.NewTime(ago(age))}
}

func (s *scene) hitsError(code gardener.ErrorCode, description string, age time.Duration) {
	at := metav1.NewTime(ago(age))
	s.edit(func(shoot *gardener.Shoot) {
		last := shoot.Status.LastOperation
		last.Description = description
		last.LastUpdateTime = at
		if last.State != gardener.LastOperationStateFailed {
			last.State = gardener.LastOperationStateError
		}
		shoot.Status.LastErrors = []gardener.LastError{{Codes: []gardener.ErrorCode{code}, Description: description, LastUpdateTime: &at}}
	})
}

func (s *scene) stalls() {
	at := metav1.NewTime(ago(3 * time.Hour))
	s.edit(func(shoot *gardener.Shoot) {
		shoot.Status.LastOperation = &gardener.LastOperation{
			Type: "Reconcile", State: "Processing", Progress: 82, Description: "Waiting until shoot worker nodes have been reconciled", LastUpdateTime: at,
		}
	})
}

func (s *scene) isMuted() {
	s.hitsError("ERR_INFRA_UNAUTHENTICATED", "AuthFailure: the provider could not validate the access credentials.", 19*24*time.Hour)
	s.edit(func(shoot *gardener.Shoot) { shoot.Annotations["dashboard.gardener.cloud/ignore-issues"] = "true" })
}

func (s *scene) hasOldNodes() {
	s.runs("1.34", "5")
	nodes := s.shoot.Nodes
	nodes[0].Kubelet = "1.33.4"
	nodes[0].System = "Garden Linux 1592.9"
	nodes[0].Cordoned = true
	nodes[1].Pressure = "DiskPressure"
	s.shoot.Alerts = map[string]string{"K8SNodeDiskPressure": "warning"}
}

func (s *scene) isMaintained() {
	s.runs("1.34", "4")
	s.changesLater(func() {
		at := metav1.Now()
		s.runs("1.34", "6")
		s.edit(func(shoot *gardener.Shoot) {
			shoot.Status.LastMaintenance = &gardener.LastMaintenance{State: "Succeeded", TriggeredTime: at, Description: `Updated Kubernetes version from "1.34.4" to "1.34.6"`}
		})
	})
}

func (s *scene) hasOldImage() {
	s.runs("1.34", "5")
	s.edit(func(shoot *gardener.Shoot) {
		pool := &shoot.Spec.Provider.Workers[0]
		pool.Machine.Image.Version = new(oldImage)
		pool.Kubernetes = &gardener.WorkerKubernetes{Version: new("1.33.3")}
	})
}

func (s *scene) hasOwnProfile() {
	s.runs("1.32", "5")
	s.edit(func(shoot *gardener.Shoot) {
		shoot.Spec.CloudProfile = &gardener.CloudProfileReference{Kind: "NamespacedCloudProfile", Name: "extended"}
	})
}

func (s *scene) hasBadWebhook() {
	s.runs("1.32", "5")
	constraint := failing("MaintenancePreconditionsSatisfied", "False", "ProblematicWebhooks", `The webhook "policy" intercepts requests for kube-system, and fails closed.`, 50*time.Hour)
	constraint.Codes = []gardener.ErrorCode{"ERR_PROBLEMATIC_WEBHOOK"}
	s.edit(func(shoot *gardener.Shoot) { shoot.Status.Constraints = []gardener.Condition{constraint} })
}

func (s *scene) hasUnlistedVersion() { s.runs("1.33", "1") }

func (s *scene) updatesItself() {
	s.runs("1.32", "3")
	s.edit(func(shoot *gardener.Shoot) { shoot.Spec.Maintenance.AutoUpdate.KubernetesVersion = true })
}
