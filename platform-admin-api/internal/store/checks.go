package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetstore"
	"github.com/fleetview-dev/fleetview/internal/paging"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/columns"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/search"
)

func (r *Reader) addChecks(ctx context.Context, ids []uuid.UUID, clusters []fleetstore.ClusterState) error {
	enabled, err := r.EnabledChecks(ctx)
	if err != nil {
		return err
	}
	rows, err := r.queries.CheckListByClusters(ctx, ids)
	if err != nil {
		return fmt.Errorf("read the clusters' checks: %w", err)
	}
	stored := make(map[uuid.UUID]fleet.CheckResults, len(rows))
	for _, row := range rows {
		stored[row.ClusterID] = row.Results
	}
	unjudged := each(enabled, func(name fleet.CheckName) fleet.CheckResult {
		return fleet.CheckResult{Name: name, Verdict: fleet.Verdict{Outcome: fleet.Unknown, Evidence: "No collector has checked it yet."}}
	})
	for i, c := range clusters {
		switch results, judged := stored[c.ID]; {
		case !c.Live:
		case !judged:
			clusters[i].Checks = unjudged
		case c.Stale:
			clusters[i].Checks = results.WhenStale()
		default:
			clusters[i].Checks = results
		}
	}
	return nil
}

// requireEnabled keeps checks that are all off from looking like an all-clear. field is where the request names them.
func (r *Reader) requireEnabled(ctx context.Context, field string, names ...string) error {
	switch enabled, err := r.EnabledChecks(ctx); {
	case err != nil:
		return err
	case slices.ContainsFunc(enabled, func(name fleet.CheckName) bool { return slices.Contains(names, string(name)) }):
		return nil
	case fleet.CheckName(names[0]).Check().Name == "":
		return Invalid(field, search.OneOf(enabled))
	}
	return Invalid(field, fmt.Errorf("the check %s is turned off by the collector's CHECKS_DISABLED", names[0]))
}

// CheckQuery selects the results of live clusters.
type CheckQuery struct {
	Organization *uuid.UUID
	Search       Narrowing
	// These two narrow the results, and not the counts. Without them, the list has all that are failing.
	Check   fleet.CheckName
	Outcome fleet.Outcome
}

func (q CheckQuery) clusters() keyedList {
	l := keyedList{conditions: []string{"c.live"}}
	if q.Organization != nil {
		l.where("c.organization_id = ?", q.Organization)
	}
	q.Search.limit(&l, "c.id")
	return l
}

// Checks counts the clusters in each check.
func (r *Reader) Checks(ctx context.Context, query CheckQuery) ([]fleetstore.CheckCount, error) {
	l := query.clusters()
	return r.CountChecks(ctx, strings.Join(l.conditions, " AND "), l.params)
}

// ResultKey names one row of the list, and its place.
type ResultKey struct {
	Texts        []string  `json:"-"`
	Place        int64     `json:"p"`
	Organization string    `json:"o"`
	Name         string    `json:"n"`
	Cluster      uuid.UUID `json:"i"`
	Check        string    `json:"c"`
}

func (k ResultKey) parts() ([]string, []any) {
	return nil, []any{k.Place, k.Organization, k.Name, k.Cluster, k.Check}
}

func (r *Reader) resultList(ctx context.Context, query CheckQuery) (keyedList, error) {
	l := query.clusters()
	outcome := cmp.Or(query.Outcome, fleet.Failing)
	if !slices.Contains(fleet.Outcomes(), outcome) {
		return l, Invalid("outcome", search.OneOf(fleet.Outcomes()))
	}
	names, err := r.EnabledChecks(ctx)
	if err == nil && query.Check != "" {
		names = []fleet.CheckName{query.Check}
		err = r.requireEnabled(ctx, "check", string(query.Check))
	}
	l.from = fleetstore.WithChecks + " CROSS JOIN unnest(" + l.params.Add(names) + "::text[]) WITH ORDINALITY AS n (name, place)"
	l.where("coalesce("+fleetstore.CheckOutcomes+" ->> n.name, '"+string(fleet.Unknown)+"') = ?", string(outcome))
	l.byDefault = []string{"n.place", "c.organization_name", "c.name", "c.id", "n.name"}
	return l, err
}

// CheckResults returns a page of them, by check, organization and cluster.
func (r *Reader) CheckResults(ctx context.Context, query CheckQuery, page paging.Page) (_ []columns.Checked, at paging.Position, _ error) {
	l, err := r.resultList(ctx, query)
	if err != nil {
		return nil, at, err
	}
	keys, at, err := pageOfKeys[ResultKey](ctx, r, l, columns.CheckResults, Sorting{}, query, page)
	if err != nil {
		return nil, at, err
	}
	results, err := r.CheckResultsByKey(ctx, keys)
	return results, at, err
}

// CheckResultKeys returns those of the whole list, in its order.
func (r *Reader) CheckResultKeys(ctx context.Context, query CheckQuery) ([]ResultKey, error) {
	l, err := r.resultList(ctx, query)
	if err != nil {
		return nil, err
	}
	return readKeys[ResultKey](ctx, r, l, columns.CheckResults, Sorting{}, nil, nil)
}

// CheckResultsByKey returns those that still exist, in the order of the keys.
func (r *Reader) CheckResultsByKey(ctx context.Context, keys []ResultKey) (found []columns.Checked, _ error) {
	ids := each(keys, func(k ResultKey) uuid.UUID { return k.Cluster })
	clusters, err := r.ClustersByID(ctx, ids)
	byID := make(map[uuid.UUID]*fleetstore.ClusterState, len(clusters))
	for i, c := range clusters {
		byID[c.ID] = &clusters[i]
	}
	for _, key := range keys {
		for _, result := range fleet.OrZero(byID[key.Cluster]).Checks {
			if string(result.Name) == key.Check {
				found = append(found, columns.Checked{CheckResult: result, Cluster: byID[key.Cluster]})
			}
		}
	}
	return found, err
}
