package garden

import (
	"cmp"
	"encoding/json"
	"strings"

	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"k8s.io/utils/ptr"

	"github.com/fleetview-dev/fleetview/internal/text"
)

// Plan is the part of a Shoot's spec that decides what maintenance does to its versions.
type Plan struct {
	// Profile is namespace/name for a NamespacedCloudProfile, and otherwise the name.
	Profile string `json:"p,omitempty"`
	// The daily window is written HHMMSS+ZZZZ.
	WindowBegin string `json:"b,omitempty"`
	WindowEnd   string `json:"e,omitempty"`
	// These two are its autoUpdate.
	AutoKubernetes bool `json:"k,omitempty"`
	AutoImages     bool `json:"i,omitempty"`
	// OwnMachines means that Gardener does not manage the machines, and so not their images.
	OwnMachines bool       `json:"o,omitempty"`
	Pools       []PoolPlan `json:"w,omitempty"`
}

// PoolPlan is that of one worker.
type PoolPlan struct {
	Name string `json:"n"`
	// Kubernetes is empty if the pool follows the control plane.
	Kubernetes   string `json:"k,omitempty"`
	Image        string `json:"i,omitempty"`
	ImageVersion string `json:"v,omitempty"`
	MachineType  string `json:"m,omitempty"`
	Architecture string `json:"a,omitempty"`
	CRI          string `json:"c,omitempty"`
	// Runtimes has the further container runtimes, with spaces between.
	Runtimes string `json:"r,omitempty"`
	InPlace  bool   `json:"p,omitempty"`
}

// Plan is zero if the Shoot is Undecodable.
func (s Shoot) Plan() (plan Plan) {
	_ = json.Unmarshal([]byte(s.plan), &plan) // newShoot encoded it, or it is empty
	return plan
}

func planOf(full *gardener.Shoot) Plan {
	spec := full.Spec
	plan := Plan{Profile: ptr.Deref(spec.CloudProfileName, ""), OwnMachines: spec.CredentialsBindingName == nil && spec.SecretBindingName == nil} //nolint:staticcheck // older Shoots have these
	if reference := spec.CloudProfile; reference != nil {
		if plan.Profile = reference.Name; reference.Kind == constants.CloudProfileReferenceKindNamespacedCloudProfile {
			plan.Profile = full.Namespace + "/" + reference.Name
		}
	}
	maintenance := ptr.Deref(spec.Maintenance, gardener.Maintenance{})
	if window := maintenance.TimeWindow; window != nil {
		plan.WindowBegin, plan.WindowEnd = text.Name(window.Begin), text.Name(window.End)
	}
	if auto := maintenance.AutoUpdate; auto != nil {
		plan.AutoKubernetes, plan.AutoImages = auto.KubernetesVersion, ptr.Deref(auto.MachineImageVersion, false)
	}
	for _, worker := range spec.Provider.Workers {
		plan.Pools = append(plan.Pools, planOfPool(worker))
	}
	return plan
}

func planOfPool(worker gardener.Worker) PoolPlan {
	image, cri := ptr.Deref(worker.Machine.Image, gardener.ShootMachineImage{}), ptr.Deref(worker.CRI, gardener.CRI{})
	var runtimes []string
	for _, runtime := range cri.ContainerRuntimes {
		runtimes = append(runtimes, runtime.Type)
	}
	strategy := ptr.Deref(worker.UpdateStrategy, gardener.AutoRollingUpdate)
	return PoolPlan{
		Name: text.Name(worker.Name), Kubernetes: text.Name(ptr.Deref(ptr.Deref(worker.Kubernetes, gardener.WorkerKubernetes{}).Version, "")),
		Image: text.Name(image.Name), ImageVersion: text.Name(ptr.Deref(image.Version, "")),
		MachineType: text.Name(worker.Machine.Type), Architecture: ptr.Deref(worker.Machine.Architecture, constants.ArchitectureAMD64),
		CRI: string(cmp.Or(cri.Name, gardener.CRINameContainerD)), Runtimes: strings.Join(runtimes, " "),
		InPlace: strategy == gardener.AutoInPlaceUpdate || strategy == gardener.ManualInPlaceUpdate,
	}
}
