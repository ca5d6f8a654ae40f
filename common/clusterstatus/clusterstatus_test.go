package clusterstatus

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOf(t *testing.T) {
	ready, unhealthy, waiting := new("ready"), new("unhealthy"), new(WaitingForHealthChecks)
	for name, c := range map[string]struct {
		facts Facts
		want  Status
	}{
		"deleted row wins":          {Facts{Deleted: true, ShootStatus: new("error")}, Deleting},
		"new":                       {Facts{}, Provisioning},
		"never synced":              {Facts{LatestSyncFailed: true}, Error},
		"synced before":             {Facts{LatestSyncFailed: true, AnySyncCompleted: true}, Provisioning},
		"pending":                   {Facts{ShootStatus: new("pending")}, Provisioning},
		"pending, sync failed":      {Facts{ShootStatus: new("pending"), LatestSyncFailed: true, AnySyncCompleted: true}, Error},
		"progressing":               {Facts{ShootStatus: new("progressing"), LatestSyncFailed: true}, Provisioning},
		"hibernated hides health":   {Facts{ShootStatus: ready, Hibernated: true, ShootHealth: unhealthy}, Hibernated},
		"waiting for health":        {Facts{ShootStatus: ready, ShootHealth: unhealthy, StatusMessage: waiting}, Starting},
		"done waiting":              {Facts{ShootStatus: ready, StatusMessage: waiting}, Running},
		"unhealthy hides upgrading": {Facts{ShootStatus: ready, ShootHealth: unhealthy, ShootUpdating: true}, Unhealthy},
		"the Shoot is unhealthy":    {Facts{ShootStatus: ready, ShootHealthy: new(false)}, Unhealthy},
		"the row's health wins":     {Facts{ShootStatus: ready, ShootHealth: new("healthy"), ShootHealthy: new(false)}, Running},
		"upgrading":                 {Facts{ShootStatus: ready, ShootUpdating: true}, Upgrading},
		"error":                     {Facts{ShootStatus: new("error"), Hibernated: true}, Error},
		"deleting":                  {Facts{ShootStatus: new("deleting")}, Deleting},
		"deleted":                   {Facts{ShootStatus: new("deleted")}, Stopped},
		"lost":                      {Facts{ShootStatus: new("lost")}, Lost},
		"empty is not NULL":         {Facts{ShootStatus: new("")}, Unspecified},
		"a newer host's value":      {Facts{ShootStatus: new("migrating")}, Unspecified},
	} {
		assert.Equal(t, c.want, Of(c.facts), name)
		assert.Contains(t, All(), c.want)
	}
}

func TestNeedsAttention(t *testing.T) {
	urgent := slices.DeleteFunc(All(), func(s Status) bool { return !s.NeedsAttention() })
	assert.ElementsMatch(t, []Status{Unhealthy, Error, Lost}, urgent)
}
