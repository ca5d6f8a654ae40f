// Package catalog keeps our own copy of what exists up to date, from a Source.
package catalog

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/collector/internal/store"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

const (
	// batchSize bounds how many clusters have their contents in memory at once.
	batchSize = 1000
	// syncTimeout is for the first sync of a large fleet. One that finds little takes a moment.
	syncTimeout = 10 * time.Minute
)

// Source is where the fleet comes from. Each method returns a whole answer or an error, never a part.
type Source interface {
	// Await returns when Read would not have to wait for a first list. Read holds up every other process's sync.
	Await(context.Context) error
	// Read returns the organizations and clusters that exist now, and the deleted ones that it still knows.
	Read(context.Context, fleet.Shoots) ([]fleet.Organization, []fleet.Cluster, error)
	// Contents returns what is in these clusters. It is asked only for those that have changed.
	Contents(ctx context.Context, clusters []uuid.UUID) (map[uuid.UUID]fleet.Contents, error)
}

// Syncer makes syncs. Those of all processes take turns, and each reads the source during its turn.
type Syncer struct {
	Store  *store.Store
	Source Source
	// Interval is how often Worker syncs. It is written into the heartbeat, which keeps the one that it has if this is zero.
	Interval time.Duration
}

// errUnconfirmed stops a cautious sync, for which the source suddenly lacks most clusters.
var errUnconfirmed = errors.New("the next sync must confirm that")

// rules are what the syncs of a Worker add to one that a person has asked for.
type rules struct {
	// minimumAge leaves the sync out if the last one is younger.
	minimumAge time.Duration
	cautious   bool
}

// Summary describes a sync.
type Summary struct {
	// Organizations and Clusters count the live ones.
	Organizations, Clusters int
	// Changed counts the organizations and clusters that were written. A cluster changes with its contents.
	Changed int
}

// Sync writes what differs between the source and the catalog, and the heartbeat, in one transaction.
func (s *Syncer) Sync(ctx context.Context) (Summary, error) {
	summary, err := s.syncBy(ctx, rules{})
	return fleet.OrZero(summary), err
}

// SyncIn is Sync as part of a transaction of the caller's, whose writes it sees.
func (s *Syncer) SyncIn(ctx context.Context, tx *store.Store) error {
	_, err := s.claimAndCopy(ctx, tx, rules{})
	return explain(err)
}

// syncBy returns nil if the sync was left out.
func (s *Syncer) syncBy(ctx context.Context, r rules) (summary *Summary, err error) {
	ctx, cancel := context.WithTimeout(ctx, syncTimeout)
	defer cancel()
	if err := s.Source.Await(ctx); err != nil {
		return nil, explain(err)
	}
	err = s.Store.Transact(ctx, func(tx *store.Store) (err error) {
		summary, err = s.claimAndCopy(ctx, tx, r)
		return err
	})
	return summary, explain(err)
}

func explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("sync the catalog: %w", err)
}

func (s *Syncer) claimAndCopy(ctx context.Context, tx *store.Store, r rules) (*Summary, error) {
	claimed, err := tx.Claim(ctx, fleet.Heartbeat{Worker: fleet.WorkerCatalog, Interval: s.Interval}, r.minimumAge)
	if !claimed || err != nil {
		return nil, err
	}
	shoots, err := tx.Shoots(ctx)
	if err != nil {
		return nil, err
	}
	organizations, clusters, err := s.Source.Read(ctx, shoots)
	if err != nil {
		return nil, err
	}
	summary := &Summary{
		Organizations: count(organizations, fleet.Organization.Live),
		Clusters:      count(clusters, func(c fleet.Cluster) bool { return c.Live }),
	}
	summary.Changed, err = s.writeDifferences(ctx, tx, r, organizations, clusters)
	return summary, err
}

func (s *Syncer) writeDifferences(ctx context.Context, tx *store.Store, r rules, organizations []fleet.Organization, clusters []fleet.Cluster) (changed int, _ error) {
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
	if r.cautious && fleet.SuddenLoss(int64(len(goneClusters)), int64(known)) {
		return 0, fmt.Errorf("the source suddenly lacks %d of %d clusters: %w", len(goneClusters), known, errUnconfirmed)
	}
	if changed = len(organizations) + len(goneOrganizations) + len(clusters) + len(goneClusters); changed == 0 {
		return 0, nil
	}

	if err := tx.PutOrganizations(ctx, organizations, digest); err != nil {
		return 0, err
	}
	for batch := range slices.Chunk(clusters, batchSize) {
		if err := s.writeClusters(ctx, tx, batch); err != nil {
			return 0, err
		}
	}
	if err := tx.MarkGone(ctx, goneOrganizations, goneClusters); err != nil || !outgrown {
		return changed, err
	}
	return changed, tx.AnalyzeCatalog(ctx)
}

func (s *Syncer) writeClusters(ctx context.Context, tx *store.Store, clusters []fleet.Cluster) error {
	ids := make([]uuid.UUID, len(clusters))
	for i, cluster := range clusters {
		ids[i] = cluster.ID
	}
	contents, err := s.Source.Contents(ctx, ids)
	if err != nil {
		return err
	}
	for i := range clusters {
		// The contents may have changed since Read, and the digest must stand for what is stored.
		clusters[i].Revision = contents[clusters[i].ID].Revision
	}
	return tx.PutClusters(ctx, clusters, contents, digest)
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

func digest[Row fleet.Organization | fleet.Cluster](row Row) int64 {
	hash := fnv.New64a()
	if err := json.NewEncoder(hash).Encode(row); err != nil {
		return rand.Int64() // JSON has no year past 9999, and such a row must never look unchanged
	}
	return int64(hash.Sum64())
}

func count[Row any](rows []Row, matches func(Row) bool) (n int) {
	for _, row := range rows {
		if matches(row) {
			n++
		}
	}
	return n
}
