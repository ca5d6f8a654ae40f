package reconcile_test

import (
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"

	"github.com/fleetview-dev/fleetview/collector/internal/reconcile"
	"github.com/fleetview-dev/fleetview/common/garden"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// pair is a cluster and its Shoot in full agreement, for a case to disturb.
type pair struct {
	cluster fleet.Cluster
	listing reconcile.Listing
	shoot   *garden.Shoot
}

func (p *pair) deleted(syncStatus string) {
	p.cluster.Live, p.cluster.SyncEvent, p.cluster.SyncStatus = false, "deleted", syncStatus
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
		want   fleet.DriftKind
		unsure bool
	}{
		"agreement":                  {change: func(*pair) {}},
		"an id in capitals":          {change: func(p *pair) { p.shoot.ClusterLabel = "019B4000-2000-7000-8000-00000000000A" }},
		"an unknown cluster":         {func(p *pair) { p.cluster.ID, p.cluster.SyncStatus = uuid.New(), "" }, fleet.ShootWithoutCluster, false},
		"that, made during the list": {func(p *pair) { p.cluster.ID, p.cluster.SyncStatus, p.shoot.Created = uuid.New(), "", during }, fleet.ShootWithoutCluster, true},
		"an id that is no UUID":      {func(p *pair) { p.shoot.ClusterLabel, p.cluster.SyncStatus = "web", "" }, fleet.ShootInvalidClusterID, false},
		"an empty label":             {func(p *pair) { p.shoot.ClusterLabel, p.cluster.SyncStatus = "", "" }, fleet.ShootInvalidClusterID, false},
		"no label":                   {func(p *pair) { p.shoot.ClusterLabel, p.shoot.Labelled, p.cluster.SyncStatus = "", false, "" }, fleet.ShootUnlabeled, false},
		"a stranger's Shoots":        {change: func(p *pair) { p.listing.Foreign = []garden.Shoot{p.twin(), {UID: "unlabelled"}} }},
		"a system cluster":           {change: func(p *pair) { p.cluster.System, p.cluster.Live, p.cluster.RequestedVersion = true, false, new("1.20") }},

		"deleted":                     {func(p *pair) { p.deleted("completed") }, fleet.ShootOfDeletedCluster, false},
		"deleted, the sync failed":    {func(p *pair) { p.deleted("failed") }, fleet.ShootOfDeletedCluster, false},
		"deleted, the sync pending":   {change: func(p *pair) { p.deleted("pending") }},
		"deleted, the sync retrying":  {change: func(p *pair) { p.deleted("retrying") }},
		"deleted during the list":     {func(p *pair) { p.deleted("completed"); p.cluster.Changed = during }, fleet.ShootOfDeletedCluster, true},
		"deleting for 59 minutes":     {change: func(p *pair) { p.deleted("completed"); p.shoot.Deleting = listedAt.Add(-59 * time.Minute) }},
		"deleting for an hour":        {func(p *pair) { p.deleted("completed"); p.shoot.Deleting = listedAt.Add(-time.Hour) }, fleet.ShootOfDeletedCluster, false},
		"deleted, and the Shoot gone": {change: func(p *pair) { p.deleted("completed"); p.listing.Ours = nil }},

		"no Shoot":                         {func(p *pair) { p.listing.Ours = nil }, fleet.ClusterWithoutShoot, false},
		"no Shoot, the sync pending":       {change: func(p *pair) { p.listing.Ours, p.cluster.SyncStatus = nil, "pending" }},
		"no Shoot, never synced":           {change: func(p *pair) { p.listing.Ours, p.cluster.SyncStatus = nil, "" }},
		"no Shoot, synced during the list": {func(p *pair) { p.listing.Ours, p.cluster.Changed = nil, during }, fleet.ClusterWithoutShoot, true},
		"only a stranger's Shoot": {
			func(p *pair) { p.listing.Ours, p.listing.Foreign = nil, p.listing.Ours }, fleet.ClusterWithoutShoot, false,
		},
		"a new Shoot in a namespace not yet ours": {
			func(p *pair) {
				p.listing.Ours, p.listing.Foreign, p.shoot.Created = nil, p.listing.Ours, listedAt.Add(-time.Minute)
			}, fleet.ClusterWithoutShoot, true,
		},

		"two Shoots": {func(p *pair) { p.listing.Ours = append(p.listing.Ours, p.twin()) }, fleet.ClusterWithSeveralShoots, false},
		"two Shoots, and no version drift": {func(p *pair) {
			p.cluster.RequestedVersion = new("1.30")
			p.listing.Ours = append(p.listing.Ours, p.twin())
		}, fleet.ClusterWithSeveralShoots, false},

		"another patch":              {change: func(p *pair) { p.cluster.RequestedVersion = new("v1.31.2") }},
		"an unreadable version":      {change: func(p *pair) { p.cluster.RequestedVersion = new("latest") }},
		"no version asked for":       {change: func(p *pair) { p.cluster.RequestedVersion = nil }},
		"1.3 is not 1.31":            {func(p *pair) { p.cluster.RequestedVersion = new("1.3") }, fleet.VersionMismatch, false},
		"another minor, not ready":   {change: func(p *pair) { p.cluster.RequestedVersion, p.cluster.Ready = new("1.32"), false }},
		"another minor, not synced":  {change: func(p *pair) { p.cluster.RequestedVersion, p.cluster.SyncStatus = new("1.32"), "failed" }},
		"another minor, updating":    {change: func(p *pair) { p.cluster.RequestedVersion, p.cluster.Updating = new("1.32"), true }},
		"another minor, reconciling": {func(p *pair) { p.cluster.RequestedVersion, p.shoot.Updating = new("1.32"), true }, fleet.VersionMismatch, true},
	} {
		t.Run(name, func(t *testing.T) {
			id := uuid.MustParse("019b4000-2000-7000-8000-00000000000a")
			p := pair{
				cluster: fleet.Cluster{ID: id, Live: true, RequestedVersion: new("1.31"), Rollout: fleet.Rollout{Ready: true, SyncEvent: "created", SyncStatus: "completed"}},
				listing: reconcile.Listing{At: listedAt, Ours: []garden.Shoot{{UID: "uid", ClusterLabel: id.String(), Labelled: true, KubernetesVersion: "1.31.9"}}},
			}
			p.shoot = &p.listing.Ours[0]
			c.change(&p)

			findings := reconcile.Findings([]fleet.Cluster{p.cluster}, p.listing)
			if c.want == "" {
				assert.Empty(t, findings)
			} else if assert.Len(t, findings, 1) {
				assert.Equal(t, c.want, findings[0].Kind)
				assert.Equal(t, c.unsure, findings[0].Unsure)
			}
		})
	}
}
