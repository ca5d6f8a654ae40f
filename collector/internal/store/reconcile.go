package store

import (
	"context"
	"time"

	"github.com/fleetview-dev/fleetview/collector/internal/store/db"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// PutFindings brings the open findings up to date, opens one for each sure disagreement
// that has none, and resolves those that are not among them. The rest become the unjudged differences.
// It writes an event for each that it opens or resolves.
func (s *Store) PutFindings(ctx context.Context, disagreements []fleet.Disagreement, listedAt time.Time) error {
	r := db.FindingReplaceParams{ListedAt: listedAt, VersionKind: string(fleet.VersionMismatch)}
	for _, d := range disagreements {
		r.Kinds = append(r.Kinds, string(d.Kind))
		r.Subjects = append(r.Subjects, d.Subject)
		r.Details = append(r.Details, d.Detail)
		r.ClusterIds = append(r.ClusterIds, d.ClusterID)
		r.ShootUids = append(r.ShootUids, d.ShootUID)
		r.Owners = append(r.Owners, idText(d.NamespaceOwner))
		r.Judged = append(r.Judged, d.Certainty == fleet.Sure || d.Certainty == fleet.Unsure)
		r.Sure = append(r.Sure, d.Certainty == fleet.Sure)
		r.Moot = append(r.Moot, d.Certainty == fleet.Moot)
	}
	changed, err := s.queries.FindingReplace(ctx, r)
	if err != nil {
		return failed("store the findings", err)
	}
	events := make([]fleet.Event, len(changed))
	for i, f := range changed {
		events[i] = fleet.Event{Kind: fleet.EventFindingResolved, From: f.Kind, Message: f.Detail, ClusterID: f.ClusterID, OrganizationID: f.NamespaceOrganizationID}
		if f.Open {
			events[i].Kind = fleet.EventFindingOpened
			events[i].From = ""
			events[i].To = f.Kind
		}
	}
	return s.AddEvents(ctx, events...)
}

// CountOpenFindings counts those of all kinds.
func (s *Store) CountOpenFindings(ctx context.Context) (int64, error) {
	count, err := s.queries.FindingCountOpen(ctx)
	return count, failed("count the open findings", err)
}

// CountUnjudged counts the differences that the latest pass could not judge.
func (s *Store) CountUnjudged(ctx context.Context) (int64, error) {
	count, err := s.queries.UnjudgedCount(ctx)
	return count, failed("count the unjudged differences", err)
}
