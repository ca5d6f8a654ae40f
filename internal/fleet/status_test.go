package fleet

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestStatusOnFundament(t *testing.T) {
	ready, unhealthy, waiting := new("ready"), new("unhealthy"), new(WaitingForHealthChecks)
	for name, c := range map[string]struct {
		facts StatusFacts
		want  Status
	}{
		"deleted row wins":          {StatusFacts{Deleted: true, ShootStatus: new("error")}, Deleting},
		"new":                       {StatusFacts{}, Provisioning},
		"never synced":              {StatusFacts{LatestSyncFailed: true}, Error},
		"synced before":             {StatusFacts{LatestSyncFailed: true, AnySyncCompleted: true}, Provisioning},
		"pending":                   {StatusFacts{ShootStatus: new("pending")}, Provisioning},
		"pending, sync failed":      {StatusFacts{ShootStatus: new("pending"), LatestSyncFailed: true, AnySyncCompleted: true}, Error},
		"progressing":               {StatusFacts{ShootStatus: new("progressing"), LatestSyncFailed: true}, Provisioning},
		"hibernated hides health":   {StatusFacts{ShootStatus: ready, Hibernated: true, ShootHealth: unhealthy}, Hibernated},
		"waiting for health":        {StatusFacts{ShootStatus: ready, ShootHealth: unhealthy, StatusMessage: waiting}, Starting},
		"done waiting":              {StatusFacts{ShootStatus: ready, StatusMessage: waiting}, Running},
		"unhealthy hides upgrading": {StatusFacts{ShootStatus: ready, ShootHealth: unhealthy, ShootUpdating: true}, Unhealthy},
		"the Shoot is unhealthy":    {StatusFacts{ShootStatus: ready, ShootHealthy: new(false)}, Unhealthy},
		"the row's health wins":     {StatusFacts{ShootStatus: ready, ShootHealth: new("healthy"), ShootHealthy: new(false)}, Running},
		"upgrading":                 {StatusFacts{ShootStatus: ready, ShootUpdating: true}, Upgrading},
		"error":                     {StatusFacts{ShootStatus: new("error"), Hibernated: true}, Error},
		"deleting":                  {StatusFacts{ShootStatus: new("deleting")}, Deleting},
		"deleted":                   {StatusFacts{ShootStatus: new("deleted")}, Stopped},
		"lost":                      {StatusFacts{ShootStatus: new("lost")}, Lost},
		"empty is not NULL":         {StatusFacts{ShootStatus: new("")}, Unspecified},
		"a newer host's value":      {StatusFacts{ShootStatus: new("migrating")}, Unspecified},
	} {
		assert.Equal(t, c.want, c.facts.Status(), name)
		assert.Contains(t, LiveStatuses(), c.want)
	}
}

func TestNeedsAttention(t *testing.T) {
	urgent := slices.DeleteFunc(LiveStatuses(), func(s Status) bool { return !s.NeedsAttention() })
	assert.ElementsMatch(t, []Status{Unhealthy, Error, Lost}, urgent)
}
