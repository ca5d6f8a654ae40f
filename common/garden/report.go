package garden

import (
	"encoding/json"
	"strconv"

	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/text"
)

// Report is what a Shoot says about itself, in bounded and printable text.
type Report = fleet.Report

// IgnoreIssuesAnnotation is how the Gardener dashboard mutes a Shoot.
const IgnoreIssuesAnnotation = "dashboard.gardener.cloud/ignore-issues"

// We hold every Shoot in memory.
const maxMessage, maxItems = 500, 16

// Report returns nil if the Shoot is Undecodable.
func (s Shoot) Report() (report *Report) {
	_ = json.Unmarshal([]byte(s.report), &report) // newShoot encoded it, or it is empty
	return report
}

func reportOf(full *gardener.Shoot, failing bool) Report {
	notTrue := func(c gardener.Condition) bool { return c.Status != gardener.ConditionTrue }
	report := Report{Conditions: conditionsOf(full.Status.Conditions, notTrue), Constraints: conditionsOf(full.Status.Constraints, notTrue)}
	report.Muted, _ = strconv.ParseBool(full.Annotations[IgnoreIssuesAnnotation]) // anything else mutes nothing
	if last := full.Status.LastOperation; last != nil {
		report.Operation = fleet.Operation{
			Type: text.Name(string(last.Type)), State: text.Name(string(last.State)), Description: text.Line(last.Description, fleet.MaxDescription),
			Progress: last.Progress, Updated: last.LastUpdateTime.UTC(), Failing: failing,
		}
	}
	for _, e := range first(full.Status.LastErrors) {
		report.Errors = append(report.Errors, fleet.ShootError{Codes: codesOf(e.Codes), Description: text.Line(e.Description, fleet.MaxDescription)})
	}
	if last := full.Status.LastMaintenance; last != nil {
		report.Maintenance = fleet.Maintenance{
			State: text.Name(string(last.State)), Description: text.Line(last.Description, maxMessage),
			FailureReason: text.Line(ptr.Deref(last.FailureReason, ""), maxMessage), Triggered: last.TriggeredTime.UTC(),
			Updated: ptr.Deref(last.LastUpdateTime, metav1.Time{}).UTC(),
		}
	}
	for _, worker := range full.Spec.Provider.Workers {
		pool := planOfPool(worker)
		versions := fleet.PoolVersions{Worker: pool.Name, Kubernetes: pool.Kubernetes}
		if pool.Image != "" {
			versions.Image = pool.Image + ":" + pool.ImageVersion
		}
		report.Pools = append(report.Pools, versions)
	}
	return report
}

func conditionsOf(all []gardener.Condition, wanted func(gardener.Condition) bool) (kept []fleet.Condition) {
	for _, c := range all {
		if wanted(c) {
			kept = append(kept, fleet.Condition{
				Type: text.Name(string(c.Type)), Status: text.Name(string(c.Status)), Reason: text.Name(c.Reason),
				Message: text.Line(c.Message, maxMessage), Codes: codesOf(c.Codes), Since: c.LastTransitionTime.UTC(),
			})
		}
	}
	return first(kept)
}

func codesOf(all []gardener.ErrorCode) (codes []fleet.Cause) {
	for _, code := range first(all) {
		codes = append(codes, fleet.Cause(text.Name(string(code))))
	}
	return codes
}

func first[T any](items []T) []T { return items[:min(len(items), maxItems)] }
