package fleet_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/fleetview-dev/fleetview/internal/fleet"
)

var now = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func ago(minutes int) time.Time { return now.Add(-time.Duration(minutes) * time.Minute) }

func seedWith(kind, status string, minutes int) fleet.Seed {
	return fleet.Seed{Name: "s", Conditions: []fleet.Condition{{Type: kind, Status: status, Since: ago(minutes)}}}
}

func failure(minutes int, description string, codes ...fleet.Cause) fleet.ShootFacts {
	report := fleet.Report{Operation: fleet.Operation{State: "Error", Failing: true, Description: description, FailedAt: ago(minutes), Updated: ago(minutes)}}
	for _, code := range codes {
		report.Errors = append(report.Errors, fleet.ShootError{Codes: []fleet.Cause{code}, Description: "of " + string(code)})
	}
	return fleet.ShootFacts{Seed: "s", Report: &report}
}

func operating(state string, minutes int) fleet.ShootFacts {
	return fleet.ShootFacts{Seed: "s", Report: &fleet.Report{Operation: fleet.Operation{Type: "Reconcile", State: state, Updated: ago(minutes), Description: "at work"}}}
}

func failing(conditions ...fleet.Condition) fleet.ShootFacts {
	return fleet.ShootFacts{Seed: "s", Report: &fleet.Report{Conditions: conditions}}.JudgedByConditions()
}

func with(facts fleet.ShootFacts, change func(*fleet.ShootFacts)) fleet.ShootFacts {
	change(&facts)
	return facts
}

// diagnose sees a Shoot in some states, a minute apart and the last one now.
func diagnose(seed fleet.Seed, states ...fleet.ShootFacts) fleet.Cluster {
	var shoot fleet.Shoot
	for i, facts := range states {
		before := shoot
		shoot = fleet.Shoot{ShootFacts: facts}
		shoot.Remember(before, ago(len(states)-1-i))
	}
	cluster := fleet.Cluster{Live: true, Status: shoot.Status(), NeedsAttentionSince: shoot.TroubleSince, Coverage: fleet.CoverShoot(shoot)}
	cluster.Diagnose(shoot, seed, now)
	return cluster
}

func verdict(c fleet.Cluster) string {
	if !c.NeedsAttention() {
		return ""
	}
	age := "?"
	if c.CauseSince != nil {
		age = fmt.Sprint(now.Sub(*c.CauseSince).Minutes())
	}
	return fmt.Sprintf("%s %s %s: %s", c.Cause, c.Cause.Owner(), age, c.Detail)
}

func TestDiagnose(t *testing.T) {
	const quota, blocked = "ERR_INFRA_QUOTA_EXCEEDED", "Shoot cannot be reconciled on seed: seed is not up to date"
	const dead, ofQuota = "On seed s, GardenletReady is Unknown.", quota + " tenant 1560: of " + quota
	deadFor := func(minutes int) fleet.Seed { return seedWith("GardenletReady", "Unknown", minutes) }
	backups := seedWith("BackupBucketsReady", "False", 500)
	nodes := fleet.Condition{Type: "EveryNodeReady", Status: "False", Message: "a node", Since: ago(50)}
	sleepy := func(minutes int) fleet.ShootFacts {
		return with(operating("Succeeded", 600), func(f *fleet.ShootFacts) { f.Hibernating, f.SleepTriggered = true, ago(minutes) })
	}
	unscheduled := func(minutes int) fleet.ShootFacts {
		return with(operating("Pending", 0), func(f *fleet.ShootFacts) { f.Seed, f.Creating, f.Created = "", true, ago(minutes) })
	}
	for name, c := range map[string]struct {
		shoot fleet.ShootFacts
		seed  fleet.Seed
		want  string
	}{
		"all well":                    {shoot: operating("Succeeded", 600)},
		"all well on a dead seed":     {shoot: operating("Succeeded", 600), seed: deadFor(300)},
		"59 minutes without progress": {shoot: operating("Processing", 59)},
		"old errors of a success":     {shoot: with(failure(9, "", quota), func(f *fleet.ShootFacts) { f.Report.Operation = fleet.Operation{State: "Succeeded"} })},

		"an hour without progress":         {shoot: operating("Processing", 60), seed: backups, want: "operation_stalled platform 60: at work"},
		"and the seed has died":            {shoot: operating("Processing", 60), seed: deadFor(58), want: "seed_unhealthy platform 58: " + dead + " at work"},
		"stalled long before it died":      {shoot: operating("Processing", 300), seed: deadFor(5), want: "operation_stalled platform 300: at work"},
		"a failure":                        {shoot: failure(9, "the flow"), seed: backups, want: "operation_failed platform 9: the flow"},
		"a failure before the seed died":   {shoot: failure(9, "the flow"), seed: deadFor(5), want: "operation_failed platform 9: the flow"},
		"a failure on a stopped seed":      {shoot: failure(9, "no"), seed: seedWith("SeedSystemComponentsHealthy", "False", 20), want: "seed_unhealthy platform 9: On seed s, SeedSystemComponentsHealthy is False. no"},
		"the gardenlet blames its seed":    {shoot: failure(9, blocked, "ERR_NEW"), want: "seed_unhealthy platform 9: " + blocked},
		"which does not mend a quota":      {shoot: failure(1560, blocked, quota), seed: deadFor(5), want: ofQuota},
		"a quota, and then failed backups": {shoot: failure(1560, "", quota), seed: backups, want: ofQuota},
		"a user error behind another":      {shoot: failure(1560, "", "ERR_RETRYABLE_INFRA_DEPENDENCIES", quota), want: ofQuota},
		"a newer code":                     {shoot: failure(9, "", "ERR_NEW"), want: "ERR_NEW platform 9: of ERR_NEW"},

		"a condition":             {shoot: failing(nodes), seed: deadFor(2), want: "nodes platform 50: a node"},
		"and then the API server": {shoot: failing(nodes, fleet.Condition{Type: "APIServerAvailable", Status: "False", Message: "down", Since: ago(1)}), want: "api_server platform 1: down"},
		"one with a code":         {shoot: failing(nodes, fleet.Condition{Type: "X", Status: "False", Message: "a pod", Codes: []fleet.Cause{"ERR_CONFIGURATION_PROBLEM"}}), want: "ERR_CONFIGURATION_PROBLEM tenant ?: a pod"},
		"one that nobody checks":  {shoot: failing(fleet.Condition{Type: "EveryNodeReady", Status: "Unknown", Since: ago(25)}), seed: deadFor(30), want: "seed_unhealthy platform 25: " + dead},
		"one that we do not know": {shoot: failing(fleet.Condition{Type: "SeedSystemComponentsHealthy", Status: "False", Message: "Istio.", Since: ago(7)}), want: "SeedSystemComponentsHealthy platform 7: SeedSystemComponentsHealthy is False. Istio."},
		"nothing but the label":   {shoot: fleet.ShootFacts{Healthy: new(false)}, seed: backups, want: "unexplained platform ?: "},

		"a wish of 59 minutes":                    {shoot: sleepy(59)},
		"a wish of an hour":                       {shoot: sleepy(60), seed: backups, want: "operation_not_started platform 60: The Shoot waits to hibernate."},
		"a wish on a dead seed":                   {shoot: sleepy(10), seed: deadFor(60), want: "seed_unhealthy platform 10: " + dead + " The Shoot waits to hibernate."},
		"one that has only just died":             {shoot: sleepy(10), seed: deadFor(20)},
		"a wish of one's own, after a schedule's": {shoot: sleepy(601)},
		"a wish that is being carried out":        {shoot: with(operating("Processing", 1), func(f *fleet.ShootFacts) { f.Hibernating, f.SleepTriggered = true, ago(90) })},
		"a wish to wake under an emergency stop": {
			shoot: with(sleepy(70), func(f *fleet.ShootFacts) { f.Hibernating, f.Hibernated, f.Waking = false, true, true }), seed: seedWith("EmergencyStopShootReconciliations", "True", 80),
			want: "seed_unhealthy platform 70: On seed s, EmergencyStopShootReconciliations is True. The Shoot waits to wake up.",
		},
		"a deletion that has not begun": {shoot: with(operating("Succeeded", 600), func(f *fleet.ShootFacts) { f.DeletionMark = ago(61) }), want: "operation_not_started platform 61: The Shoot waits to be deleted."},
		"no seed for 59 minutes":        {shoot: unscheduled(59)},
		"no seed for an hour":           {shoot: unscheduled(60), want: "unscheduled platform 60: at work"},
		"a seed at last":                {shoot: with(unscheduled(300), func(f *fleet.ShootFacts) { f.Seed = "s" })},
	} {
		assert.Equal(t, c.want, verdict(diagnose(c.seed, c.shoot)), name)
	}
}

func TestAWishOfUnknownAgeCountsFromWhenItWasFirstSeen(t *testing.T) {
	states := []fleet.ShootFacts{operating("Succeeded", 600)}
	for range 60 {
		states = append(states, with(states[0], func(f *fleet.ShootFacts) { f.Hibernating = true }))
	}
	assert.Empty(t, verdict(diagnose(fleet.Seed{}, states...)))
	assert.Equal(t, "operation_not_started platform 60: The Shoot waits to hibernate.", verdict(diagnose(fleet.Seed{}, append(states, states[1])...)))
}

func TestANewErrorHasItsOwnAgeAndARetryHasNot(t *testing.T) {
	cluster := diagnose(fleet.Seed{}, failure(300, "", "ERR_INFRA_RATE_LIMITS_EXCEEDED"), failure(20, "", "ERR_INFRA_QUOTA_EXCEEDED"), failure(1, "", "ERR_INFRA_QUOTA_EXCEEDED"))
	assert.Equal(t, []time.Time{ago(20), ago(300)}, []time.Time{*cluster.CauseSince, *cluster.NeedsAttentionSince})
}

func TestTheAdviceHasTheRetryOnceGardenerHasGivenUp(t *testing.T) {
	for _, cause := range fleet.Causes() {
		assert.Contains(t, cause.Advice(fleet.Operation{State: "Failed"}), "gardener.cloud/operation=retry", cause)
		assert.NotContains(t, cause.Advice(fleet.Operation{State: "Error"}), "retry", cause)
	}
}

func TestAShootThatWasNeverCreatedMayHaveNodes(t *testing.T) {
	creating := func(facts fleet.ShootFacts) fleet.ShootFacts {
		facts.Creating = true
		facts.Created = ago(20)
		facts.Workers = []fleet.WorkerPool{{Name: "a"}}
		return facts
	}
	failed := creating(failure(9, "the workers"))
	deleted := with(failed, func(f *fleet.ShootFacts) { f.Creating, f.DeletionMark = false, ago(5) })
	for name, c := range map[string]struct {
		states []fleet.ShootFacts
		want   bool
	}{
		"it failed":              {[]fleet.ShootFacts{failed}, true},
		"it stalled":             {[]fleet.ShootFacts{creating(operating("Processing", 60))}, true},
		"its deletion fails too": {[]fleet.ShootFacts{failed, deleted}, true},
		"its deletion goes well": {[]fleet.ShootFacts{failed, with(deleted, func(f *fleet.ShootFacts) {
			f.Report = &fleet.Report{Operation: fleet.Operation{Type: "Delete", State: "Processing", Updated: now}}
		})}, true},
		"it is tried again after hours": {[]fleet.ShootFacts{with(creating(operating("Processing", 5)), func(f *fleet.ShootFacts) { f.Created = ago(200) })}, true},
		"it is self-hosted":             {[]fleet.ShootFacts{with(failed, func(f *fleet.ShootFacts) { f.Seed, f.SelfHosted = "", true })}, true},
		"it goes well":                  {[]fleet.ShootFacts{creating(operating("Processing", 5))}, false},
		"no seed has taken it":          {[]fleet.ShootFacts{with(failed, func(f *fleet.ShootFacts) { f.Seed = "" })}, false},
		"it has no workers":             {[]fleet.ShootFacts{with(failed, func(f *fleet.ShootFacts) { f.Workers = nil })}, false},
		"it was created, and counts":    {[]fleet.ShootFacts{failed, with(failed, func(f *fleet.ShootFacts) { f.Creating = false })}, false},
		"it fails in its sleep":         {[]fleet.ShootFacts{with(failed, func(f *fleet.ShootFacts) { f.Creating, f.Hibernated = false, true })}, false},
	} {
		assert.Equal(t, c.want, diagnose(fleet.Seed{}, c.states...).Unaccounted, name)
	}
}
