package store

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/fleetview-dev/fleetview/internal/fleetstore"
	"github.com/fleetview-dev/fleetview/internal/history"
	"github.com/fleetview-dev/fleetview/internal/paging"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/columns"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/search"
)

// ClusterQuery selects and orders live clusters.
type ClusterQuery struct {
	Organization *uuid.UUID
	Filter       Filter
	Sorting
	// Text is in the language of package search.
	Text string
}

// Filter narrows the list to one kind of trouble.
type Filter string

// The filters, spelled as in the pages' URLs.
const (
	All               Filter = ""
	NeedsAttention    Filter = "needs_attention"
	Stale             Filter = "stale"
	CollectionFailing Filter = "collection_failing"
)

var filterConditions = map[Filter]string{All: "true", NeedsAttention: search.NeedsAttention, Stale: search.IsStale, CollectionFailing: search.IsFailing}

// Selection is the list that a query without mistakes stands for.
type Selection struct {
	r      *Reader
	query  ClusterQuery
	search search.Query
	// matched has the numbers of the clusters that the search finds, if List has looked them up.
	matched []int32
	sort    *columns.Sort[fleetstore.ClusterState]
	// lived, if set, selects among all clusters that lived in that time, and not among the live ones.
	lived *history.Span
}

// Select checks a query.
func (r *Reader) Select(ctx context.Context, query ClusterQuery) (s Selection, err error) {
	s = Selection{r: r, query: query}
	if _, known := filterConditions[query.Filter]; !known {
		return s, Invalid("filter", fmt.Errorf("it takes %s, %s or %s", NeedsAttention, Stale, CollectionFailing))
	}
	s.sort, err = sortOf(columns.Clusters, query.Sorting)
	if err != nil {
		return s, err
	}
	s.search, err = r.parse(ctx, query.Text)
	if err != nil {
		return s, err
	}
	for _, names := range s.search.NamedChecks() {
		if err := r.requireEnabled(ctx, "query", names...); err != nil {
			return s, err
		}
	}
	return s, nil
}

// splitName matches what could be a name whose words would not find it one by one: ORG/NAME with a space, or a name with quotes, brackets or an OR.
var splitName = regexp.MustCompile(`(?i)^[^:]*(/[^:]*\s\S|\S\s[^:]*/|\S\s+["“„«]|\(|\s(or|and)\s)[^:]*$`)

// parse takes a name such as Smith & Sons for what it is, although it reads like a mistake.
func (r *Reader) parse(ctx context.Context, text string) (search.Query, error) {
	if err := search.CheckText(text); err != nil {
		return search.Query{}, Invalid("query", err)
	}
	query, mistake := search.Parse(text)
	if mistake == nil && !splitName.MatchString(text) {
		return query, nil
	}
	switch isName, err := r.queries.NameExists(ctx, strings.TrimSpace(text)); {
	case err != nil:
		return query, fmt.Errorf("look for a name: %w", err)
	case isName:
		return search.Name(strings.TrimSpace(text)), nil
	case mistake == nil:
		return query, nil
	}
	return query, Invalid("query", mistake)
}

// AboutVersions reports whether the search is.
func (s Selection) AboutVersions() bool { return s.search.AboutVersions() }

// narrowing returns the conditions that are not the search's: the organization's, and then the filter's.
func (s Selection) narrowing(params *search.Params) []string {
	organization := "true"
	if s.query.Organization != nil {
		organization = "c.organization_id = " + params.Add(*s.query.Organization)
	}
	return []string{organization, filterConditions[s.query.Filter]}
}

func (s Selection) searched(params *search.Params) []string {
	if s.matched != nil {
		return []string{"(c.number IN (SELECT unnest(" + params.Add(s.matched) + "::integer[]))) IS TRUE"}
	}
	return s.search.Conditions(params)
}

func (s Selection) match(ctx context.Context) ([]int32, error) {
	var params search.Params
	statement := "SELECT ARRAY(SELECT c.number FROM " + allClusters + " c WHERE " + s.where(s.search.Conditions(&params), &params) + ")"
	numbers, err := pgx.CollectExactlyOneRow(s.r.Query(ctx, statement, params), pgx.RowTo[[]int32])
	if err != nil {
		return nil, fmt.Errorf("search the clusters: %w", err)
	}
	return numbers, nil
}

func (s Selection) where(searched []string, params *search.Params) string {
	return s.among(params) + " AND " + strings.Join(append(s.narrowing(params), searched...), " AND ")
}

func (s Selection) among(params *search.Params) string {
	if s.lived == nil {
		return "c.live"
	}
	return fmt.Sprintf("c.id IN (SELECT l.id FROM fleetview.cluster_lives l WHERE l.born < %s AND (l.ended IS NULL OR l.ended >= %s))",
		params.Add(s.lived.End), params.Add(s.lived.Start))
}

// ClusterPage is a page of a list of clusters.
type ClusterPage struct {
	Clusters []fleetstore.ClusterState
	paging.Position
}

// Clusters is Select and Page in one.
func (r *Reader) Clusters(ctx context.Context, query ClusterQuery, page paging.Page) (ClusterPage, error) {
	s, err := r.Select(ctx, query)
	if err != nil {
		return ClusterPage{}, err
	}
	return s.Page(ctx, page)
}

// Page finds the page's keys first, and then looks up the details of those clusters alone.
func (s Selection) Page(ctx context.Context, page paging.Page) (found ClusterPage, _ error) {
	moving := s.query.Sorting != Sorting{} || s.query.Filter == NeedsAttention
	keys, at, err := cut(s.query, moving, page, func(after *clusterKey, limit *int32) ([]clusterKey, error) { return s.keys(ctx, after, limit) })
	if err != nil {
		return found, err
	}
	found.Position = at
	found.Clusters, err = s.r.ClustersByID(ctx, clusterIDs(keys))
	return found, err
}

// List is a page, with all that is said about the list as a whole.
type List struct {
	ClusterPage
	Caveats
	Sums
}

// List reads a page. sum is Totals, Loads or nil.
func (s Selection) List(ctx context.Context, page paging.Page, sum func(Selection, context.Context) (Sums, error)) (l List, err error) {
	// The page and the sum then share one search.
	if sum != nil && s.query.Text != "" {
		s.matched, err = s.match(ctx)
		if err != nil {
			return l, err
		}
	}
	l.ClusterPage, err = s.Page(ctx, page)
	if err != nil {
		return l, err
	}
	l.Caveats, err = s.Caveats(ctx, len(l.Clusters) == 0 && l.Before == 0)
	if err != nil || sum == nil {
		return l, err
	}
	l.Sums, err = sum(s, ctx)
	return l, err
}

// IDs returns those of the whole list, in its order.
func (s Selection) IDs(ctx context.Context) ([]uuid.UUID, error) {
	keys, err := s.keys(ctx, nil, nil)
	return clusterIDs(keys), err
}

// clusterKey is a cluster's place in the order of names, and its number for all other orders.
type clusterKey struct {
	Number         int32     `json:"-"`
	Organization   string    `json:"o"`
	OrganizationID uuid.UUID `json:"p"`
	Name           string    `json:"n"`
	ID             uuid.UUID `json:"i"`
}

func (k clusterKey) number() int32 { return k.Number }

func clusterIDs(keys []clusterKey) []uuid.UUID {
	return each(keys, func(k clusterKey) uuid.UUID { return k.ID })
}

// keys lists those after a given one. A nil limit lists all.
func (s Selection) keys(ctx context.Context, after *clusterKey, limit *int32) ([]clusterKey, error) {
	var params search.Params
	var statement string
	if s.query == (ClusterQuery{}) && limit != nil {
		statement = keysByIndex(&params, after, *limit)
	} else {
		statement = s.keysBySorting(&params, after, limit)
	}
	keys, err := pgx.CollectRows(s.r.Query(ctx, statement, params), pgx.RowToStructByPos[clusterKey])
	if err != nil {
		return nil, fmt.Errorf("list clusters: %w", err)
	}
	return keys, nil
}

func (s Selection) keysBySorting(params *search.Params, after *clusterKey, limit *int32) string {
	where := s.where(s.searched(params), params)
	if after != nil {
		where += fmt.Sprintf(" AND (c.organization_name, c.organization_id, c.name, c.id) > (%s, %s, %s, %s)",
			params.Add(after.Organization), params.Add(after.OrganizationID), params.Add(after.Name), params.Add(after.ID))
	}
	order := clusterOrder(s.sort, s.query.Reverse)
	if s.query.Filter == NeedsAttention {
		order = "c.muted, " + order
	}
	var loads string
	if s.sort.NeedsLoads {
		loads = " LEFT JOIN fleetview.load_states l ON l.cluster_id = c.id AND c.counted"
	}
	// OFFSET 0 makes the planner select first and sort after. Otherwise it may bet on
	// meeting a page of matches early in the index, and a rare match loses that bet.
	return "SELECT c.number, c.organization_name, c.organization_id, c.name, c.id FROM (SELECT * FROM fleetview.cluster_states c WHERE " + where +
		" OFFSET 0) AS c" + loads + " ORDER BY " + order + " LIMIT " + params.Add(limit)
}

// keysByIndex lists all clusters in the default order. It walks the index of
// organizations and, for each, that of its clusters, so a page costs the same
// in any fleet, however the clusters are spread.
func keysByIndex(params *search.Params, after *clusterKey, limit int32) string {
	var laterOrganizations, laterClusters string
	if after != nil {
		organization := fmt.Sprintf("(%s::text, %s::uuid)", params.Add(after.Organization), params.Add(after.OrganizationID))
		laterOrganizations = " AND (o.name, o.id) >= " + organization
		laterClusters = fmt.Sprintf(` AND (c.name, c.id) > (CASE WHEN (o.name, o.id) = %[1]s THEN %[2]s::text ELSE '' END,
			CASE WHEN (o.name, o.id) = %[1]s THEN %[3]s::uuid ELSE '%[4]s' END)`, organization, params.Add(after.Name), params.Add(after.ID), uuid.Nil)
	}
	return fmt.Sprintf(`SELECT 0, o.name, o.id, c.name, c.id
		FROM (SELECT id, name FROM fleetview.organizations o WHERE o.live%s ORDER BY name, id) AS o
		CROSS JOIN LATERAL (SELECT c.name, c.id FROM fleetview.clusters c
		                    WHERE c.organization_id = o.id AND c.live%s ORDER BY c.name, c.id LIMIT %[3]d) AS c
		ORDER BY 2, 3, 4, 5 LIMIT %[3]d`, laterOrganizations, laterClusters, limit)
}
