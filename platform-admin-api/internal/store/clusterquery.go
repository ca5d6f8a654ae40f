package store

import (
	"fmt"
	"strings"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/search"
)

// ClusterQuery selects and orders live clusters.
type ClusterQuery struct {
	Organization *uuid.UUID
	Filter       Filter
	Order        Order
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

var filterConditions = map[Filter]string{
	All:               "true",
	NeedsAttention:    "c.needs_attention",
	Stale:             "c.stale",
	CollectionFailing: "c.failure_kind IS NOT NULL",
}

// Order says which clusters come first.
type Order string

// The orders, spelled as in the pages' URLs.
const (
	ByOrganization   Order = ""
	ByNodes          Order = "nodes"
	ByPods           Order = "pods"
	LongestInTrouble Order = "longest_in_trouble"
	ByIdleCores      Order = "idle_cores"
)

// Every order is a rank, lowest first, with ties in the default order.
var orderRanks = map[Order]string{
	ByOrganization: "0",
	ByNodes:        "coalesce(-c.nodes, 1)",
	ByPods:         "coalesce(-c.pods, 1)",
	// What a cluster that is not judged has idle is only an upper bound, so it comes after the others.
	ByIdleCores: `coalesce((SELECT CASE WHEN l.judged THEN 0 ELSE 1e15::bigint END - l.idle_millicores FROM fleetview.load_states l WHERE l.cluster_id = c.id), 2e15::bigint)`,
	// 1e18 lies beyond any time in microseconds.
	LongestInTrouble: `CASE WHEN c.needs_attention THEN coalesce(extract(epoch FROM c.needs_attention_since) * 1e6, 1e18)
		WHEN c.failure_kind IS NOT NULL OR c.stale THEN 9e18 + 1 ELSE 9e18 + 2 END`,
}

// mutedLast is added to the rank in a list that is about trouble.
const mutedLast = " + CASE WHEN c.muted AND c.needs_attention THEN 2e18 ELSE 0 END"

// clusterKey is a cluster's place in a list.
type clusterKey struct {
	Rank           int64     `json:"r"`
	Organization   string    `json:"o"`
	OrganizationID uuid.UUID `json:"p"`
	Name           string    `json:"n"`
	ID             uuid.UUID `json:"i"`
	// Total is the length of the list, if finding the key took a look at all of it.
	Total *int64 `json:"-"`
}

// from returns the FROM and WHERE clauses that select the query's clusters.
func (q ClusterQuery) from(params *search.Params) (string, error) {
	conditions, err := search.Conditions(q.Text, params)
	if err != nil {
		return "", Invalid("query", err)
	}
	return q.fromWhere(conditions, params)
}

// fromWhere is from, with other conditions in place of the text's.
func (q ClusterQuery) fromWhere(conditions []string, params *search.Params) (string, error) {
	filter, known := filterConditions[q.Filter]
	if !known {
		return "", Invalid("filter", fmt.Errorf("it takes %s, %s or %s", NeedsAttention, Stale, CollectionFailing))
	}
	conditions = append(conditions, "c.live", filter)
	if q.Organization != nil {
		conditions = append(conditions, "c.organization_id = "+params.Add(*q.Organization))
	}
	return " FROM fleetview.cluster_states c WHERE " + strings.Join(conditions, " AND "), nil
}

// keys returns the statement that lists the keys after a given one. A nil limit lists all.
func (q ClusterQuery) keys(params *search.Params, after *clusterKey, limit *int32) (string, error) {
	if q == (ClusterQuery{}) && limit != nil {
		return keysByIndex(params, after, *limit), nil
	}
	rank, known := orderRanks[q.Order]
	if !known {
		return "", Invalid("order_by", fmt.Errorf("it takes %s, %s, %s or %s", ByNodes, ByPods, ByIdleCores, LongestInTrouble))
	}
	if q.Filter == NeedsAttention || q.Order == LongestInTrouble {
		rank += mutedLast
	}
	from, err := q.from(params)
	if err != nil {
		return "", err
	}
	// OFFSET 0 makes the planner select first and sort after. Otherwise it may bet on
	// meeting a page of matches early in the index, and a rare match loses that bet.
	statement := "SELECT * FROM (SELECT (" + rank + ")::bigint, c.organization_name, c.organization_id, c.name, c.id, count(*) OVER ()" + from +
		" OFFSET 0) AS k (rank, organization, organization_id, name, id, total)"
	if after != nil {
		statement += fmt.Sprintf(" WHERE (rank, organization, organization_id, name, id) > (%s, %s, %s, %s, %s)", params.Add(after.Rank),
			params.Add(after.Organization), params.Add(after.OrganizationID), params.Add(after.Name), params.Add(after.ID))
	}
	return statement + " ORDER BY 1, 2, 3, 4, 5 LIMIT " + params.Add(limit), nil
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
	return fmt.Sprintf(`SELECT 0::bigint, o.name, o.id, c.name, c.id, NULL::bigint
		FROM (SELECT id, name FROM fleetview.organizations o WHERE o.live%s ORDER BY name, id) AS o
		CROSS JOIN LATERAL (SELECT c.name, c.id FROM fleetview.clusters c
		                    WHERE c.organization_id = o.id AND c.live%s ORDER BY c.name, c.id LIMIT %[3]d) AS c
		ORDER BY 2, 3, 4, 5 LIMIT %[3]d`, laterOrganizations, laterClusters, limit)
}
