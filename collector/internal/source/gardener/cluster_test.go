package gardener

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	"github.com/fleetview-dev/fleetview/common/garden"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/gardenconn"
)

// state is a Shoot as a garden sends it. Each field is JSON that goes into that object.
type state struct{ metadata, spec, status string }

type decision struct {
	fleet.Cluster
	Shoot *fleet.Shoot
}

func (s state) decide(t *testing.T, before *fleet.Shoot, now time.Time) decision {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"items": [{"metadata": {%s}, "spec": {%s}, "status": {%s}}]}`, s.metadata, s.spec, s.status)
	}))
	defer server.Close()
	client, err := garden.NewClient(&rest.Config{Host: server.URL})
	require.NoError(t, err)
	shoots, err := gardenconn.ListShoots(t.Context(), client)
	require.NoError(t, err)
	shoot := fleet.Shoot{ShootFacts: shoots[0].JudgedByConditions()}
	shoot.UID = "uid"
	shoot.Remember(fleet.OrZero(before), now)
	return decision{clusterOf(uuid.Nil, shoot), &shoot}
}

func last(kind, state string) string {
	return fmt.Sprintf(`"lastOperation": {"type": %q, "state": %q, "description": "quota\u0000 exceeded"}`, kind, state)
}

func health(label string) string {
	return fmt.Sprintf(`"labels": {"shoot.gardener.cloud/status": %q}`, label)
}

func condition(status string) string {
	return fmt.Sprintf(`, "conditions": [{"type": "EveryNodeReady", "status": %q, "lastTransitionTime": "2026-01-01T00:00:00Z"}]`, status)
}

func errorAt(days ...string) string {
	for i, day := range days {
		days[i] = fmt.Sprintf(`{"description": "no capacity", "lastUpdateTime": "%sT00:00:00Z"}`, day)
	}
	return `, "lastErrors": [` + strings.Join(days, ", ") + "]"
}

const (
	marked     = `"deletionTimestamp": "2026-01-01T00:00:00Z"`
	wantsSleep = `"hibernation": {"enabled": true}`
	asleep     = `, "hibernated": true`
	lastErrors = `, "lastErrors": [{"description": "no capacity"}]`
)

// The rows are those of the manual's table.
func TestStatus(t *testing.T) {
	reconciled, reconciling := last("Reconcile", "Succeeded"), last("Reconcile", "Processing")
	for name, c := range map[string]struct {
		state
		want    fleet.Status
		counted bool
	}{
		"just written":                   {state{}, fleet.Provisioning, false},
		"put off before it began":        {state{"", "", last("", "Pending")}, fleet.Provisioning, false},
		"being created":                  {state{health("unhealthy"), "", last("Create", "Processing") + condition("False")}, fleet.Provisioning, false},
		"created":                        {state{"", "", last("Create", "Succeeded")}, fleet.Running, true},
		"creation has failed":            {state{"", "", last("Create", "Failed")}, fleet.Error, false},
		"a routine reconcile":            {state{health("progressing"), "", reconciling + condition("Progressing")}, fleet.Running, true},
		"a pending reconcile":            {state{"", "", last("Reconcile", "Pending")}, fleet.Running, true},
		"an aborted reconcile":           {state{"", "", last("Reconcile", "Aborted")}, fleet.Running, true},
		"an error":                       {state{health("healthy"), "", last("Reconcile", "Error")}, fleet.Error, true},
		"a retry":                        {state{"", "", reconciling + lastErrors}, fleet.Error, true},
		"errors left from before":        {state{"", "", reconciled + lastErrors}, fleet.Running, true},
		"labelled unhealthy":             {state{health("unhealthy"), "", reconciled}, fleet.Unhealthy, true},
		"on a dead seed":                 {state{health("unknown"), "", reconciled + condition("Unknown")}, fleet.Unhealthy, true},
		"a condition before a label":     {state{health("healthy"), "", reconciled + condition("False")}, fleet.Unhealthy, true},
		"falling asleep":                 {state{health("unhealthy"), wantsSleep, reconciling + condition("False")}, fleet.Running, true},
		"asked to sleep":                 {state{"", wantsSleep, reconciled}, fleet.Running, true},
		"asked to sleep, on a dead seed": {state{"", wantsSleep, reconciled + condition("Unknown")}, fleet.Unhealthy, true},
		"hibernation has failed":         {state{"", wantsSleep, last("Reconcile", "Failed")}, fleet.Error, true},
		"waking has failed":              {state{"", "", last("Reconcile", "Failed") + asleep}, fleet.Error, true},
		"waking is tried again":          {state{"", "", reconciling + lastErrors + asleep}, fleet.Error, true},
		"asleep":                         {state{"", wantsSleep, reconciled + asleep}, fleet.Hibernated, false},
		"asleep, and failing":            {state{"", wantsSleep, last("Reconcile", "Failed") + asleep}, fleet.Error, false},
		"waking":                         {state{"", "", reconciling + asleep}, fleet.Starting, true},
		"migrating":                      {state{"", "", last("Migrate", "Processing")}, fleet.Upgrading, true},
		"restored":                       {state{"", "", last("Restore", "Succeeded")}, fleet.Running, true},
		"marked for deletion":            {state{marked, "", last("Reconcile", "Failed")}, fleet.Deleting, true},
		"being deleted":                  {state{marked, "", last("Delete", "Processing") + condition("False")}, fleet.Deleting, true},
		"deleted after a failure":        {state{marked, "", last("Delete", "Processing") + errorAt("2025-12-31")}, fleet.Deleting, true},
		"a retry of the deletion":        {state{marked, "", last("Delete", "Processing") + errorAt("2025-12-31", "2026-01-02")}, fleet.Error, true},
		"deletion has failed":            {state{marked, "", last("Delete", "Failed")}, fleet.Error, true},
	} {
		got := c.decide(t, nil, time.Now())
		assert.Equal(t, c.want, got.Status, name)
		assert.Equal(t, c.counted, got.Counted, name)
		assert.NotContains(t, fleet.OrZero(got.StatusMessage), "\x00", name)
	}
}

func TestAShootThatWasNeverCreatedIsNotCountedOnItsWayOut(t *testing.T) {
	waiting := state{status: `"lastOperation": {"type": "Create", "state": "Pending", "description": "Failed to schedule Shoot"}`}.decide(t, nil, time.Now())
	assert.Equal(t, fleet.Provisioning, waiting.Status)
	assert.Equal(t, new("Failed to schedule Shoot"), waiting.StatusMessage)

	before := waiting.Shoot
	for range 2 {
		got := state{marked, "", last("Delete", "Processing")}.decide(t, before, time.Now())
		assert.Equal(t, fleet.Deleting, got.Status)
		assert.False(t, got.Counted)
		before = got.Shoot
	}
}

func TestAnUpgradeLastsFromTheNewVersionToTheEndOfItsReconcile(t *testing.T) {
	var before *fleet.Shoot
	for i, step := range []struct {
		version              string
		generation, observed int
		state                string
		want                 fleet.Status
	}{
		{"1.33.4", 1, 1, "Processing", fleet.Running},
		{"1.34.0", 2, 1, "Succeeded", fleet.Upgrading},
		{"1.34.0", 2, 2, "Processing", fleet.Upgrading},
		{"1.34.0", 2, 2, "Error", fleet.Error},
		{"1.34.0", 2, 2, "Processing", fleet.Upgrading},
		{"1.34.0", 2, 2, "Succeeded", fleet.Running},
		{"1.34.0", 3, 3, "Processing", fleet.Running},
	} {
		got := state{
			fmt.Sprintf(`"generation": %d`, step.generation), fmt.Sprintf(`"kubernetes": {"version": %q}`, step.version),
			fmt.Sprintf(`%s, "observedGeneration": %d`, last("Reconcile", step.state), step.observed),
		}.decide(t, before, time.Now())
		assert.Equal(t, step.want, got.Status, "step %d", i)
		before = got.Shoot
	}
}

func TestRetriesDoNotRenewTheStartOfTrouble(t *testing.T) {
	day := func(n int) time.Time { return time.Date(2026, 3, n, 0, 0, 0, 0, time.UTC) }
	var before *fleet.Shoot
	for i, step := range []struct {
		state string
		want  *time.Time
	}{{"Error", new(day(1))}, {"Error", new(day(1))}, {"Failed", new(day(1))}, {"Succeeded", nil}, {"Error", new(day(5))}} {
		status := fmt.Sprintf(`"lastOperation": {"type": "Reconcile", "state": %q, "lastUpdateTime": %q}`, step.state, day(i+1).Format(time.RFC3339))
		got := state{status: status}.decide(t, before, day(20))
		assert.Equal(t, step.want, got.NeedsAttentionSince, "step %d", i)
		before = got.Shoot
	}
}
