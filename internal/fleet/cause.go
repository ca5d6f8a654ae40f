package fleet

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/fleetview-dev/fleetview/internal/text"
)

// Cause is why a cluster needs attention: one of those below, or one of Gardener's error codes.
type Cause string

// Our own causes, spelled as in the catalog and in searches.
const (
	CauseSeed             Cause = "seed_unhealthy"
	CauseOperationFailed  Cause = "operation_failed"
	CauseOperationStalled Cause = "operation_stalled"
	CauseSyncFailed       Cause = "sync_failed"
	CauseLost             Cause = "shoot_lost"
	CauseAPIServer        Cause = "api_server"
	CauseControlPlane     Cause = "control_plane"
	CauseNodes            Cause = "nodes"
	CauseSystemComponents Cause = "system_components"
	CauseObservability    Cause = "observability"
	CauseUnexplained      Cause = "unexplained"
)

// Owner is who can mend a cause.
type Owner string

// The owners.
const (
	Tenant   Owner = "tenant"
	Platform Owner = "platform"
)

var causes = map[Cause]struct {
	Explanation
	tenant bool
}{
	CauseSeed:             {Explanation{"Seed unhealthy", "Mend the seed first. Until then Gardener may neither operate nor check its shoots."}, false},
	CauseOperationFailed:  {Explanation{"Operation failed", "Read Gardener's error. Once it has given up, annotate the Shoot with gardener.cloud/operation=retry."}, false},
	CauseOperationStalled: {Explanation{"Operation stalled", "It has made no progress for an hour. Read what it waits for, and the gardenlet's log."}, false},
	CauseSyncFailed:       {Explanation{"Sync failed", "Fundament could not bring the cluster or a pool into Gardener. Mend its error, and sync again."}, false},
	CauseLost:             {Explanation{"Shoot lost", "Fundament can no longer find the Shoot. Check whether it was deleted or lost its label."}, false},
	CauseAPIServer:        {Explanation{"API server unavailable", "Check kube-apiserver and etcd in the control-plane namespace."}, false},
	CauseControlPlane:     {Explanation{"Control plane unhealthy", "Check the pods in the control-plane namespace."}, false},
	CauseNodes:            {Explanation{"Nodes not ready", "Check the machines of the pool that the message names."}, false},
	CauseSystemComponents: {Explanation{"System components unhealthy", "Check the pods in the shoot's kube-system, and its tunnel."}, false},
	CauseObservability:    {Explanation{"Observability unhealthy", "Check monitoring and logging in the control-plane namespace."}, false},
	CauseUnexplained:      {Explanation{"No reason given", "The status says that something is wrong, and nothing that we read says what."}, false},

	"ERR_INFRA_UNAUTHENTICATED":           {Explanation{"Cloud credentials invalid", "Renew the credentials that the Shoot is bound to."}, true},
	"ERR_INFRA_UNAUTHORIZED":              {Explanation{"Cloud permissions missing", "Give the Shoot's cloud account the permission that the error names."}, true},
	"ERR_INFRA_QUOTA_EXCEEDED":            {Explanation{"Cloud quota exceeded", "Raise the account's quota, or ask for less."}, true},
	"ERR_INFRA_DEPENDENCIES":              {Explanation{"Cloud resources in the way", "Remove what others have put into the shoot's network, or restore what it needs."}, true},
	"ERR_INFRA_RESOURCES_DEPLETED":        {Explanation{"Cloud out of stock", "Choose another machine type or zone."}, true},
	"ERR_CLEANUP_CLUSTER_RESOURCES":       {Explanation{"Objects block the deletion", "Remove the objects in the cluster that cannot be deleted, or their finalizers."}, true},
	"ERR_CONFIGURATION_PROBLEM":           {Explanation{"Wrong configuration", "Correct the Shoot, or the object in the cluster that the error names."}, true},
	"ERR_RETRYABLE_CONFIGURATION_PROBLEM": {Explanation{"Wrong configuration, retried", "Correct what the error names. Gardener keeps trying."}, true},
	"ERR_PROBLEMATIC_WEBHOOK":             {Explanation{"Problematic webhook", "Make the webhook leave kube-system alone, or fail open."}, true},
	"ERR_INFRA_RATE_LIMITS_EXCEEDED":      {Explanation{"Cloud rate limit", "This often passes. If it lasts, find what else uses the account."}, false},
	"ERR_RETRYABLE_INFRA_DEPENDENCIES":    {Explanation{"Cloud not ready", "Gardener keeps trying. If it lasts, check the provider's status."}, false},
}

// conditionCauses are in the order in which one failure leads to the next.
var conditionCauses = []struct {
	condition string
	cause     Cause
}{
	{"APIServerAvailable", CauseAPIServer}, {"ControlPlaneHealthy", CauseControlPlane}, {"EveryNodeReady", CauseNodes},
	{"SystemComponentsHealthy", CauseSystemComponents}, {"ObservabilityComponentsHealthy", CauseObservability},
}

// Causes returns those that this release knows, in alphabetical order.
func Causes() []Cause { return slices.Sorted(maps.Keys(causes)) }

// Explain names the cause, and says what to do.
func (c Cause) Explain() Explanation {
	return cmp.Or(causes[c].Explanation, Explanation{Name: string(c)})
}

func (c Cause) ofTenant() bool { return causes[c].tenant }

// Owner is empty for no cause. A code that we do not know is the platform's.
func (c Cause) Owner() Owner {
	switch {
	case c == "":
		return ""
	case c.ofTenant():
		return Tenant
	}
	return Platform
}

// Trouble is why a cluster needs attention. Its Cause is empty if it needs none.
type Trouble struct {
	Cause Cause
	// Detail is the cause in the words of Gardener or Fundament, and may be empty.
	Detail string
	// Muted is as in Report, also without a cause.
	Muted bool
}

// Diagnose sets the cluster's Trouble, and its start if the status has not told that. shoot and seed may be zero.
func (c *Cluster) Diagnose(shoot Shoot, seed Seed, now time.Time) {
	report := OrZero(shoot.Report)
	c.Trouble = Trouble{Muted: report.Muted}
	stalled := report.Operation.Stalled(now)
	if !c.Live || (!c.Status.NeedsAttention() && !report.Operation.Failing && c.FailedSync == nil && !stalled) {
		return
	}
	cause, detail := c.causeOf(report, seed, stalled)
	c.Cause = cause
	c.Detail = text.Line(detail, MaxDescription)

	if c.NeedsAttentionSince == nil {
		c.NeedsAttentionSince = Earliest(shoot.FailingSince, OrZero(c.FailedSync).At)
		if stalled {
			c.NeedsAttentionSince = Earliest(c.NeedsAttentionSince, &report.Operation.Updated)
		}
	}
}

// causeOf takes the first that applies, from the widest to the narrowest.
func (c *Cluster) causeOf(report Report, seed Seed, stalled bool) (Cause, string) {
	failing := report.FailingConditions()
	var coded []ShootError
	for _, condition := range failing {
		coded = append(coded, ShootError{condition.Codes, condition.Message})
	}
	switch code, message := firstCode(coded); {
	case seed.Unhealthy():
		return CauseSeed, seed.Fault()
	case report.Operation.Failing:
		code, message = firstCode(report.Errors)
		if code != "" {
			return code, message
		}
		if len(report.Errors) > 0 {
			return CauseOperationFailed, report.Errors[0].Description
		}
		return CauseOperationFailed, report.Operation.Description
	case c.Status == Lost:
		return CauseLost, OrZero(c.StatusMessage)
	case c.FailedSync != nil:
		return CauseSyncFailed, c.FailedSync.Error
	case code != "":
		return code, message
	case stalled:
		return CauseOperationStalled, report.Operation.Description
	}
	for _, known := range conditionCauses {
		if i := slices.IndexFunc(failing, func(c Condition) bool { return c.Type == known.condition }); i >= 0 {
			return known.cause, failing[i].Message
		}
	}
	return CauseUnexplained, OrZero(c.StatusMessage)
}

// firstCode prefers a user error, because the rest cannot pass until that is mended.
func firstCode(errors []ShootError) (code Cause, description string) {
	for _, e := range errors {
		for _, candidate := range e.Codes {
			if code == "" || (candidate.ofTenant() && !code.ofTenant()) {
				code = candidate
				description = e.Description
			}
		}
	}
	return code, description
}

// FailedSync is Fundament's latest sync of a cluster, or of one of its pools, if that has failed.
type FailedSync struct {
	Error string
	// At is nil if it is unknown.
	At *time.Time
}
