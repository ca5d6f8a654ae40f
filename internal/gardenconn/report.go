package gardenconn

import (
	"strconv"
	"strings"
	"time"

	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/text"
)

// ignoreIssuesAnnotation is how the Gardener dashboard mutes a Shoot.
const ignoreIssuesAnnotation = "dashboard.gardener.cloud/ignore-issues"

// We hold every Shoot in memory, and a description can quote whole logs.
const (
	maxMessage = 500
	maxItems   = 16
)

func readReport(full *gardener.Shoot) *fleet.Report {
	notGood := func(c gardener.Condition) bool {
		return !fleet.Condition{Type: string(c.Type), Status: string(c.Status)}.Good()
	}
	report := &fleet.Report{
		Operation:   readOperation(full),
		Conditions:  conditionsOf(full.Status.Conditions, notGood),
		Constraints: conditionsOf(full.Status.Constraints, notGood),
	}
	report.Muted, _ = strconv.ParseBool(full.Annotations[ignoreIssuesAnnotation]) // anything else mutes nothing
	for _, e := range first(full.Status.LastErrors) {
		report.Errors = append(report.Errors, fleet.ShootError{Codes: codesOf(e.Codes), Description: text.Line(e.Description, fleet.MaxDescription)})
	}
	if last := full.Status.LastMaintenance; last != nil {
		report.Maintenance = fleet.Maintenance{
			State:         text.Name(string(last.State)),
			Description:   text.Line(last.Description, maxMessage),
			FailureReason: text.Line(fleet.OrZero(last.FailureReason), maxMessage),
			Triggered:     last.TriggeredTime.UTC(),
			Updated:       fleet.OrZero(last.LastUpdateTime).UTC(),
		}
	}
	return report
}

func readOperation(full *gardener.Shoot) fleet.Operation {
	last := full.Status.LastOperation
	if last == nil {
		return fleet.Operation{}
	}
	operation := fleet.Operation{
		Type:        text.Name(string(last.Type)),
		State:       text.Name(string(last.State)),
		Description: text.Line(last.Description, fleet.MaxDescription),
		Progress:    last.Progress,
		Updated:     last.LastUpdateTime.UTC(),
	}
	fail := func(description string, at time.Time) fleet.Operation {
		operation.Failing = true
		operation.Error = text.Line(description, maxMessage)
		operation.FailedAt = at
		return operation
	}
	// The gardenlet retries this one for ever, as Processing and with a new time.
	outOfSync := last.State == gardener.LastOperationStateProcessing && strings.HasPrefix(last.Description, "Shoot cannot be synced with Seed")
	if last.State == gardener.LastOperationStateError || last.State == gardener.LastOperationStateFailed || outOfSync {
		return fail(last.Description, operation.Updated)
	}
	if !operation.Unfinished() {
		return operation
	}
	// Gardener keeps these through a retry, and removes each when its task has succeeded.
	// A deletion inherits those of the operation before, and never runs most of their tasks.
	for _, kept := range full.Status.LastErrors {
		at := fleet.OrZero(kept.LastUpdateTime).UTC()
		if !at.Before(fleet.OrZero(full.DeletionTimestamp).Time) {
			return fail(kept.Description, at)
		}
	}
	return operation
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
