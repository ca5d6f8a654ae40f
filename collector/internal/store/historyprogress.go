package store

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/fleetview-dev/fleetview/collector/internal/store/db"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/history"
	historystore "github.com/fleetview-dev/fleetview/internal/history/store"
)

// HistoryFacts is what a step of history goes by.
type HistoryFacts struct {
	Now  time.Time
	Life history.Life
	// Marked means that the cluster is about to lose its Prometheus, by deletion or sleep.
	Marked bool
	// UpSince is when it last woke or became ready, or zero.
	UpSince time.Time
	// FinalBefore is the start of its first month that is not final.
	FinalBefore time.Time
	// Unwatched has the times in which no collector would have seen it sleep.
	Unwatched []history.Span
	// Shoot is its last, even if that is gone. It is zero if it has had none.
	Shoot fleet.Shoot
}

// HistoryProgress is what one step of history leaves for a cluster's next.
type HistoryProgress struct {
	Attempted time.Time
	// Due is nil if nothing is left to do.
	Due *time.Time
	// Life and Marked are as the step saw them.
	Life   history.Life
	Marked bool
	// TechnicalID finds its series in a central store after its Shoot has gone.
	TechnicalID string

	// Planned is the hours that have been put into the backlog of node time.
	Planned history.Span
	// Gaps are the recent hours that were read, and have unknown minutes.
	Gaps []time.Time
	// Settled is the time before which no node time is left to read.
	Settled time.Time
	Backlogs
}

// Backlogs is stored as JSON, but for the hours.
type Backlogs struct {
	NodeTime Backlog `json:"node_time"`
	Details  Backlog `json:"details"`
	// Probes has the hours whose probes did not come with their node time: a workerless shoot's, and those that an earlier release has read.
	Probes Backlog `json:"probes"`
	// FirstUp is a time by which the probe had succeeded, or zero.
	FirstUp time.Time `json:"first_up,omitzero"`
	// Nodes is how many the shoot had at its last census, or zero.
	Nodes int `json:"nodes"`
}

// Backlog is some hours that are left to read, and how that is going.
type Backlog struct {
	// Unread has the next to be read first.
	Unread []time.Time `json:"-"`
	// Longest is the most time that one request may cover, or zero.
	Longest   time.Duration `json:"longest,omitzero"`
	Failures  int           `json:"failures,omitzero"`
	NotBefore time.Time     `json:"not_before,omitzero"`
	// Obstacle is why the last try could not read, or empty.
	Obstacle string `json:"obstacle,omitzero"`
}

// UnreadHours counts those that are in any backlog.
func (b Backlogs) UnreadHours() int {
	hours := slices.Concat(b.NodeTime.Unread, b.Probes.Unread, b.Details.Unread)
	slices.SortFunc(hours, time.Time.Compare)
	return len(slices.Compact(hours))
}

// LoadHistoryProgress returns the cluster's last step, which is zero if it has had none, and the facts for the next.
func (s *Store) LoadHistoryProgress(ctx context.Context, cluster uuid.UUID) (last HistoryProgress, facts HistoryFacts, _ error) {
	life := func(born time.Time, ended *time.Time) history.Life {
		return history.Life{ClusterID: cluster, Born: born.UTC(), Ended: fleet.OrNil(fleet.OrZero(ended).UTC())}
	}
	now, err := s.queries.HistoryGetCluster(ctx, cluster)
	if err != nil {
		return last, facts, failed("read the cluster", err)
	}
	facts = HistoryFacts{Now: now.Now.UTC(), Life: life(now.Born, now.Ended), Marked: now.Marked, FinalBefore: now.FinalBefore.UTC()}
	unwatched, err := historystore.New(s.db).Unwatched(ctx)
	if err != nil {
		return last, facts, err
	}
	facts.Unwatched = append(unwatched, history.Span{End: now.Installed})
	if !now.UpSince.After(now.Now) {
		facts.UpSince = now.UpSince
	}

	shoots, err := s.queries.HistoryGetShoot(ctx, &cluster)
	if err != nil {
		return last, facts, failed("read the cluster's Shoot", err)
	}
	for _, shoot := range shoots {
		facts.Shoot = fleet.Shoot{ShootFacts: shoot.Facts, ShootMemory: shoot.Memory}
	}
	row, err := s.queries.HistoryTurnGet(ctx, cluster)
	if errors.Is(err, pgx.ErrNoRows) {
		return last, facts, nil
	}
	last = HistoryProgress{
		Attempted: row.Attempted, Due: row.Due, Life: life(row.Born, row.Ended), Marked: row.Marked, TechnicalID: row.TechnicalID,
		Planned: history.Span{Start: row.PlannedStart.UTC(), End: row.PlannedEnd.UTC()}, Gaps: inUTC(row.Gaps),
	}
	last.NodeTime.Unread = inUTC(row.Unread)
	last.Probes.Unread = inUTC(row.Unprobed)
	last.Details.Unread = inUTC(row.Undetailed)
	return last, facts, failed("read the cluster's history progress", cmp.Or(err, json.Unmarshal(row.Paces, &last.Backlogs)))
}

// inUTC never returns nil, which would be stored as NULL.
func inUTC(times []time.Time) []time.Time {
	converted := make([]time.Time, len(times))
	for i, t := range times {
		converted[i] = t.UTC()
	}
	return converted
}

// SaveHistoryProgress stores a step together with what it has learnt.
func (s *Store) SaveHistoryProgress(ctx context.Context, t HistoryProgress, learnt historystore.Update) error {
	return s.transact(ctx, func(tx pgx.Tx) error {
		err := db.New(tx).HistoryTurnUpsert(ctx, db.HistoryTurnUpsertParams{
			ClusterID: t.Life.ClusterID, Attempted: t.Attempted, Due: t.Due, Born: t.Life.Born, Ended: t.Life.Ended, Marked: t.Marked,
			LastRead: fleet.OrNil(t.Life.LastRead), Settled: t.Settled, TechnicalID: t.TechnicalID, PlannedStart: t.Planned.Start, PlannedEnd: t.Planned.End,
			Unread: inUTC(t.NodeTime.Unread), Undetailed: inUTC(t.Details.Unread), UnreadHours: int32(t.UnreadHours()), Gaps: inUTC(t.Gaps),
			Paces: jsonText(t.Backlogs), Unprobed: inUTC(t.Probes.Unread), Obstacle: cmp.Or(t.NodeTime.Obstacle, t.Probes.Obstacle, t.Details.Obstacle),
		})
		if err != nil {
			return failed("store the cluster's history progress", err)
		}
		return historystore.New(tx).Put(ctx, learnt)
	})
}
