package store

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/collector/internal/store/db"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// CheckInput is what the checks need of a cluster's snapshot, and the digest of its stored results.
type CheckInput struct {
	Digest   int64
	Nodes    int32
	Observed time.Time
	Signals  *fleet.Signals
	Failure  fleet.FailureKind
}

// CheckInputs returns those of the live clusters.
func (s *Store) CheckInputs(ctx context.Context) (map[uuid.UUID]CheckInput, error) {
	rows, err := s.queries.CheckListInputs(ctx)
	inputs := make(map[uuid.UUID]CheckInput, len(rows))
	for _, row := range rows {
		input := CheckInput{Digest: fleet.OrZero(row.Digest), Nodes: row.Nodes, Observed: row.Observed, Failure: fleet.FailureKind(row.Failure)}
		err = cmp.Or(err, json.Unmarshal([]byte(row.Signals), &input.Signals))
		inputs[row.ID] = input
	}
	return inputs, failed("read what the checks need", err)
}

// PutChecks replaces the results of some clusters.
func (s *Store) PutChecks(ctx context.Context, byCluster map[uuid.UUID]fleet.CheckResults, digest func(fleet.CheckResults) int64) error {
	if len(byCluster) == 0 {
		return nil
	}
	rows := make([]db.CheckUpsertParams, 0, len(byCluster))
	for id, results := range byCluster {
		rows = append(rows, db.CheckUpsertParams{
			ClusterID:     id,
			Digest:        digest(results),
			Outcomes:      jsonText(results.Outcomes()),
			StaleOutcomes: jsonText(results.WhenStale().Outcomes()),
			Results:       jsonText(results),
		})
	}
	return failed("store the checks", s.queries.CheckUpsert(ctx, rows).Close())
}
