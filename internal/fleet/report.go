package fleet

import (
	"slices"
	"strings"
	"time"
)

// MaxDescription is how many characters are kept of an error or an event's message. One can quote whole logs.
const MaxDescription = 1000

// Report is what a Shoot says about itself. Its texts are untrusted, and bounded in length and number.
// It is stored as JSON, and searches name its keys.
type Report struct {
	// Operation is zero before the first.
	Operation Operation    `json:"operation,omitzero"`
	Errors    []ShootError `json:"errors,omitempty"`
	// These two have only those that are not true.
	Conditions  []Condition `json:"conditions,omitempty"`
	Constraints []Condition `json:"constraints,omitempty"`
	// Maintenance is the last one, or zero.
	Maintenance Maintenance `json:"maintenance,omitzero"`
	// Muted means that somebody has told the Gardener dashboard to ignore its issues.
	Muted bool `json:"muted,omitempty"`
}

// Operation is a Shoot's last one, with Gardener's words for its type and state.
type Operation struct {
	Type        string    `json:"type"`
	State       string    `json:"state"`
	Description string    `json:"description,omitempty"`
	Progress    int32     `json:"progress,omitempty"`
	Updated     time.Time `json:"updated,omitzero"`
	// Failing means that it has hit an error and not got past it, whether or not Gardener tries again.
	Failing bool `json:"failing,omitempty"`
	// Error is the start of that error's description, and FailedAt its time, if it has one.
	Error    string    `json:"error,omitempty"`
	FailedAt time.Time `json:"failed_at,omitzero"`
}

// StalledAfter is how long an operation may go without progress, and a Wish without an operation.
const StalledAfter = time.Hour

// Stalled reports whether the operation is under way, and has not moved for StalledAfter.
func (o Operation) Stalled(now time.Time) bool {
	return (o.State == "Processing" || o.State == "Pending") && !o.Updated.IsZero() && now.Sub(o.Updated) >= StalledAfter
}

// Unfinished includes the state Error, after which Gardener tries again.
func (o Operation) Unfinished() bool {
	return o.State == "Pending" || o.State == "Processing" || o.State == "Error"
}

func (o Operation) movesControlPlane() bool { return o.Unfinished() && o.IsMove() }

// IsMove reports whether it is a step on the way to another seed.
func (o Operation) IsMove() bool {
	return o.Type == "Migrate" || o.Type == "Restore" || o.Type == "LiveMigrate"
}

// blamesSeed knows the gardenlet's words for a seed that is not ready. It gives those no code.
func (o Operation) blamesSeed() bool {
	return strings.HasPrefix(o.Description, "Shoot cannot be reconciled on seed")
}

// GivenUp reports whether Gardener has stopped trying.
func (o Operation) GivenUp() bool { return o.State == "Failed" }

// ShootError is one of the errors of a Shoot's last operation.
type ShootError struct {
	Codes       []Cause `json:"codes,omitempty"`
	Description string  `json:"description"`
}

// UserError reports whether Gardener holds that the tenant must mend it.
func (e ShootError) UserError() bool { return slices.ContainsFunc(e.Codes, Cause.ofTenant) }

// Maintenance is a run of Gardener's daily maintenance.
type Maintenance struct {
	State         string    `json:"state"`
	Description   string    `json:"description,omitempty"`
	FailureReason string    `json:"failure_reason,omitempty"`
	Triggered     time.Time `json:"triggered,omitzero"`
	// Updated is when one last had something to do. Older Gardeners do not say.
	Updated time.Time `json:"updated,omitzero"`
}

// Codes returns those of the errors and the conditions, each once.
func (r Report) Codes() (codes []Cause) {
	for _, e := range r.Errors {
		codes = append(codes, e.Codes...)
	}
	for _, c := range slices.Concat(r.Conditions, r.Constraints) {
		codes = append(codes, c.Codes...)
	}
	slices.Sort(codes)
	return slices.Compact(codes)
}

// FailingConditions returns those that are false or unknown.
func (r Report) FailingConditions() []Condition {
	return slices.DeleteFunc(slices.Clone(r.Conditions), func(c Condition) bool { return !c.Failing() })
}

// FailingSince returns the oldest change among the FailingConditions, or nil.
func (r Report) FailingSince() (since *time.Time) {
	for _, c := range r.FailingConditions() {
		since = Earliest(since, OrNil(c.Since))
	}
	return since
}
