package fleet_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/fleetview-dev/fleetview/internal/fleet"
)

func TestDiagnose(t *testing.T) {
	now := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	failed := fleet.Operation{State: "Failed", Failing: true, Description: "the flow"}
	processing := func(age time.Duration) fleet.Operation {
		return fleet.Operation{State: "Processing", Updated: now.Add(-age), Description: "waiting"}
	}
	errors := func(codes ...fleet.Cause) (all []fleet.ShootError) {
		for _, code := range codes {
			all = append(all, fleet.ShootError{Codes: []fleet.Cause{code}, Description: "of " + string(code)})
		}
		return all
	}
	nodes := fleet.Condition{Type: "EveryNodeReady", Status: "False", Message: "a node"}
	coded := fleet.Condition{Type: "SystemComponentsHealthy", Status: "False", Message: "a pod", Codes: []fleet.Cause{"ERR_CONFIGURATION_PROBLEM"}}
	seed := func(kind, status string) fleet.Seed {
		return fleet.Seed{Name: "s", Conditions: []fleet.Condition{{Type: kind, Status: status}}}
	}
	for name, c := range map[string]struct {
		status fleet.Status
		report fleet.Report
		seed   fleet.Seed
		sync   *fleet.FailedSync
		want   string
	}{
		"all well":                      {status: fleet.Running},
		"all well on an unhealthy seed": {status: fleet.Running, seed: seed("GardenletReady", "Unknown")},
		"59 minutes without progress":   {status: fleet.Running, report: fleet.Report{Operation: processing(59 * time.Minute)}},
		"old errors of a success":       {status: fleet.Running, report: fleet.Report{Operation: fleet.Operation{State: "Succeeded"}, Errors: errors("ERR_INFRA_DEPENDENCIES")}},

		"an hour without progress": {status: fleet.Running, report: fleet.Report{Operation: processing(time.Hour)}, want: "operation_stalled platform waiting"},
		"a failure":                {status: fleet.Running, report: fleet.Report{Operation: failed}, want: "operation_failed platform the flow"},
		"a rate limit": {status: fleet.Error, report: fleet.Report{Operation: failed, Errors: errors("ERR_INFRA_RATE_LIMITS_EXCEEDED")},
			want: "ERR_INFRA_RATE_LIMITS_EXCEEDED platform of ERR_INFRA_RATE_LIMITS_EXCEEDED"},
		"a user error behind another": {status: fleet.Error, report: fleet.Report{Operation: failed, Errors: errors("ERR_RETRYABLE_INFRA_DEPENDENCIES", "ERR_INFRA_QUOTA_EXCEEDED")},
			want: "ERR_INFRA_QUOTA_EXCEEDED tenant of ERR_INFRA_QUOTA_EXCEEDED"},
		"a newer code": {status: fleet.Error, report: fleet.Report{Operation: failed, Errors: errors("ERR_NEW")}, want: "ERR_NEW platform of ERR_NEW"},
		"a user error on an unhealthy seed": {status: fleet.Error, report: fleet.Report{Operation: failed, Errors: errors("ERR_INFRA_QUOTA_EXCEEDED")},
			seed: seed("GardenletReady", "Unknown"), want: "seed_unhealthy platform On seed s, GardenletReady is Unknown."},
		"a seed that is progressing": {status: fleet.Lost, seed: seed("ExtensionsReady", "Progressing"), want: "shoot_lost platform "},
		"a failed sync":              {status: fleet.Hibernated, sync: &fleet.FailedSync{Error: "refused"}, want: "sync_failed platform refused"},
		"a condition":                {status: fleet.Unhealthy, report: fleet.Report{Conditions: []fleet.Condition{nodes}}, want: "nodes platform a node"},
		"a condition with a code":    {status: fleet.Unhealthy, report: fleet.Report{Conditions: []fleet.Condition{nodes, coded}}, want: "ERR_CONFIGURATION_PROBLEM tenant a pod"},
		"nothing but the status":     {status: fleet.Unhealthy, want: "unexplained platform "},
	} {
		cluster := fleet.Cluster{Live: true, Status: c.status, FailedSync: c.sync}
		cluster.Diagnose(fleet.Shoot{ShootFacts: fleet.ShootFacts{Report: &c.report}}, c.seed, now)
		var got string
		if cluster.NeedsAttention() {
			got = string(cluster.Cause) + " " + string(cluster.Cause.Owner()) + " " + cluster.Detail
		}
		assert.Equal(t, c.want, got, name)
		assert.Equal(t, c.status, cluster.Status, name)
	}
}
