package catalog

import (
	"context"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// putChecks judges each live cluster, and writes what differs.
func (t *syncTx) putChecks(ctx context.Context, clusters []fleet.Cluster) error {
	inputs, err := t.tx.CheckInputs(ctx)
	if err != nil {
		return err
	}
	changed := map[uuid.UUID]fleet.CheckResults{}
	for _, cluster := range clusters {
		if !cluster.Live {
			continue
		}
		input := inputs[cluster.ID]
		subject := fleet.Subject{
			Host: t.seeds[fleet.OrZero(cluster.Seed)], Coverage: cluster.Coverage, Failure: input.Failure,
			Nodes: input.Nodes, Signals: input.Signals, Observed: input.Observed, Now: t.now,
		}
		subject.Shoot, _ = fleet.Sole(t.shoots.Claims[cluster.ID])
		if results := fleet.Judge(subject, t.disabledChecks()); digest(results) != input.Digest {
			changed[cluster.ID] = results
		}
		if len(changed) == batchSize {
			if err := t.tx.PutChecks(ctx, changed, digest); err != nil {
				return err
			}
			clear(changed)
		}
	}
	return t.tx.PutChecks(ctx, changed, digest)
}

// disabledChecks lets no one-off command overrule the keeper.
func (t *syncTx) disabledChecks() []fleet.CheckName {
	if t.keeps || t.keeper.Command == "" {
		return t.ChecksDisabled
	}
	return t.keeper.ChecksDisabled
}
