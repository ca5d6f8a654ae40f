package pages

import (
	"cmp"
	"fmt"
	"time"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/webui"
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

func (b badge) withWarnings() badge {
	if b.Tone != "good" {
		return b
	}
	return badge{Text: b.Text + ", with warnings", Tone: "warn"}
}

func conditionTone(c fleet.Condition) string {
	switch {
	case c.Failing():
		return "bad"
	case c.Status == "True":
		return "good"
	}
	return "busy"
}

var operationNames = map[string]string{
	"Create": "The creation", "Reconcile": "The last reconciliation", "Delete": "The deletion",
	"Migrate": "The move to another seed", "LiveMigrate": "The move to another seed", "Restore": "The restore on the new seed",
}

func operationInWords(o fleet.Operation, now time.Time) string {
	name := cmp.Or(operationNames[o.Type], "The last operation")
	switch {
	case o.GivenUp():
		return name + " failed, and Gardener has stopped trying."
	case o.Failing:
		return name + " hit an error, and Gardener keeps trying."
	case o.Stalled(now):
		return fmt.Sprintf("%s has been at %d%% for %s.", name, o.Progress, webui.Span(now.Sub(o.Updated)))
	case o.State == "Processing":
		return fmt.Sprintf("%s is under way, at %d%%.", name, o.Progress)
	case o.State == "Pending":
		return name + " is waiting to start."
	case o.State == "Succeeded":
		return name + " succeeded."
	}
	return name + " is in the state " + o.State + "."
}
