package catalog

import (
	"context"
	"encoding/json"
	"hash/fnv"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/collector/internal/store"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

func (t *syncTx) writeDifferences(ctx context.Context, organizations []fleet.Organization, clusters []fleet.Cluster) (changed int, _ error) {
	tx := t.tx
	keptOrganizations, err := tx.OrganizationDigests(ctx)
	if err != nil {
		return 0, err
	}
	keptClusters, err := tx.ClusterDigests(ctx)
	if err != nil {
		return 0, err
	}
	known := len(keptClusters)
	// Statistics go wrong when a table's size does, not when its rows change.
	outgrown := len(clusters) > 2*known
	organizations, goneOrganizations := differences(organizations, keptOrganizations, func(o fleet.Organization) uuid.UUID { return o.ID })
	clusters, goneClusters := differences(clusters, keptClusters, func(c fleet.Cluster) uuid.UUID { return c.ID })
	if err := t.confirmLoss(ctx, goneClusters, known); err != nil {
		return 0, err
	}
	if known > 0 {
		if err := t.confirmProjects(ctx, organizations, goneOrganizations); err != nil {
			return 0, err
		}
	}
	changed = len(organizations) + len(goneOrganizations) + len(clusters) + len(goneClusters)
	if changed == 0 {
		return 0, nil
	}

	if err := tx.PutOrganizations(ctx, organizations, digest); err != nil {
		return 0, err
	}
	for batch := range slices.Chunk(clusters, batchSize) {
		if err := t.writeClusters(ctx, batch, known == 0 && !t.watchedBefore); err != nil {
			return 0, err
		}
	}
	if err := t.markGone(ctx, goneOrganizations, goneClusters); err != nil || !outgrown {
		return changed, err
	}
	return changed, tx.AnalyzeCatalog(ctx)
}

func (t *syncTx) markGone(ctx context.Context, organizations, clusters []uuid.UUID) error {
	before, err := t.tx.Clusters(ctx, clusters)
	if err != nil {
		return err
	}
	var events []fleet.Event
	for id, cluster := range before {
		if cluster.Live {
			events = append(events, fleet.ClusterEvents(cluster, fleet.Cluster{ID: id, Status: fleet.Deleted}, nil, nil)...)
		}
	}
	if err := t.tx.MarkGone(ctx, organizations, clusters); err != nil {
		return err
	}
	return t.tx.AddEvents(ctx, events...)
}

// writeClusters records no events in the first sync, for which every cluster is new.
func (t *syncTx) writeClusters(ctx context.Context, clusters []fleet.Cluster, first bool) error {
	ids := make([]uuid.UUID, len(clusters))
	for i, cluster := range clusters {
		ids[i] = cluster.ID
	}
	contents, err := t.Source.Contents(ctx, t.shoots, ids)
	if err != nil {
		return err
	}
	for i := range clusters {
		// The contents may have changed since Read, and the digest must stand for what is stored.
		clusters[i].Revision = contents[clusters[i].ID].Revision
	}
	before, err := t.tx.Clusters(ctx, ids)
	if err != nil {
		return err
	}
	pools, err := t.tx.Pools(ctx, ids)
	if err != nil {
		return err
	}
	if err := t.tx.PutClusters(ctx, clusters, contents, digest); err != nil || first {
		return err
	}
	var events []fleet.Event
	for _, cluster := range clusters {
		if old, known := before[cluster.ID]; known {
			events = append(events, fleet.ClusterEvents(old, cluster, pools[cluster.ID], contents[cluster.ID].Pools)...)
		} else if cluster.Live {
			events = append(events, fleet.Creation(cluster, t.last))
		}
	}
	return t.tx.AddEvents(ctx, events...)
}

// differences returns the rows that are new or changed, and the ids of the kept ones that are not among the rows.
// It uses up both of its arguments.
func differences[Row fleet.Organization | fleet.Cluster](rows []Row, kept store.Digests, idOf func(Row) uuid.UUID) (changed []Row, gone []uuid.UUID) {
	changed = slices.DeleteFunc(rows, func(row Row) bool {
		before, found := kept[idOf(row)]
		delete(kept, idOf(row))
		return found && before == digest(row)
	})
	return changed, slices.Collect(maps.Keys(kept))
}

func digest[Row fleet.Organization | fleet.Cluster | fleet.Shoot | []fleet.ForcedUpgrade | fleet.CheckResults](row Row) int64 {
	hash := fnv.New64a()
	if err := json.NewEncoder(hash).Encode(row); err != nil {
		return rand.Int64() // JSON has no year past 9999, and such a row must never look unchanged
	}
	return int64(hash.Sum64())
}
