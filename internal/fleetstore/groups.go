package fleetstore

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// Grouping says which live clusters to sum up, and how finely. Each distinction costs time. The zero value suits the totals of the whole fleet.
type Grouping struct {
	// Where is a condition on the view cluster_states, aliased c.
	Where  string
	Params []any
	// Breakdowns keeps apart all that a Summary has besides its totals.
	Breakdowns bool
	// Seeds keeps those apart for all clusters, and not only for those in trouble.
	Seeds bool
	// Organizations keeps those apart.
	Organizations bool
	// Key is a text expression, whose values are kept apart. It shares the Params.
	Key string
	// Use adds up the clusters' loads too.
	Use bool
}

// sums is a row of the statement.
type sums struct {
	Group
	// PostgreSQL's time goes by the number of keys. So these two stand for several, and trouble is nil for most clusters.
	// stage is -1 if they are unaccounted, 0 if they are otherwise not counted, 1 if they are not monitored, 2 if they are fresh and 3 if they are stale.
	stage   int32
	trouble []string

	namespaces, nodes, pods, podsAllocatable, cpu, memory partial
	usedCPU, usedMemory                                   partial
	nodesReady                                            int64
}

// partial is a sum over those clusters that have the number.
type partial struct{ total, clusters int64 }

// column is an expression, and where its value goes.
type column struct {
	sql  string
	into any
}

// text is a key that is compared byte by byte, which is faster than by the database's locale.
func text(expression string) string { return "coalesce(" + expression + `, '') COLLATE "C"` }

func (s *sums) keys(by Grouping) []column {
	keys := []column{
		{"CASE WHEN NOT c.counted THEN -c.unaccounted::integer WHEN NOT c.monitored THEN 1 WHEN NOT c.stale THEN 2 ELSE 3 END", &s.stage},
		{"CASE WHEN c.needs_attention OR c.failure_kind IS NOT NULL THEN ARRAY[" + text("c.cause") + ", " + text("c.failure_kind") + ", " + text("c.seed") +
			", (c.muted AND c.needs_attention)::text] END", &s.trouble},
		{text("c.pods_source"), &s.PodsSource},
	}
	if by.Breakdowns {
		keys = append(keys, column{text("c.status"), &s.Status}, column{text("c.region"), &s.Region}, column{text("c.shoot_version"), &s.Version})
	}
	if by.Seeds {
		keys = append(keys, column{text("c.seed"), &s.Seed})
	}
	if by.Organizations {
		keys = append(keys, column{"c.organization_id", &s.OrganizationID})
	}
	if by.Key != "" {
		keys = append(keys, column{text(by.Key), &s.Key})
	}
	return keys
}

func (s *sums) aggregates(by Grouping) []column {
	all := []column{{"count(*)", &s.Clusters}, {"sum(c.projects)", &s.Projects}, {"min(c.observed)", &s.OldestObserved}, {"coalesce(sum(c.nodes_ready), 0)", &s.nodesReady}}
	if by.Breakdowns || by.Seeds {
		all = append(all, column{"min(c.failing_since)", &s.FailingSince}, column{"coalesce(min(c.failure), '')", &s.Failure},
			column{"min(c.cause_since)", &s.CauseSince}, column{"coalesce(min(c.cause_detail), '')", &s.Detail})
	}
	type summed struct {
		sql  string
		into *partial
	}
	partials := []summed{
		{"c.namespaces", &s.namespaces}, {"c.nodes", &s.nodes}, {"c.pods", &s.pods},
		{"c.pods_allocatable", &s.podsAllocatable}, {"c.cpu_allocatable_m", &s.cpu}, {"c.memory_allocatable_mi", &s.memory},
	}
	if by.Use {
		partials = append(partials, summed{"l.used_millicores", &s.usedCPU}, summed{"l.used_mebibytes", &s.usedMemory})
	}
	for _, c := range partials {
		all = append(all, column{"coalesce(sum(" + c.sql + "), 0)::bigint", &c.into.total}, column{"count(" + c.sql + ")", &c.into.clusters})
	}
	return all
}

func (s *sums) group() *Group {
	g := s.Group
	g.Unaccounted = s.stage < 0
	g.Counted = s.stage > 0
	g.Monitored = s.stage > 1
	g.Stale = s.stage > 2
	if t := s.trouble; t != nil {
		g.Cause = fleet.Cause(t[0])
		g.FailureKind = fleet.FailureKind(t[1])
		g.Seed = t[2]
		g.Muted = t[3] == "true"
	}
	sum := func(p partial) Sum { return NewSum(p.total, p.clusters, g.Clusters) }
	g.Namespaces = sum(s.namespaces)
	g.Measurements = Measurements{
		Nodes: sum(s.nodes), NodesReady: sum(partial{s.nodesReady, s.nodes.clusters}), Pods: sum(s.pods), PodsAllocatable: sum(s.podsAllocatable),
		CPUMillicores: sum(s.cpu), MemoryMebibytes: sum(s.memory), UsedMillicores: sum(s.usedCPU), UsedMebibytes: sum(s.usedMemory),
	}
	return &g
}

// Groups sums up live clusters in one pass, which serves all breakdowns.
func (r *Reader) Groups(ctx context.Context, by Grouping) ([]*Group, error) {
	row := &sums{Group: Group{Central: r.Inventory.Central, NoCollector: r.NoCollector()}}
	keys := row.keys(by)
	var selected, positions []string
	var targets []any
	for i, c := range append(keys, row.aggregates(by)...) {
		selected = append(selected, c.sql)
		targets = append(targets, c.into)
		if i < len(keys) {
			positions = append(positions, strconv.Itoa(i+1))
		}
	}
	// PostgreSQL drops this join unless it is needed.
	const from = "fleetview.cluster_states c LEFT JOIN fleetview.load_states l ON l.cluster_id = c.id AND c.counted"
	statement := fmt.Sprintf("SELECT %s FROM "+from+" WHERE c.live AND %s GROUP BY %s",
		strings.Join(selected, ", "), cmp.Or(by.Where, "true"), strings.Join(positions, ", "))

	// The planner expects a group for each cluster and would sort them. Hashing is linear.
	if _, err := r.Tx.Exec(ctx, "SET LOCAL enable_sort = off"); err != nil {
		return nil, err
	}
	var groups []*Group
	_, err := pgx.ForEachRow(r.Query(ctx, statement, by.Params), targets, func() error {
		groups = append(groups, row.group())
		return nil
	})
	if err == nil {
		_, err = r.Tx.Exec(ctx, "SET LOCAL enable_sort TO DEFAULT")
	}
	if err != nil {
		return nil, fmt.Errorf("sum up the clusters: %w", err)
	}
	return groups, nil
}

// Query runs a statement that was put together for one request. Reading the rows reports any error.
func (r *Reader) Query(ctx context.Context, statement string, params []any) pgx.Rows {
	rows, _ := r.Tx.Query(ctx, statement, params...)
	return rows
}
