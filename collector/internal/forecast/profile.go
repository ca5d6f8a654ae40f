package forecast

import (
	"fmt"
	"slices"
	"sort"
	"time"

	"github.com/Masterminds/semver/v3"
	"github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// Profile is a cloud profile over time. It remembers its decisions, of which a fleet needs few. It is not safe for concurrent use.
type Profile struct {
	spec gardener.CloudProfileSpec
	// fault says why Gardener's helpers cannot work with it.
	fault string
	// dates are when some version enters a new stage, in order. periods has the rules before the first, and after each.
	dates   []time.Time
	periods []*rules
	// kubelets has the versions that an image supports, by its name:version, if it limits them.
	kubelets map[string]*semver.Constraints
}

// maxDatesTimesVersions bounds the work that one profile can cause.
const maxDatesTimesVersions = 1_000_000

// NewProfile does not change the spec.
func NewProfile(spec gardener.CloudProfileSpec) *Profile {
	p := &Profile{spec: spec}
	var names []string
	eachVersion(&spec, func(version *gardener.ExpirableVersion) {
		names = append(names, version.Version)
		for _, stage := range helper.ToLifecycleStages(*version) {
			if stage.StartTime != nil {
				p.dates = append(p.dates, stage.StartTime.UTC())
			}
		}
	})
	slices.SortFunc(p.dates, time.Time.Compare)
	p.dates = slices.CompactFunc(p.dates, time.Time.Equal)
	p.periods = make([]*rules, len(p.dates)+1)
	p.fault = faultIn("Its cloud profile", names)
	if len(p.dates)*len(names) > maxDatesTimesVersions {
		p.fault = fmt.Sprintf("Its cloud profile has %d versions and %d dates, which is too many to play through.", len(names), len(p.dates))
	}
	if len(spec.Kubernetes.Versions) == 0 {
		p.fault = "Its cloud profile lists no Kubernetes version. Gardener may not have filled it in yet."
	}
	p.readKubeletConstraints()
	return p
}

func (p *Profile) readKubeletConstraints() {
	p.kubelets = map[string]*semver.Constraints{}
	for _, image := range p.spec.MachineImages {
		for _, version := range image.Versions {
			written := version.KubeletVersionConstraint
			if written == nil {
				continue
			}
			constraint, err := semver.NewConstraint(*written)
			if err != nil {
				p.fault = fmt.Sprintf("Its cloud profile has the kubelet constraint %.80q, which cannot be read.", *written)
			}
			p.kubelets[fleet.WorkerPool{Image: image.Name, ImageVersion: version.Version}.FullImage()] = constraint
		}
	}
}

// faultIn guards the helpers, some of which panic on what is no version.
func faultIn(subject string, versions []string) string {
	for _, version := range versions {
		if _, err := semver.NewVersion(version); err != nil {
			return fmt.Sprintf("%s has the version %.80q, which cannot be read.", subject, version)
		}
	}
	return ""
}

func eachVersion(spec *gardener.CloudProfileSpec, visit func(*gardener.ExpirableVersion)) {
	for i := range spec.Kubernetes.Versions {
		visit(&spec.Kubernetes.Versions[i])
	}
	for _, image := range spec.MachineImages {
		for i := range image.Versions {
			visit(&image.Versions[i].ExpirableVersion)
		}
	}
}

// at returns the rules at a time, and the date on which they end, if they do.
func (p *Profile) at(t time.Time) (_ *rules, until *time.Time) {
	i := sort.Search(len(p.dates), func(i int) bool { return !p.dates[i].Before(t) })
	if p.periods[i] == nil {
		p.periods[i] = &rules{specAt: func() gardener.CloudProfileSpec { return p.specAt(t) }, decisions: map[cacheKey]decision{}}
	}
	if i < len(p.dates) {
		until = &p.dates[i]
	}
	return p.periods[i], until
}

// yearsBack puts every date within the horizon into the past, because the helpers ask the real clock. The calendar repeats after so many.
const yearsBack = 400

// specAt returns a copy in which each version has only the stage that it is in at t, moved back by yearsBack.
func (p *Profile) specAt(t time.Time) gardener.CloudProfileSpec {
	spec := p.spec
	spec.Kubernetes.Versions = slices.Clone(spec.Kubernetes.Versions)
	spec.MachineImages = slices.Clone(spec.MachineImages)
	for i, image := range spec.MachineImages {
		spec.MachineImages[i].Versions = slices.Clone(image.Versions)
		if image.UpdateStrategy == nil {
			spec.MachineImages[i].UpdateStrategy = new(gardener.UpdateStrategyMajor)
		}
	}
	eachVersion(&spec, func(version *gardener.ExpirableVersion) {
		current := gardener.LifecycleStage{Classification: gardener.ClassificationUnavailable}
		for _, stage := range helper.ToLifecycleStages(*version) {
			if stage.StartTime == nil || stage.StartTime.Time.Before(t) {
				current = stage
			}
		}
		if current.StartTime != nil {
			current.StartTime = &metav1.Time{Time: current.StartTime.UTC().AddDate(-yearsBack, 0, 0)}
		}
		*version = gardener.ExpirableVersion{Version: version.Version, Lifecycle: []gardener.LifecycleStage{current}}
	})
	return spec
}
