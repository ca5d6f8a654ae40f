package forecast

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/Masterminds/semver/v3"
	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"

	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// versions is what a Shoot's spec has at some time.
type versions struct {
	controlPlane string
	pools        []fleet.WorkerPool
}

// maintenance is what Gardener would make of a Shoot in one window.
type maintenance struct {
	versions
	window  window
	changed bool
	forced  []fleet.ForcedUpgrade
	// capped means that a pool is raised only as far as its control plane.
	capped bool
}

// maintain goes in Gardener's order, so an image is chosen for the kubelet from before.
func maintain(before versions, plan fleet.Plan, r *rules, w window) maintenance {
	m := maintenance{versions: before, window: w}
	m.pools = slices.Clone(before.pools)
	if !plan.OwnMachines {
		m.maintainImages(r, plan.AutoImages)
	}
	m.apply(fleet.ForcedUpgrade{Component: fleet.Kubernetes}, &m.controlPlane, r.kubernetes(m.controlPlane, plan.AutoKubernetes))
	m.maintainKubelets(r, plan.AutoKubernetes)
	return m
}

func (m *maintenance) maintainImages(r *rules, auto bool) {
	var stopped string
	for i := range m.pools {
		pool := &m.pools[i]
		if pool.ImageVersion == "" {
			continue
		}
		d := r.image(*pool, cmp.Or(pool.Kubernetes, m.controlPlane), auto)
		stopped = cmp.Or(stopped, d.stopsImages)
		if stopped != "" {
			d.to = ""
			d.obstacle = stopped
		}
		m.apply(fleet.ForcedUpgrade{Component: fleet.MachineImage, Worker: pool.Name, Image: pool.Image}, &pool.ImageVersion, d)
	}
}

func (m *maintenance) maintainKubelets(r *rules, auto bool) {
	for i := range m.pools {
		pool := &m.pools[i]
		if pool.Kubernetes == "" {
			continue
		}
		d := r.kubernetes(pool.Kubernetes, auto)
		if d.to != "" && newer(d.to, m.controlPlane) {
			d.to = m.controlPlane
			if !newer(d.to, pool.Kubernetes) {
				d.to = ""
				d.obstacle = "The pool cannot pass its control plane, which stays at " + m.controlPlane + "."
			}
			m.capped = m.capped || d.to != ""
		}
		m.apply(fleet.ForcedUpgrade{Component: fleet.Kubernetes, Worker: pool.Name}, &pool.Kubernetes, d)
	}
}

func (m *maintenance) apply(step fleet.ForcedUpgrade, version *string, d decision) {
	if d.forced {
		step.From = *version
		step.To = d.to
		step.Minor = d.to != "" && crossesMinor(*version, d.to)
		step.Expires = d.expires
		step.WindowStart = new(m.window.start)
		step.WindowEnd = new(m.window.end)
		step.Obstacle = d.obstacle
		m.forced = append(m.forced, step)
	}
	if d.to != "" && d.to != *version {
		*version = d.to
		m.changed = true
	}
}

// mostMinorsBehind is how far Gardener lets a pool fall behind its control plane.
const mostMinorsBehind = 3

// refusalOf says why the garden's validation will refuse a maintenance, or is empty. It takes all changes or none.
func (p *Profile) refusalOf(m maintenance) string {
	const consequence = "The garden will refuse this maintenance, and nothing later can be predicted: "
	if !m.changed {
		return ""
	}
	listed := slices.ContainsFunc(p.spec.Kubernetes.Versions, func(v gardener.ExpirableVersion) bool { return v.Version == m.controlPlane })
	if m.capped && !listed {
		return consequence + fmt.Sprintf("a pool would follow its control plane to %s, which the profile lacks.", m.controlPlane)
	}
	for _, pool := range m.pools {
		kubelet := cmp.Or(pool.Kubernetes, m.controlPlane)
		if allowed := p.kubelets[pool.FullImage()]; allowed != nil && !allowed.Check(semver.MustParse(kubelet)) {
			return consequence + fmt.Sprintf("the image %s does not support Kubernetes %s.", pool.FullImage(), kubelet)
		}
		if kubelet != m.controlPlane && semver.MustParse(m.controlPlane).Minor() > semver.MustParse(kubelet).Minor()+mostMinorsBehind {
			return consequence + fmt.Sprintf("a pool on %s would be over %d minor versions behind %s.", kubelet, mostMinorsBehind, m.controlPlane)
		}
	}
	return ""
}

func crossesMinor(from, to string) bool {
	a := semver.MustParse(from)
	b := semver.MustParse(to)
	return a.Major() != b.Major() || a.Minor() != b.Minor()
}

func newer(a, b string) bool { return semver.MustParse(a).GreaterThan(semver.MustParse(b)) }
