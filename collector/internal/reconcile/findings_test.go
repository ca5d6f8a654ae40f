package reconcile_test

import (
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"

	"github.com/fleetview-dev/fleetview/collector/internal/reconcile"
	"github.com/fleetview-dev/fleetview/common/garden"
)

// pair is a cluster and its Shoot in full agreement, for a case to disturb.
type pair struct {
	cluster reconcile.Cluster
	listing reconcile.Listing
	shoot   *garden.Shoot
}

func (p *pair) deleted(syncStatus string) {
	p.cluster.Deleted, p.cluster.SyncEvent, p.cluster.SyncStatus = true, "deleted", syncStatus
}

func (p *pair) twin() garden.Shoot {
	twin := *p.shoot
	twin.UID = "twin"
	return twin
}

func TestFindings(t *testing.T) {
	listedAt := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	during := listedAt.Add(time.Second)
	for name, c := range map[string]struct {
		change func(*pair)
		want   reconcile.Kind
		unsure bool
	}{
		"agreement":                  {change: func(*pair) {}},
		"an id in capitals":          {change: func(p *pair) { p.shoot.ClusterLabel = "019B4000-2000-7000-8000-00000000000A" }},
		"an unknown cluster":         {func(p *pair) { p.cluster.ID, p.cluster.SyncStatus = uuid.New(), "" }, reconcile.ShootWithoutCluster, false},
		"that, made during the list": {func(p *pair) { p.cluster.ID, p.cluster.SyncStatus, p.shoot.Created = uuid.New(), "", during }, reconcile.ShootWithoutCluster, true},
		"an id that is no UUID":      {func(p *pair) { p.shoot.ClusterLabel, p.cluster.SyncStatus = "web", "" }, reconcile.ShootInvalidClusterID, false},
		"an empty label":             {func(p *pair) { p.shoot.ClusterLabel, p.cluster.SyncStatus = "", "" }, reconcile.ShootInvalidClusterID, false},
		"no label":                   {func(p *pair) { p.shoot.ClusterLabel, p.shoot.Labelled, p.cluster.SyncStatus = "", false, "" }, reconcile.ShootUnlabeled, false},
		"a stranger's Shoots":        {change: func(p *pair) { p.listing.Foreign = []garden.Shoot{p.twin(), {UID: "unlabelled"}} }},
		"a system cluster":           {change: func(p *pair) { p.cluster.System, p.cluster.Version = true, "1.20" }},

		"deleted":                     {func(p *pair) { p.deleted("completed") }, reconcile.ShootOfDeletedCluster, false},
		"deleted, the sync failed":    {func(p *pair) { p.deleted("failed") }, reconcile.ShootOfDeletedCluster, false},
		"deleted, the sync pending":   {change: func(p *pair) { p.deleted("pending") }},
		"deleted, the sync retrying":  {change: func(p *pair) { p.deleted("retrying") }},
		"deleted during the list":     {func(p *pair) { p.deleted("completed"); p.cluster.Changed = during }, reconcile.ShootOfDeletedCluster, true},
		"deleting for 59 minutes":     {change: func(p *pair) { p.deleted("completed"); p.shoot.Deleting = listedAt.Add(-59 * time.Minute) }},
		"deleting for an hour":        {func(p *pair) { p.deleted("completed"); p.shoot.Deleting = listedAt.Add(-time.Hour) }, reconcile.ShootOfDeletedCluster, false},
		"deleted, and the Shoot gone": {change: func(p *pair) { p.deleted("completed"); p.listing.Ours = nil }},

		"no Shoot":                         {func(p *pair) { p.listing.Ours = nil }, reconcile.ClusterWithoutShoot, false},
		"no Shoot, the sync pending":       {change: func(p *pair) { p.listing.Ours, p.cluster.SyncStatus = nil, "pending" }},
		"no Shoot, never synced":           {change: func(p *pair) { p.listing.Ours, p.cluster.SyncStatus = nil, "" }},
		"no Shoot, synced during the list": {func(p *pair) { p.listing.Ours, p.cluster.Changed = nil, during }, reconcile.ClusterWithoutShoot, true},
		"only a stranger's Shoot": {
			func(p *pair) { p.listing.Ours, p.listing.Foreign = nil, p.listing.Ours }, reconcile.ClusterWithoutShoot, false,
		},
		"a new Shoot in a namespace not yet ours": {
			func(p *pair) {
				p.listing.Ours, p.listing.Foreign, p.shoot.Created = nil, p.listing.Ours, listedAt.Add(-time.Minute)
			}, reconcile.ClusterWithoutShoot, true,
		},

		"two Shoots":                       {func(p *pair) { p.listing.Ours = append(p.listing.Ours, p.twin()) }, reconcile.ClusterWithSeveralShoots, false},
		"two Shoots, and no version drift": {func(p *pair) { p.cluster.Version = "1.30"; p.listing.Ours = append(p.listing.Ours, p.twin()) }, reconcile.ClusterWithSeveralShoots, false},

		"another patch":              {change: func(p *pair) { p.cluster.Version = "v1.31.2" }},
		"an unreadable version":      {change: func(p *pair) { p.cluster.Version = "latest" }},
		"1.3 is not 1.31":            {func(p *pair) { p.cluster.Version = "1.3" }, reconcile.VersionMismatch, false},
		"another minor, not ready":   {change: func(p *pair) { p.cluster.Version, p.cluster.Ready = "1.32", false }},
		"another minor, not synced":  {change: func(p *pair) { p.cluster.Version, p.cluster.SyncStatus = "1.32", "failed" }},
		"another minor, updating":    {change: func(p *pair) { p.cluster.Version, p.cluster.Updating = "1.32", true }},
		"another minor, reconciling": {func(p *pair) { p.cluster.Version, p.shoot.Updating = "1.32", true }, reconcile.VersionMismatch, true},
	} {
		t.Run(name, func(t *testing.T) {
			id := uuid.MustParse("019b4000-2000-7000-8000-00000000000a")
			p := pair{
				cluster: reconcile.Cluster{ID: id, Version: "1.31", Ready: true, SyncEvent: "created", SyncStatus: "completed"},
				listing: reconcile.Listing{At: listedAt, Ours: []garden.Shoot{{UID: "uid", ClusterLabel: id.String(), Labelled: true, KubernetesVersion: "1.31.9"}}},
			}
			p.shoot = &p.listing.Ours[0]
			c.change(&p)

			findings := reconcile.Findings([]reconcile.Cluster{p.cluster}, p.listing)
			if c.want == "" {
				assert.Empty(t, findings)
			} else if assert.Len(t, findings, 1) {
				assert.Equal(t, c.want, findings[0].Kind)
				assert.Equal(t, c.unsure, findings[0].Unsure)
			}
		})
	}
}
