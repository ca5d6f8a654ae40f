package sample

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fleetview-dev/fleetview/dev/hostdb"
)

var columns = map[string]string{
	"gardener_shoots": "uid name namespace cluster_id contested kubernetes_version region seed hibernated woke healthy " +
		"unhealthy_since created first_seen last_seen deleted",
	"cluster_snapshots": "cluster_id observed nodes nodes_ready pods pods_source pods_allocatable cpu_allocatable_m " +
		"memory_allocatable_mi last_error last_error_kind last_error_at failing_since",
	"node_pool_snapshots": "node_pool_id observed nodes nodes_ready",
	"namespace_snapshots": "namespace_id observed pods",
	"drift_findings":      "kind subject cluster_id shoot_uid detail first_detected last_detected resolved",
	"worker_heartbeats":   "name beat interval_seconds mock",
}

type rows map[string][][]any

func (r rows) add(table string, values ...any) { r[table] = append(r[table], values) }

// Insert writes the fleet over an administrator's connection.
func (f *Fleet) Insert(ctx context.Context, admin *pgxpool.Pool) error {
	if err := hostdb.Insert(ctx, admin, f.Organizations...); err != nil {
		return err
	}
	r, recently, longAgo := rows{}, Ago(2*time.Minute), Ago(24*time.Hour)
	for _, s := range f.Shoots {
		r.add("gardener_shoots", s.UID, s.Name, "garden-sample", orNull(s.Cluster), s.Contested, s.Version, "eu-west", orNull(s.Seed),
			s.Hibernated, orNull(s.Woke), s.Healthy, orNull(s.UnhealthySince), longAgo, longAgo, recently, when(s.Deleted, recently))
	}
	for _, s := range f.Snapshots {
		measured := !s.Observed.IsZero()
		r.add("cluster_snapshots", s.cluster.ID, orNull(s.Observed), when(measured, s.Nodes), when(measured, s.Nodes-s.NotReady),
			when(s.Source != "", s.Pods), orNull(s.Source), when(measured, s.Nodes*NodePods), when(measured, s.Nodes*NodeMillicores),
			when(measured, s.Nodes*NodeMebibytes), orNull(s.Error), orNull(s.ErrorKind), when(s.ErrorKind != "", recently), orNull(s.FailingSince))
		if measured {
			r.spread(s)
		}
	}
	for _, d := range f.Findings {
		r.add("drift_findings", d.Kind, cmp.Or(d.ShootUID, d.Cluster.String()), orNull(d.Cluster), orNull(d.ShootUID), d.Detail,
			d.Detected, recently, when(d.Resolved, recently))
	}
	for _, h := range f.Heartbeats {
		r.add("worker_heartbeats", h.Name, h.Beat, int(h.Interval.Seconds()), h.Mock)
	}
	for table, values := range r {
		if _, err := admin.CopyFrom(ctx, pgx.Identifier{"tenant", table}, strings.Fields(columns[table]), pgx.CopyFromRows(values)); err != nil {
			return fmt.Errorf("insert %s: %w", table, err)
		}
	}
	return nil
}

func (r rows) spread(s *Snapshot) {
	for i, pool := range s.cluster.Pools {
		nodes := share(s.Nodes, i, len(s.cluster.Pools))
		r.add("node_pool_snapshots", pool.ID, s.Observed, nodes, nodes-share(s.NotReady, i, len(s.cluster.Pools)))
	}
	if s.Source == "" || s.Source == "kubelet" {
		return
	}
	var namespaces []*hostdb.Namespace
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
