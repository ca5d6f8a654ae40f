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

// Split says what groups are kept apart by, besides all that fleet.Totals tell apart. Each costs time.
type Split int

// The splits can be combined.
const (
	// Breakdowns is all that a fleet.Summary has besides its totals.
	Breakdowns Split = 1 << iota
	Organizations
	// Seeds keeps them apart for all clusters, and not only for those in trouble.
	Seeds
)

// Grouping says which live clusters to sum up, and how finely. The zero value suits the totals of the whole fleet.
type Grouping struct {
	// Where is a condition on the view cluster_states, aliased c.
	Where  string
	Params []any
	By     Split
}

// sums is a row of the statement.
type sums struct {
	fleet.Group
	namespaces, nodes, nodesReady, pods, podsAllocatable, cpu, memory partial
}

// partial is a sum over those clusters that have the number.
type partial struct{ total, clusters int64 }

// column is an expression, and where its value goes.
type column struct {
	sql  string
	into any
}

func (s *sums) keys(by Split) []column {
	keys := []column{
		{"c.counted", &s.Counted}, {"c.monitored", &s.Monitored}, {"c.stale", &s.Stale}, {"c.muted AND c.needs_attention", &s.Muted},
		{"coalesce(c.pods_source, '')", &s.PodsSource}, {"coalesce(c.failure_kind, '')", &s.FailureKind}, {"coalesce(c.cause, '')", &s.Cause},
	}
	if by&Organizations != 0 {
		keys = append(keys, column{"c.organization_id", &s.OrganizationID})
	}
	if by&Breakdowns != 0 {
		keys = append(keys, column{"c.status", &s.Status}, column{"coalesce(c.region, '')", &s.Region}, column{"coalesce(c.shoot_version, '')", &s.Version})
	}
	if by&Seeds != 0 {
		keys = append(keys, column{"coalesce(c.seed, '')", &s.Seed})
	} else if by&Breakdowns != 0 {
		keys = append(keys, column{"coalesce(CASE WHEN c.failure_kind IS NOT NULL OR c.needs_attention THEN c.seed END, '')", &s.Seed})
	}
	return keys
}

func (s *sums) aggregates() []column {
	all := []column{
		{"count(*)", &s.Clusters}, {"sum(c.projects)", &s.Projects}, {"min(c.observed)", &s.OldestObserved},
		{"min(c.failing_since)", &s.FailingSince}, {"coalesce(min(c.failure), '')", &s.Failure},
		{"min(c.needs_attention_since)", &s.TroubleSince}, {"coalesce(min(c.cause_detail), '')", &s.Detail},
	}
	for _, c := range []struct {
		name string
		into *partial
	}{
		{"namespaces", &s.namespaces}, {"nodes", &s.nodes}, {"nodes_ready", &s.nodesReady}, {"pods", &s.pods},
		{"pods_allocatable", &s.podsAllocatable}, {"cpu_allocatable_m", &s.cpu}, {"memory_allocatable_mi", &s.memory},
	} {
		all = append(all, column{"coalesce(sum(c." + c.name + "), 0)::bigint", &c.into.total}, column{"count(c." + c.name + ")", &c.into.clusters})
	}
	return all
}

func (s *sums) group() *fleet.Group {
	g := s.Group
	sum := func(p partial) fleet.Sum { return fleet.NewSum(p.total, p.clusters, g.Clusters) }
	g.Namespaces, g.Measurements = sum(s.namespaces), fleet.Measurements{
		Nodes: sum(s.nodes), NodesReady: sum(s.nodesReady), Pods: sum(s.pods), PodsAllocatable: sum(s.podsAllocatable),
		CPUMillicores: sum(s.cpu), MemoryMebibytes: sum(s.memory),
	}
	return &g
}

// Groups sums up live clusters in one pass, which serves all breakdowns.
func (r *Reader) Groups(ctx context.Context, by Grouping) ([]*fleet.Group, error) {
	row := &sums{Group: fleet.Group{Central: r.Inventory.Central, NoCollector: r.NoCollector()}}
	keys := row.keys(by.By)
	var selected, positions []string
	var targets []any
	for i, c := range append(keys, row.aggregates()...) {
		if selected, targets = append(selected, c.sql), append(targets, c.into); i < len(keys) {
			positions = append(positions, strconv.Itoa(i+1))
		}
	}
	statement := fmt.Sprintf("SELECT %s FROM fleetview.cluster_states c WHERE c.live AND %s GROUP BY %s",
		strings.Join(selected, ", "), cmp.Or(by.Where, "true"), strings.Join(positions, ", "))

	// The planner expects a group for each cluster and would sort them. Hashing is linear.
	groups, err := With(ctx, r, "enable_sort = off", "enable_sort TO DEFAULT", func() (groups []*fleet.Group, _ error) {
		_, err := pgx.ForEachRow(r.Query(ctx, statement, by.Params), targets, func() error {
			groups = append(groups, row.group())
			return nil
		})
		return groups, err
	})
	if err != nil {
		return nil, fmt.Errorf("sum up the clusters: %w", err)
	}
	return groups, nil
}

// Query runs a statement that was put together for one request. It is not prepared, which keeps
// the endless variety of searches out of the server's memory. Reading the rows reports any error.
func (r *Reader) Query(ctx context.Context, statement string, params []any) pgx.Rows {
	rows, _ := r.Tx.Query(ctx, statement, append([]any{pgx.QueryExecModeCacheDescribe}, params...)...)
	return rows
}
