package reconcile_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"

	"github.com/fleetview-dev/fleetview/collector/internal/reconcile"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// pair is a cluster and its Shoot in full agreement, for a case to disturb.
type pair struct {
	cluster fleet.Cluster
	listing reconcile.Listing
	shoot   *fleet.ShootFacts
}

func (p *pair) deleted(syncStatus string) {
	p.cluster.Live, p.cluster.SyncEvent, p.cluster.SyncStatus = false, "deleted", syncStatus
}

func (p *pair) twin() fleet.ShootFacts {
	twin := *p.shoot
	twin.UID = "twin"
	return twin
}

// A finding is written as its kind, with "?" if it is Unsure, "-" if it is Unjudged, and "~" if it is Moot.
const (
	stray, invalid, unlabeled = "shoot_without_cluster", "shoot_invalid_cluster_id", "shoot_unlabeled"
	leftOver, version         = "shoot_of_deleted_cluster", "kubernetes_version_mismatch"
	noShoot, several          = "cluster_without_shoot", "cluster_with_several_shoots"
	uncompared                = " " + version + "~"
)

func TestFindings(t *testing.T) {
	listedAt := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	during := listedAt.Add(time.Second)
	for name, c := range map[string]struct {
		change func(*pair)
		want   string
	}{
		"agreement":                  {func(*pair) {}, ""},
		"an id in capitals":          {func(p *pair) { p.shoot.ClusterLabel = new("019B4000-2000-7000-8000-00000000000A") }, ""},
		"an unknown cluster":         {func(p *pair) { p.cluster = fleet.Cluster{} }, stray},
		"that, made during the list": {func(p *pair) { p.cluster, p.shoot.Created = fleet.Cluster{}, during }, stray + "?"},
		"an id that is no UUID":      {func(p *pair) { p.cluster, p.shoot.ClusterLabel = fleet.Cluster{}, new("web") }, invalid},
		"an empty label":             {func(p *pair) { p.cluster, p.shoot.ClusterLabel = fleet.Cluster{}, new("") }, invalid},
		"no label":                   {func(p *pair) { p.cluster, p.shoot.ClusterLabel = fleet.Cluster{}, nil }, unlabeled},
		"a stranger's Shoots":        {func(p *pair) { p.listing.Foreign = []fleet.ShootFacts{p.twin(), {UID: "unlabelled"}} }, unlabeled + "~"},
		"a system cluster":           {func(p *pair) { p.cluster.System, p.cluster.Live, p.cluster.RequestedVersion = true, false, new("1.20") }, ""},

		"deleted":                     {func(p *pair) { p.deleted("completed") }, leftOver},
		"deleted, the sync failed":    {func(p *pair) { p.deleted("failed") }, leftOver},
		"deleted, the sync pending":   {func(p *pair) { p.deleted("pending") }, leftOver + "?"},
		"deleted, the sync retrying":  {func(p *pair) { p.deleted("retrying") }, leftOver + "?"},
		"deleted during the list":     {func(p *pair) { p.deleted("completed"); p.cluster.Changed = during }, leftOver + "?"},
		"deleting for 59 minutes":     {func(p *pair) { p.deleted("completed"); p.shoot.DeletionMark = listedAt.Add(-59 * time.Minute) }, leftOver + "?"},
		"deleting for an hour":        {func(p *pair) { p.deleted("completed"); p.shoot.DeletionMark = listedAt.Add(-time.Hour) }, leftOver},
		"deleted, and the Shoot gone": {func(p *pair) { p.deleted("completed"); p.listing.Ours = nil }, ""},

		"no Shoot":                         {func(p *pair) { p.listing.Ours = nil }, noShoot + uncompared},
		"no Shoot, the sync pending":       {func(p *pair) { p.listing.Ours, p.cluster.SyncStatus = nil, "pending" }, noShoot + "?" + uncompared},
		"no Shoot, never synced":           {func(p *pair) { p.listing.Ours, p.cluster.SyncStatus = nil, "" }, noShoot + "?" + uncompared},
		"no Shoot, synced during the list": {func(p *pair) { p.listing.Ours, p.cluster.Changed = nil, during }, noShoot + "?" + uncompared},
		"only a stranger's Shoot":          {func(p *pair) { p.listing.Ours, p.listing.Foreign = nil, p.listing.Ours }, noShoot + uncompared},
		"a new Shoot in a namespace not yet ours": {func(p *pair) {
			p.listing.Ours, p.listing.Foreign, p.shoot.Created = nil, p.listing.Ours, listedAt.Add(-time.Minute)
		}, noShoot + "?" + uncompared},
		"two Shoots": {func(p *pair) { p.listing.Ours = append(p.listing.Ours, p.twin()) }, several + uncompared},

		"another patch":              {func(p *pair) { p.cluster.RequestedVersion = new("v1.31.2") }, ""},
		"an unreadable version":      {func(p *pair) { p.cluster.RequestedVersion = new("latest") }, version + "-"},
		"another minor, undecodable": {func(p *pair) { p.cluster.RequestedVersion, p.shoot.Undecodable = new("1.32"), "it is garbled" }, version + "-"},
		"1.3 is not 1.31":            {func(p *pair) { p.cluster.RequestedVersion = new("1.3") }, version},
		"another minor, not ready":   {func(p *pair) { p.cluster.RequestedVersion, p.cluster.Ready = new("1.32"), false }, version + "?"},
		"another minor, not synced":  {func(p *pair) { p.cluster.RequestedVersion, p.cluster.SyncStatus = new("1.32"), "failed" }, version + "?"},
		"another minor, updating":    {func(p *pair) { p.cluster.RequestedVersion, p.cluster.Updating = new("1.32"), true }, version + "?"},
		"another minor, reconciling": {func(p *pair) {
			p.cluster.RequestedVersion, p.shoot.Report = new("1.32"), &fleet.Report{Operation: fleet.Operation{State: "Processing"}}
		}, version + "?"},
	} {
		t.Run(name, func(t *testing.T) {
			id := uuid.MustParse("019b4000-2000-7000-8000-00000000000a")
			p := pair{
				cluster: fleet.Cluster{ID: id, Live: true, RequestedVersion: new("1.31"), Rollout: fleet.Rollout{Ready: true, SyncEvent: "created", SyncStatus: "completed"}},
				listing: reconcile.Listing{At: listedAt, Ours: []fleet.ShootFacts{{UID: "uid", ClusterLabel: new(id.String()), KubernetesVersion: "1.31.9"}}},
			}
			p.shoot = &p.listing.Ours[0]
			c.change(&p)

			var got []string
			for _, finding := range reconcile.Findings([]fleet.Cluster{p.cluster}, p.listing) {
				got = append(got, string(finding.Kind)+map[fleet.Certainty]string{fleet.Unsure: "?", fleet.Unjudged: "-", fleet.Moot: "~"}[finding.Certainty])
			}
			assert.Equal(t, c.want, strings.Join(got, " "))
		})
	}
}
