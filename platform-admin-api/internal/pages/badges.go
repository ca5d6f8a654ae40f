package pages

import (
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// badge is a status as shown. Tone picks its color and its symbol.
type badge struct{ Text, Tone string }

// statusBadge never lets a stale or failing cluster pass for one that is simply running.
func statusBadge(status fleet.Status, stale, failing bool) badge {
	b := badge{Text: capital(string(status)), Tone: "idle"}
	switch status {
	case fleet.Running:
		b.Tone = "good"
	case fleet.Provisioning, fleet.Starting, fleet.Upgrading:
		b.Tone = "busy"
	}
	switch {
	case stale:
		b = badge{Text: b.Text + ", stale", Tone: "warn"}
	case failing:
		b = badge{Text: b.Text + ", collection failing", Tone: "warn"}
	}
	if status.NeedsAttention() {
		b.Tone = "bad"
	}
	return b
}

func shootHealth(shoot fleet.Shoot) string {
	switch {
	case shoot.Hibernated:
		return "Hibernated"
	case shoot.Hibernating:
		return "On its way into hibernation"
	case shoot.Healthy == nil:
		return "Not judged yet"
	case *shoot.Healthy:
		return "Healthy"
	}
	return "Unhealthy"
}
