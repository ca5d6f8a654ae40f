// Package forecast predicts which versions Gardener's maintenance will force, and when. It plays the
// maintenance windows through, one after the other. Each choice of a version is made by Gardener's own helpers.
package forecast

import (
	"cmp"
	"slices"
	"time"

	"github.com/Masterminds/semver/v3"

	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// horizonYears is beyond the longest range that can be asked for. Profiles write the year 9999 for never.
const horizonYears = 11

// Unpredictable stands for all upgrades of a Shoot about which nothing can be said.
func Unpredictable(shoot fleet.ShootFacts, why string) []fleet.ForcedUpgrade {
	return []fleet.ForcedUpgrade{{Component: fleet.Kubernetes, UpgradeStep: fleet.UpgradeStep{From: shoot.KubernetesVersion, Obstacle: why}}}
}

// Predict returns the next forced upgrade of the control plane and of each of the pools' components, where one is coming.
func (p *Profile) Predict(shoot fleet.ShootFacts, now time.Time) []fleet.ForcedUpgrade {
	if why := cmp.Or(p.fault, faultOf(shoot.KubernetesVersion, shoot.Workers)); why != "" {
		return Unpredictable(shoot, why)
	}
	report := fleet.OrZero(shoot.Report)
	m := maintenance{plan: shoot.Plan, controlPlane: shoot.KubernetesVersion, pools: slices.Clone(shoot.Workers)}

	// Each maintenance either raises a version, or changes nothing until the profile's next date.
	m.window = firstWindow(shoot.Plan, report.Maintenance.Triggered, now)
	for horizon := m.window.start.Year() + horizonYears; m.window.start.Year() <= horizon; {
		rules, nextDate := p.at(m.window.end)
		changed := m.run(rules)
		rules.forget()
		if changed {
			m.window = m.window.endingAfter(m.window.end)
		} else if nextDate != nil {
			m.window = m.window.endingAfter(*nextDate)
		} else {
			break
		}
	}
	for i := range m.upgrades {
		m.upgrades[i].Obstacle = cmp.Or(m.upgrades[i].Obstacle, obstacleIn(report))
	}
	return m.upgrades
}

func faultOf(controlPlane string, pools []fleet.WorkerPool) string {
	versions := []string{controlPlane}
	for _, pool := range pools {
		versions = append(versions, cmp.Or(pool.Kubernetes, controlPlane), cmp.Or(pool.ImageVersion, controlPlane))
	}
	return faultIn("The Shoot", versions)
}

// rejected is how Gardener describes a maintenance of which the API server has refused every change.
const rejected = "Maintenance failed"

// obstacleIn quotes none of Gardener's texts, because the CSV goes to tenants.
func obstacleIn(report fleet.Report) string {
	for _, c := range report.Constraints {
		if c.Type == "MaintenancePreconditionsSatisfied" && c.Status == "False" {
			return "The constraint MaintenancePreconditionsSatisfied fails, so the upgrade may fail or break the cluster."
		}
	}
	if report.Maintenance.Description == rejected {
		return "The garden refused the changes of the last maintenance, and may refuse these too."
	}
	return ""
}

// maintenance is a Shoot's versions as they will be in one window.
type maintenance struct {
	plan         fleet.Plan
	controlPlane string
	pools        []fleet.WorkerPool
	window       window
	upgrades     []fleet.ForcedUpgrade
}

// run maintains the versions in Gardener's order, and reports whether one has changed.
func (m *maintenance) run(r *rules) (changed bool) {
	apply := func(of fleet.ForcedUpgrade, version *string, d decision) {
		if d.forced {
			m.record(of, *version, d)
		}
		if d.to != "" && d.to != *version {
			*version = d.to
			changed = true
		}
	}
	var stopped string
	for i := range m.pools {
		pool := &m.pools[i]
		if m.plan.OwnMachines || pool.ImageVersion == "" {
			continue
		}
		d := r.image(*pool, cmp.Or(pool.Kubernetes, m.controlPlane), m.plan.AutoImages)
		stopped = cmp.Or(stopped, d.stopsImages)
		if stopped != "" {
			d.to = ""
			d.obstacle = stopped
		}
		apply(fleet.ForcedUpgrade{Component: fleet.MachineImage, Worker: pool.Name, Image: pool.Image}, &pool.ImageVersion, d)
	}

	apply(fleet.ForcedUpgrade{Component: fleet.Kubernetes}, &m.controlPlane, r.kubernetes(m.controlPlane, m.plan.AutoKubernetes))
	for i := range m.pools {
		pool := &m.pools[i]
		if pool.Kubernetes == "" {
			continue
		}
		d := r.kubernetes(pool.Kubernetes, m.plan.AutoKubernetes)
		if d.to != "" && newer(d.to, m.controlPlane) {
			d.to = m.controlPlane
			if !newer(d.to, pool.Kubernetes) {
				d.to = ""
				d.obstacle = "The pool cannot pass its control plane, which stays at " + m.controlPlane + "."
			}
		}
		apply(fleet.ForcedUpgrade{Component: fleet.Kubernetes, Worker: pool.Name}, &pool.Kubernetes, d)
	}
	return changed
}

func (m *maintenance) record(of fleet.ForcedUpgrade, from string, d decision) {
	step := fleet.UpgradeStep{From: from, To: d.to, Expires: d.expires, WindowStart: new(m.window.start), WindowEnd: new(m.window.end), Obstacle: d.obstacle}
	step.Due = cmp.Or(step.Expires, step.WindowStart)
	if d.to != "" {
		a := semver.MustParse(from)
		b := semver.MustParse(d.to)
		step.Minor = a.Major() != b.Major() || a.Minor() != b.Minor()
	}
	i := slices.IndexFunc(m.upgrades, func(u fleet.ForcedUpgrade) bool { return u.Component == of.Component && u.Worker == of.Worker })
	if i < 0 {
		of.UpgradeStep = step
		m.upgrades = append(m.upgrades, of)
		return
	}
	last := m.upgrades[i].UpgradeStep
	if later := m.upgrades[i].Later; len(later) > 0 {
		last = later[len(later)-1]
	}
	// One that fails does so in every window.
	if last.From != from || d.to != "" {
		m.upgrades[i].Later = append(m.upgrades[i].Later, step)
	}
}

func newer(a, b string) bool { return semver.MustParse(a).GreaterThan(semver.MustParse(b)) }
