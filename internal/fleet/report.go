package fleet

import (
	"slices"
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
	Muted bool           `json:"muted,omitempty"`
	Pools []PoolVersions `json:"pools,omitempty"`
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
}

// StalledAfter is how long an operation may go without progress.
const StalledAfter = time.Hour

// Stalled reports whether the operation is under way, and has not moved for StalledAfter.
func (o Operation) Stalled(now time.Time) bool {
	return (o.State == "Processing" || o.State == "Pending") && !o.Updated.IsZero() && now.Sub(o.Updated) >= StalledAfter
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

// Condition is a condition or a constraint, of a Shoot or of a Seed.
type Condition struct {
	Type string `json:"type"`
	// Status is True, False, Unknown or Progressing.
	Status  string    `json:"status"`
	Reason  string    `json:"reason,omitempty"`
	Message string    `json:"message,omitempty"`
	Codes   []Cause   `json:"codes,omitempty"`
	Since   time.Time `json:"since,omitzero"`
}

// Failing is false for Progressing, which is normal after each reconcile.
func (c Condition) Failing() bool { return c.Status == "False" || c.Status == "Unknown" }

// Maintenance is a run of Gardener's daily maintenance.
type Maintenance struct {
	State         string    `json:"state"`
	Description   string    `json:"description,omitempty"`
	FailureReason string    `json:"failure_reason,omitempty"`
	Triggered     time.Time `json:"triggered,omitzero"`
	// Updated is when one last had something to do. Older Gardeners do not say.
	Updated time.Time `json:"updated,omitzero"`
}

// PoolVersions is what a worker's spec asks for.
type PoolVersions struct {
	Worker string `json:"worker"`
	// Image is name:version. Kubernetes is empty if the pool follows the control plane.
	Image      string `json:"image,omitempty"`
	Kubernetes string `json:"kubernetes,omitempty"`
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
