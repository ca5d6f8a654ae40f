package fleet

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// Cause is why a cluster needs attention: one of those below, one of Gardener's error codes, or the type of a condition that we do not know.
type Cause string

// Our own causes, spelled as in the catalog and in searches.
const (
	CauseSeed             Cause = "seed_unhealthy"
	CauseOperationFailed  Cause = "operation_failed"
	CauseOperationStalled Cause = "operation_stalled"
	CauseUnscheduled      Cause = "unscheduled"
	CauseNotStarted       Cause = "operation_not_started"
	CauseSyncFailed       Cause = "sync_failed"
	CausePoolFailed       Cause = "pool_failed"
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
	CauseSeed:             {Explanation{"Seed unhealthy", "If the seed is still unhealthy, mend that first."}, false},
	CauseOperationFailed:  {Explanation{"Operation failed", "Read Gardener's error, and mend what it names."}, false},
	CauseOperationStalled: {Explanation{"Operation stalled", "It has made no progress for an hour. Read what it waits for, and the gardenlet's log."}, false},
	CauseUnscheduled:      {Explanation{"No seed takes it", "Read the scheduler's reason. Make room on a seed that suits the Shoot, or add one."}, false},
	CauseNotStarted:       {Explanation{"Operation not started", "Check the gardenlet's log, and that the Shoot has no annotation shoot.gardener.cloud/ignore."}, false},
	CausePoolFailed:       {Explanation{"Pool failed", "Mend what Fundament says of the pool."}, false},
	CauseSyncFailed:       {Explanation{"Sync failed", "Fundament could not bring it into Gardener. Mend the error, and sync again."}, false},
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
	"ERR_RETRYABLE_CONFIGURATION_PROBLEM": {Explanation{"Wrong configuration, retried", "Correct what the error names."}, true},
	"ERR_PROBLEMATIC_WEBHOOK":             {Explanation{"Problematic webhook", "Make the webhook leave kube-system alone, or fail open."}, true},
	"ERR_INFRA_RATE_LIMITS_EXCEEDED":      {Explanation{"Cloud rate limit", "This often passes. If it lasts, find what else uses the account."}, false},
	"ERR_RETRYABLE_INFRA_DEPENDENCIES":    {Explanation{"Cloud not ready", "This often passes. If it lasts, check the provider's status."}, false},
}

// Causes returns those that this release knows, in alphabetical order.
func Causes() []Cause { return slices.Sorted(maps.Keys(causes)) }

// Explain names the cause, and says what to do.
func (c Cause) Explain() Explanation {
	return cmp.Or(causes[c].Explanation, Explanation{string(c), "Read Gardener's message."})
}

// IsCode reports whether it is spelled like one of Gardener's error codes.
func (c Cause) IsCode() bool { return strings.HasPrefix(string(c), "ERR_") }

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

// retryAdvice is needed because mending the cause does not move a Shoot that has failed.
const retryAdvice = "annotate the Shoot with gardener.cloud/operation=retry."

// Advice says what to do about the cause, for a Shoot with this last operation.
func (c Cause) Advice(operation Operation) string {
	if !operation.GivenUp() {
		return c.Explain().Advice
	}
	return c.Explain().Advice + " Gardener has stopped trying, so then " + retryAdvice
}

// GeneralAdvice is Advice for any cluster with the cause.
func (c Cause) GeneralAdvice() string {
	if !c.IsCode() && c != CauseOperationFailed {
		return c.Explain().Advice
	}
	return c.Explain().Advice + " Where Gardener has stopped trying, then " + retryAdvice
}
