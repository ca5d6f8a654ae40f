package fleet_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"

	"github.com/fleetview-dev/fleetview/internal/fleet"
)

func told(events []fleet.Event) string {
	var lines []string
	for _, e := range events {
		lines = append(lines, string(e.Kind)+" "+e.From+">"+e.To)
	}
	return strings.Join(lines, "; ")
}

func TestAShootsStoryIsToldOnce(t *testing.T) {
	night := time.Date(2026, 3, 1, 22, 0, 0, 0, time.UTC)
	operate := func(state string, failing bool) func(*fleet.Shoot) {
		return func(s *fleet.Shoot) {
			s.Report.Operation = fleet.Operation{Type: "Reconcile", State: state, Failing: failing}
		}
	}
	maintain := func(state, description, failure string) func(*fleet.Shoot) {
		return func(s *fleet.Shoot) {
			night = night.AddDate(0, 0, 1)
			s.Report.Maintenance = fleet.Maintenance{State: state, Description: description, FailureReason: failure, Triggered: night}
		}
	}
	nodes := func(status string) func(*fleet.Shoot) {
		return func(s *fleet.Shoot) { s.Report.Conditions = []fleet.Condition{{Type: "Nodes", Status: status}} }
	}
	well := func(s *fleet.Shoot) { s.Report.Conditions = nil }
	before := fleet.Shoot{ClusterID: new(uuid.New()), ShootFacts: fleet.ShootFacts{KubernetesVersion: "1.33.0"}}
	for i, step := range []struct {
		change func(*fleet.Shoot)
		want   string
	}{
		{operate("Failed", true), ""}, // the first report
		{operate("Processing", false), ""},
		{operate("Succeeded", false), ""},
		{operate("Error", true), "operation_failed Reconcile Succeeded>Reconcile Error"},
		{operate("Processing", true), ""},
		{operate("Error", true), ""},
		{operate("Failed", true), "operation_failed Reconcile Error>Reconcile Failed"},
		{maintain("Succeeded", "Maintenance succeeded, no changes required", ""), ""},
		{maintain("Processing", "Updated", ""), ""},
		{maintain("Succeeded", "Updated", ""), "maintenance >Succeeded"},
		{maintain("Succeeded", "Updated", ""), ""},
		{func(s *fleet.Shoot) { s.Report.Maintenance.Updated = night }, "maintenance >Succeeded"},
		{maintain("Failed", "Not updated", "no version"), "maintenance >Failed"},
		{func(*fleet.Shoot) {}, ""},
		{maintain("Failed", "Not updated", "no version"), "maintenance >Failed"},
		{func(s *fleet.Shoot) { s.Workers = []fleet.WorkerPool{{Name: "a", Image: "linux", ImageVersion: "1"}} }, ""},
		{func(s *fleet.Shoot) { s.Workers = []fleet.WorkerPool{{Name: "a", Image: "linux", ImageVersion: "2"}} }, "pool linux:1>linux:2"},
		{func(s *fleet.Shoot) { s.Workers = []fleet.WorkerPool{{Name: "a", Kubernetes: "1.31.9"}} }, "pool 1.33.0>1.31.9"},
		{func(s *fleet.Shoot) { s.Workers = []fleet.WorkerPool{{Name: "a"}} }, "pool 1.31.9>1.33.0"},
		{nodes("Progressing"), ""},
		{well, ""},
		{nodes("Progressing"), ""},
		{nodes("False"), "condition Nodes True>Nodes False"},
		{nodes("Progressing"), ""},
		{nodes("Unknown"), ""},
		{nodes("Progressing"), ""},
		{well, "condition Nodes Unknown>Nodes True"},
	} {
		after := before
		after.Report = new(fleet.OrZero(before.Report))
		step.change(&after)
		after.Remember(before, night)
		assert.Equal(t, step.want, told(fleet.ShootEvents(before, after)), "step %d", i)
		before = after
	}
}

func TestWhatOnlySeemsToChangeIsNoEvent(t *testing.T) {
	running := fleet.Cluster{Live: true, Status: fleet.Running}
	updating, seen := fleet.Cluster{Live: true, Status: fleet.Upgrading, Rollout: fleet.Rollout{Updating: true}}, fleet.Cluster{Live: true, Status: fleet.Hibernated, ShootUID: new("uid")}
	assert.Empty(t, fleet.ClusterEvents(running, updating, nil, nil), "a routine reconcile begins")
	assert.Empty(t, fleet.ClusterEvents(updating, running, nil, nil), "and ends")
	assert.Empty(t, fleet.ClusterEvents(running, seen, nil, nil), "the first look at a Shoot")
	assert.Empty(t, fleet.ClusterEvents(fleet.Cluster{Live: true, Status: fleet.Unhealthy}, seen, nil, nil), "and at one that Fundament took for unhealthy")
	assert.Empty(t, fleet.ClusterEvents(running, running, []fleet.Pool{{MachineType: new("large")}}, []fleet.Pool{{}}), "a column is dropped")

	running.ShootUID = seen.ShootUID
	assert.Equal(t, "status running>hibernated", told(fleet.ClusterEvents(running, seen, nil, nil)))
	assert.Equal(t, "status upgrading>error", told(fleet.ClusterEvents(updating, fleet.Cluster{Live: true, Status: fleet.Error}, nil, nil)))
}

func TestASeedsStoryIsToldOnce(t *testing.T) {
	var before fleet.Seed
	for i, step := range []struct{ components, backups, want string }{
		{"True", "False", ""}, // the first look
		{"True", "True", "seed_health unhealthy>healthy"},
		{"Progressing", "True", ""},
		{"False", "True", "seed_health healthy>unhealthy"},
		{"Progressing", "True", ""},
		{"False", "False", "seed_health unhealthy>unhealthy"},
		{"Progressing", "Progressing", ""},
		{"True", "True", "seed_health unhealthy>healthy"},
	} {
		after := fleet.Seed{Name: "s", Conditions: []fleet.Condition{
			{Type: "SeedSystemComponentsHealthy", Status: step.components}, {Type: "BackupBucketsReady", Status: step.backups},
		}}
		after.Remember(before)
		assert.Equal(t, step.want, told(fleet.SeedEvents(before, after)), "step %d", i)
		before = after
	}
}
