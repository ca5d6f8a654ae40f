// Package forecast predicts which versions Gardener's maintenance will force, and when. It plays the
// maintenance windows through, one after the other. Each choice of a version is made by Gardener's own helpers.
package forecast

import (
	"cmp"
	"slices"
	"time"

	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// horizonYears is beyond the longest range that can be asked for. Profiles write the year 9999 for never.
const horizonYears = 11

// Unpredictable stands for all upgrades of a Shoot about which nothing can be said.
func Unpredictable(shoot fleet.ShootFacts, why string) []fleet.ForcedUpgrade {
	return []fleet.ForcedUpgrade{{Component: fleet.Kubernetes, Step: 1, From: shoot.KubernetesVersion, Obstacle: why}}
}

// Predict returns the forced upgrades of the control plane and the pools in their order, up to the first that the garden will refuse.
func (p *Profile) Predict(shoot fleet.ShootFacts, now time.Time) []fleet.ForcedUpgrade {
	if why := cmp.Or(p.fault, faultOf(shoot.KubernetesVersion, shoot.Workers)); why != "" {
		return Unpredictable(shoot, why)
	}
	report := fleet.OrZero(shoot.Report)
	current := versions{controlPlane: shoot.KubernetesVersion, pools: shoot.Workers}
	var upgrades []fleet.ForcedUpgrade

	// Each maintenance either raises a version, or changes nothing until the profile's next date.
	w := firstWindow(shoot.Plan, report.Maintenance.Triggered, now)
	for horizon := w.start.Year() + horizonYears; w.start.Year() <= horizon; {
		rules, nextDate := p.at(w.end)
		m := maintain(current, shoot.Plan, rules, w)
		rules.forget()
		refusal := p.refusalOf(m)
		upgrades = record(upgrades, m.forced, refusal)
		if refusal != "" && slices.ContainsFunc(m.forced, hasTarget) {
			break
		}
		if m.changed && refusal == "" {
			current = m.versions
			w = w.endingAfter(w.end)
		} else if nextDate != nil {
			w = w.endingAfter(*nextDate)
		} else {
			break
		}
	}
	for i, upgrade := range upgrades {
		if upgrade.Step == 1 {
			upgrades[i].Obstacle = cmp.Or(upgrade.Obstacle, obstacleIn(report))
		}
	}
	return upgrades
}

func hasTarget(u fleet.ForcedUpgrade) bool { return u.To != "" }

// record numbers the steps that one maintenance forces, and appends them.
func record(upgrades, forced []fleet.ForcedUpgrade, refusal string) []fleet.ForcedUpgrade {
	for _, step := range forced {
		var last fleet.ForcedUpgrade
		for _, earlier := range upgrades {
			if earlier.SameSubject(step) {
				last = earlier
			}
		}
		// One that has no target fails in every window.
		if last.From == step.From && !hasTarget(step) {
			continue
		}
		step.Step = last.Step + 1
		// A version may have expired before the step that leads to it.
		step.Due = fleet.Latest(cmp.Or(step.Expires, step.WindowStart), last.Due)
		step.Obstacle = cmp.Or(step.Obstacle, refusal)
		step.Blocked = refusal != "" || !hasTarget(step)
		upgrades = append(upgrades, step)
	}
	return upgrades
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
			return "The constraint MaintenancePreconditionsSatisfied fails, so the upgrade may fail or break the Shoot."
		}
	}
	if report.Maintenance.Description == rejected {
		return "The garden refused the changes of the last maintenance, and may refuse these too."
	}
	return ""
}
