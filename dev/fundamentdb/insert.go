package fundamentdb

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// Insert writes the organizations and all under them in one transaction. It
// uses COPY, so a fleet of 50,000 clusters takes seconds.
func Insert(ctx context.Context, admin *pgxpool.Pool, organizations ...*Organization) error {
	b := newBatch()
	for _, organization := range organizations {
		b.addOrganization(organization)
	}
	return b.write(ctx, admin)
}

// InsertClusters adds clusters to an organization that is there already.
func InsertClusters(ctx context.Context, admin *pgxpool.Pool, organization uuid.UUID, clusters ...*Cluster) error {
	b := newBatch()
	for _, cluster := range clusters {
		b.addCluster(organization, cluster)
	}
	return b.write(ctx, admin)
}

// tables lists the columns that we write, parents first.
var tables = []struct{ name, columns string }{
	{"organizations", "id name alias deleted"},
	{"organizations_users", "organization_id user_id permission status deleted"},
	{"clusters", "id organization_id name region kubernetes_version shoot_status shoot_status_message shoot_status_updated created deleted"},
	{"node_pools", "id cluster_id name machine_type autoscale_min autoscale_max deleted"},
	{"projects", "id cluster_id name alias deleted"},
	{"project_members", "project_id user_id role deleted"},
	{"namespaces", "id project_id name deleted"},
	{"cluster_outbox", "cluster_id event status retries status_info created processed"},
	{"cluster_events", "cluster_id event_type created message"},
}

type batch struct {
	now           time.Time
	rows          map[string][][]any
	users, listed []uuid.UUID
	newer         pgx.Batch // writes to the columns of newer hosts
}

func newBatch() *batch { return &batch{now: time.Now(), rows: map[string][][]any{}} }

func (b *batch) add(table string, values ...any) { b.rows[table] = append(b.rows[table], values) }

func (b *batch) addOrganization(o *Organization) {
	b.add("organizations", ensureID(&o.ID), o.Name, o.Alias, only(o.Deleted, b.now))
	if o.Listed {
		b.listed = append(b.listed, o.ID)
	}
	for _, m := range o.Members {
		b.users = append(b.users, m.User)
		b.add("organizations_users", o.ID, m.User, m.Role, cmp.Or(m.Status, "accepted"), only(m.Deleted, b.now))
	}
	for _, cluster := range o.Clusters {
		b.addCluster(o.ID, cluster)
	}
}

func (b *batch) addCluster(organization uuid.UUID, c *Cluster) {
	c.Region = cmp.Or(c.Region, "eu-west")
	c.Version = cmp.Or(c.Version, "1.33")
	c.Status = cmp.Or(c.Status, "ready")
	c.Created = cmp.Or(c.Created, b.now.Add(-24*time.Hour))
	hasStatus := c.Status != NoStatus
	b.add("clusters", ensureID(&c.ID), organization, c.Name, c.Region, c.Version, only(hasStatus, c.Status),
		only(c.StatusMessage != "", c.StatusMessage), only(hasStatus, c.Created), c.Created, only(c.Deleted, b.now))
	if c.Health != "" || c.Updating {
		b.newer.Queue("UPDATE tenant.clusters SET shoot_health = nullif($2, ''), shoot_updating = $3 WHERE id = $1", c.ID, c.Health, c.Updating)
	}
	if !c.StatusSince.IsZero() {
		b.newer.Queue("UPDATE tenant.clusters SET shoot_status_since = $2 WHERE id = $1", c.ID, c.StatusSince)
	}
	for _, p := range c.Pools {
		b.add("node_pools", ensureID(&p.ID), c.ID, p.Name, cmp.Or(p.MachineType, "m5.xlarge"), p.Min, p.Max, only(p.Deleted, b.now))
		for i, s := range p.Syncs {
			b.newer.Queue("INSERT INTO tenant.cluster_outbox (node_pool_id, event, status, retries, status_info, created) VALUES ($1, $2, $3, $4, $5, $6)",
				p.ID, s.Event, s.Status, s.Retries, only(s.Info != "", s.Info), cmp.Or(s.At, c.Created.Add(time.Duration(i)*time.Second)))
		}
	}
	for _, project := range c.Projects {
		b.addProject(c.ID, project)
	}
	for i, s := range c.Syncs {
		at := cmp.Or(s.At, c.Created.Add(time.Duration(i)*time.Second))
		b.add("cluster_outbox", c.ID, s.Event, s.Status, s.Retries, only(s.Info != "", s.Info), at, only(s.Status != "pending", at))
	}
	for _, e := range c.Events {
		b.add("cluster_events", c.ID, e.Type, e.At, only(e.Message != "", e.Message))
	}
}

func (b *batch) addProject(cluster uuid.UUID, p *Project) {
	b.add("projects", ensureID(&p.ID), cluster, p.Name, p.Alias, only(p.Deleted, b.now))
	for _, m := range p.Members {
		b.users = append(b.users, m.User)
		b.add("project_members", p.ID, m.User, m.Role, only(m.Deleted, b.now))
	}
	for _, n := range p.Namespaces {
		b.add("namespaces", ensureID(&n.ID), p.ID, n.Name, only(n.Deleted, b.now))
	}
}

func (b *batch) write(ctx context.Context, admin *pgxpool.Pool) error {
	return pgx.BeginFunc(ctx, admin, func(tx pgx.Tx) error {
		const users = "INSERT INTO tenant.users (id, name) SELECT DISTINCT id, id::text FROM unnest($1::uuid[]) id ON CONFLICT DO NOTHING"
		if _, err := tx.Exec(ctx, users, b.users); err != nil {
			return fmt.Errorf("insert users: %w", err)
		}
		var existing []string
		const columns = "SELECT ARRAY(SELECT table_name || '.' || column_name FROM information_schema.columns WHERE table_schema = 'tenant')"
		if err := tx.QueryRow(ctx, columns).Scan(&existing); err != nil {
			return err
		}
		for _, table := range tables {
			names, rows := withoutDropped(table.name, strings.Fields(table.columns), b.rows[table.name], existing)
			if _, err := tx.CopyFrom(ctx, pgx.Identifier{"tenant", table.name}, names, pgx.CopyFromRows(rows)); err != nil {
				return fmt.Errorf("insert %s: %w", table.name, err)
			}
		}
		for _, id := range b.listed {
			if slices.Contains(existing, "organizations.listed_publicly") {
				b.newer.Queue("UPDATE tenant.organizations SET listed_publicly = true WHERE id = $1", id)
			} else {
				b.newer.Queue("INSERT INTO fleetview.listings VALUES ($1, true)", id)
			}
		}
		return tx.SendBatch(ctx, &b.newer).Close()
	})
}

// withoutDropped leaves out those of the columns that only some hosts have, if this one lacks them.
func withoutDropped(table string, names []string, rows [][]any, existing []string) ([]string, [][]any) {
	for _, legacy := range []string{"region", "kubernetes_version", "machine_type", "message"} {
		if i := slices.Index(names, legacy); i >= 0 && !slices.Contains(existing, table+"."+legacy) {
			names = slices.Delete(names, i, i+1)
			for row := range rows {
				rows[row] = slices.Delete(rows[row], i, i+1)
			}
		}
	}
	return names, rows
}

func ensureID(id *uuid.UUID) uuid.UUID {
	if *id == uuid.Nil {
		*id = uuid.New()
	}
	return *id
}

// only returns the value if the condition holds, else NULL.
func only[T any](condition bool, value T) *T {
	if !condition {
		return nil
	}
	return &value
}
