package sample

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fleetview-dev/fleetview/dev/fundamentdb"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

var columns = map[string]string{
	"gardener_shoots": "uid name namespace cluster_id contested facts memory first_seen last_seen deleted",
	"cluster_snapshots": "cluster_id observed nodes nodes_ready pods pods_source pods_allocatable cpu_allocatable_m " +
		"memory_allocatable_mi last_error last_error_kind last_error_at failing_since pods_source_reason",
	"node_pool_snapshots": "node_pool_id observed nodes nodes_ready",
	"namespace_snapshots": "namespace_id observed pods",
	"drift_findings":      "kind subject cluster_id shoot_uid detail first_detected last_detected resolved namespace_organization_id",
}

type rows map[string][][]any

func (r rows) add(table string, values ...any) { r[table] = append(r[table], values) }

// Insert writes the fleet over an administrator's connection, and syncs the catalog.
func (f *Fleet) Insert(ctx context.Context, admin *pgxpool.Pool) error {
	if err := fundamentdb.Insert(ctx, admin, f.Organizations...); err != nil {
		return err
	}
	r := rows{}
	recently := Ago(2 * time.Minute)
	longAgo := Ago(24 * time.Hour)
	for _, s := range f.Shoots {
		facts := fleet.ShootFacts{
			UID: s.UID, Name: s.Name, Namespace: "garden-sample", Created: longAgo, KubernetesVersion: s.Version, Region: "eu-west", Seed: s.Seed,
			Hibernated: s.Hibernated, Creating: s.Creating, Unmonitored: s.Testing,
			Healthy: s.Healthy, UnhealthySince: orNull(s.UnhealthySince),
		}
		memory := fleet.ShootMemory{Woke: orNull(s.Woke)}
		r.add("gardener_shoots", s.UID, s.Name, facts.Namespace, orNull(s.Cluster), s.Contested, facts, memory, longAgo, recently, when(s.Deleted, recently))
	}
	for _, s := range f.Snapshots {
		measured := !s.Observed.IsZero()
		r.add("cluster_snapshots", s.cluster.ID, orNull(s.Observed), when(measured, s.Nodes), when(measured, s.Nodes-s.NotReady),
			when(s.Source != "", s.Pods), orNull(s.Source), when(measured, s.Nodes*NodePods), when(measured, s.Nodes*NodeMillicores),
			when(measured, s.Nodes*NodeMebibytes), orNull(s.Error), orNull(s.ErrorKind), when(s.ErrorKind != "", recently), orNull(s.FailingSince),
			orNull(s.SourceReason))
		if measured {
			r.spread(s)
		}
	}
	for _, d := range f.Findings {
		r.add("drift_findings", d.Kind, cmp.Or(d.ShootUID, d.Cluster.String()), orNull(d.Cluster), orNull(d.ShootUID), d.Detail,
			d.Detected, recently, when(d.Resolved, recently), orNull(d.Owner))
	}
	if err := pgx.BeginFunc(ctx, admin, func(tx pgx.Tx) error { return r.copyTo(ctx, tx) }); err != nil {
		return err
	}
	// The sync reads the heartbeats, and then writes its own.
	return errors.Join(Beat(ctx, admin, f.Heartbeats...), Sync(ctx, admin), Beat(ctx, admin, f.Heartbeats...))
}

func (r rows) copyTo(ctx context.Context, tx pgx.Tx) error {
	// This leaves the foreign keys unchecked, since the catalog is synced afterwards.
	if _, err := tx.Exec(ctx, "SET LOCAL session_replication_role = replica"); err != nil {
		return err
	}
	for table, values := range r {
		if _, err := tx.CopyFrom(ctx, pgx.Identifier{"fleetview", table}, strings.Fields(columns[table]), pgx.CopyFromRows(values)); err != nil {
			return fmt.Errorf("insert %s: %w", table, err)
		}
	}
	return nil
}

// Beat replaces all heartbeats.
func Beat(ctx context.Context, admin *pgxpool.Pool, heartbeats ...Heartbeat) error {
	var batch pgx.Batch
	batch.Queue("DELETE FROM fleetview.worker_heartbeats")
	for _, h := range heartbeats {
		batch.Queue("INSERT INTO fleetview.worker_heartbeats VALUES ($1, $2, $3, $4)", h.Name, h.Beat, int(h.Interval.Seconds()), h.Mock)
	}
	return admin.SendBatch(ctx, &batch).Close()
}

// Sync brings the catalog up to date with the real collector, whose `migrate` ends in one sync.
func Sync(ctx context.Context, admin *pgxpool.Pool) error {
	collector, err := process.Build(ctx, "collector")
	if err != nil {
		return err
	}
	result, err := process.Run(ctx, collector, process.Env{"DATABASE_URL": admin.Config().ConnString(), "CATALOG_INTERVAL": "1h"}, "migrate")
	if err == nil && result.ExitCode != 0 {
		err = errors.New(result.Stderr)
	}
	return err
}

func (r rows) spread(s *Snapshot) {
	for i, pool := range s.cluster.Pools {
		nodes := share(s.Nodes, i, len(s.cluster.Pools))
		r.add("node_pool_snapshots", pool.ID, s.Observed, nodes, nodes-share(s.NotReady, i, len(s.cluster.Pools)))
	}
	if s.Source == "" || s.Source == "kubelet" {
		return
	}
	var namespaces []*fundamentdb.Namespace
	for _, project := range s.cluster.Projects {
		namespaces = append(namespaces, project.Namespaces...)
	}
	for i, namespace := range namespaces {
		r.add("namespace_snapshots", namespace.ID, s.Observed, share(s.Pods, i, len(namespaces)))
	}
}

// share returns the i-th of n nearly equal parts of total.
func share(total, i, n int) int { return (total + n - 1 - i) / n }

func orNull[T comparable](value T) *T {
	var zero T
	return when(value != zero, value)
}

func when[T any](condition bool, value T) *T {
	if !condition {
		return nil
	}
	return &value
}
