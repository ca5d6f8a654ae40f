package store

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/fleetview-dev/fleetview/collector/internal/store/db"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetstore"
)

// ErrGone means that the cluster is not live, or no longer.
var ErrGone = errors.New("the cluster is deleted")

// LiveCluster is what a command needs to name and choose a cluster.
type LiveCluster struct {
	ID                 uuid.UUID
	Organization, Name string
	Status             fleet.Status
	Scheduled, Failing bool
}

// LiveClusters returns them all, by organization and name.
func (s *Store) LiveClusters(ctx context.Context) ([]LiveCluster, error) {
	rows, err := s.queries.ClusterListLive(ctx)
	clusters := make([]LiveCluster, len(rows))
	for i, row := range rows {
		clusters[i] = LiveCluster{
			ID: row.ID, Organization: row.Organization, Name: row.Name, Status: fleet.Status(row.Status),
			Scheduled: row.Scheduled, Failing: row.LastErrorKind != nil,
		}
	}
	return clusters, failed("list the clusters", err)
}

// Contents returns all that the catalog has in a cluster.
func (s *Store) Contents(ctx context.Context, cluster uuid.UUID) (fleet.Contents, error) {
	return fleetstore.Read(ctx, s.pool, func(r *fleetstore.Reader) (fleet.Contents, error) { return r.Contents(ctx, cluster) })
}

// Attempt is the start of one attempt to collect a live cluster.
type Attempt struct {
	Cluster uuid.UUID
	// Started is the database's clock. Previous is the start of the attempt before, or zero.
	Started, Previous time.Time
	// Failing is how the attempt before failed, if it did.
	Failing fleet.FailureKind
	// HasShoot means that the catalog knows of one, and ShootGone that it knows only of deleted ones.
	HasShoot, ShootGone bool
	// Names has only the ids and the names on the cluster, and no ambiguous namespace.
	Names fleet.Contents
}

// StartAttempt writes nothing. It returns ErrGone unless the cluster is live.
func (s *Store) StartAttempt(ctx context.Context, cluster uuid.UUID) (Attempt, error) {
	row, err := s.queries.ClusterGetForCollection(ctx, cluster)
	if errors.Is(err, pgx.ErrNoRows) {
		return Attempt{}, ErrGone
	}
	return attemptOf(row), failed("read the cluster's rows", err)
}

func attemptOf(row db.ClusterGetForCollectionRow) Attempt {
	names := fleet.Contents{Pools: make([]fleet.Pool, len(row.PoolIds)), Namespaces: make([]fleet.Namespace, len(row.NamespaceIds))}
	names.NamespaceProject = row.NamespaceProject
	for i, id := range row.PoolIds {
		names.Pools[i] = fleet.Pool{ID: id, Worker: row.Workers[i]}
	}
	for i, id := range row.NamespaceIds {
		names.Namespaces[i] = fleet.Namespace{ID: id, NameOnCluster: row.NamesOnCluster[i], HashedName: row.HashedNames[i]}
	}
	return Attempt{
		Cluster: row.ID, Started: row.Started, Previous: fleet.OrZero(row.Attempted), Failing: fleet.FailureKind(fleet.OrZero(row.LastErrorKind)),
		HasShoot: row.HasShoot, ShootGone: row.ShootGone, Names: names,
	}
}

// Each of the next three ends an attempt. It writes nothing, and says so, if the cluster is gone or a newer attempt has ended.

// RecordCollection stores a snapshot with its parts, whole or not at all.
func (s *Store) RecordCollection(ctx context.Context, attempt Attempt, c fleet.Collection) (written bool, err error) {
	return s.end(ctx, attempt.recovery("Collection works again."), func(tx *Store) (bool, error) {
		written, err := tx.putSnapshot(ctx, attempt, c)
		if !written || attempt.Names.NamespaceProject == nil {
			return written, failed("store the snapshot", err)
		}
		return true, failed("store the namespaces", tx.putNamed(ctx, attempt.Cluster, c.Named))
	})
}

// end writes an attempt's result together with its events.
func (s *Store) end(ctx context.Context, events []fleet.Event, write func(tx *Store) (bool, error)) (written bool, err error) {
	err = s.Transact(ctx, func(tx *Store) error {
		written, err = write(tx)
		if !written || err != nil {
			return err
		}
		return tx.AddEvents(ctx, events...)
	})
	return written, err
}

func (a Attempt) recovery(message string) []fleet.Event {
	if a.Failing == "" {
		return nil
	}
	return []fleet.Event{{Kind: fleet.EventCollectionRecovered, From: string(a.Failing), Message: message, ClusterID: &a.Cluster}}
}

// RecordNotAsked keeps the numbers, and ends any run of failures.
func (s *Store) RecordNotAsked(ctx context.Context, attempt Attempt) (written bool, err error) {
	return s.end(ctx, attempt.recovery("The cluster is no longer asked: it is hibernated, or not monitored."), func(tx *Store) (bool, error) {
		rows, err := tx.queries.SnapshotRecordNotAsked(ctx, db.SnapshotRecordNotAskedParams{ClusterID: attempt.Cluster, Attempted: attempt.Started})
		return rows > 0, failed("store the attempt", err)
	})
}

// RecordFailure keeps the numbers.
func (s *Store) RecordFailure(ctx context.Context, attempt Attempt, kind fleet.FailureKind, message string) (written bool, err error) {
	var events []fleet.Event
	if attempt.Failing == "" {
		events = []fleet.Event{{Kind: fleet.EventCollectionFailing, To: string(kind), Message: message, ClusterID: &attempt.Cluster}}
	}
	return s.end(ctx, events, func(tx *Store) (bool, error) {
		rows, err := tx.queries.SnapshotRecordFailure(ctx, db.SnapshotRecordFailureParams{
			ClusterID: attempt.Cluster, Attempted: attempt.Started, Kind: string(kind), Message: message,
		})
		return rows > 0, failed("store the failure", err)
	})
}

// OldestSnapshotAge returns that of the counted clusters in seconds, or nil if none has a snapshot.
func (s *Store) OldestSnapshotAge(ctx context.Context) (*float64, error) {
	age, err := s.queries.SnapshotGetOldestAge(ctx)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	}
	return &age, failed("read the oldest snapshot", err)
}
