package store

import (
	"context"
	"fmt"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/fleetview-dev/fleetview/internal/fleetstore"
	"github.com/fleetview-dev/fleetview/internal/paging"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/columns"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/search"
)

// OrganizationQuery selects and orders live organizations.
type OrganizationQuery struct {
	// Text is part of the name or the alias, or the id.
	Text string
	Sorting
}

// organizationKey is an organization's place in the order of names, and its number for all other orders.
type organizationKey struct {
	Number int32     `json:"-"`
	Name   string    `json:"n"`
	ID     uuid.UUID `json:"i"`
}

func (k organizationKey) number() int32 { return k.Number }

func organizationIDs(keys []organizationKey) []uuid.UUID {
	return each(keys, func(k organizationKey) uuid.UUID { return k.ID })
}

// OrganizationPage returns the ids of a page of the list.
func (r *Reader) OrganizationPage(ctx context.Context, query OrganizationQuery, page paging.Page) ([]uuid.UUID, paging.Position, error) {
	keys, at, err := cut(query, query.Sorting != Sorting{}, page, func(after *organizationKey, limit *int32) ([]organizationKey, error) {
		return r.organizationKeys(ctx, query, after, limit)
	})
	return organizationIDs(keys), at, err
}

// OrganizationIDs returns the ids of the whole list, in its order.
func (r *Reader) OrganizationIDs(ctx context.Context, query OrganizationQuery) ([]uuid.UUID, error) {
	keys, err := r.organizationKeys(ctx, query, nil, nil)
	return organizationIDs(keys), err
}

// OrganizationTotals counts the whole list, and adds up its clusters.
func (r *Reader) OrganizationTotals(ctx context.Context, query OrganizationQuery) (sum fleetstore.Summary, _ error) {
	ids, err := r.OrganizationIDs(ctx, OrganizationQuery{Text: query.Text})
	if err != nil {
		return sum, err
	}
	var all fleetstore.Grouping
	if query.Text != "" {
		all = ofOrganizations(ids)
	}
	groups, err := r.Groups(ctx, all)
	sum = fleetstore.Summarize(groups)
	sum.Organizations = int64(len(ids))
	return sum, err
}

func ofOrganizations(ids []uuid.UUID) fleetstore.Grouping {
	return fleetstore.Grouping{Where: "c.organization_id = ANY ($1)", Params: []any{ids}}
}

// WhyNoOrganizations is WhyEmpty for their list.
func (r *Reader) WhyNoOrganizations(ctx context.Context, query OrganizationQuery) (e EmptyReason, _ error) {
	text := strings.TrimSpace(query.Text)
	if text == "" {
		return e, nil
	}
	known, err := r.texts(ctx, search.KnownOrganizations)
	e.Part = quoted(text)
	e.Suggestion = search.Nearest(text, known)
	e.Reason = "No organization has " + e.Part + " in its name or alias."
	return e, err
}

func (r *Reader) organizationKeys(ctx context.Context, query OrganizationQuery, after *organizationKey, limit *int32) ([]organizationKey, error) {
	if err := search.CheckText(query.Text); err != nil {
		return nil, Invalid("query", err)
	}
	sort, err := sortOf(columns.Organizations, query.Sorting)
	if err != nil {
		return nil, err
	}
	var params search.Params
	where := "o.live AND (" + search.Organizations(query.Text, &params) + ")"
	if after != nil {
		where += fmt.Sprintf(" AND (o.name, o.id) > (%s, %s)", params.Add(after.Name), params.Add(after.ID))
	}
	if query.Sorting != (Sorting{}) {
		limit = nil
	}
	statement := "SELECT o.number, o.name, o.id FROM fleetview.organizations o WHERE " + where + " ORDER BY o.name, o.id LIMIT " + params.Add(limit)
	keys, err := pgx.CollectRows(r.Query(ctx, statement, params), pgx.RowToStructByPos[organizationKey])
	if err != nil {
		return nil, fmt.Errorf("list organizations: %w", err)
	}

	summaries := map[uuid.UUID]fleetstore.OrganizationSummary{}
	if !sort.Default {
		all, err := r.OrganizationsByID(ctx, organizationIDs(keys), false)
		if err != nil {
			return nil, err
		}
		for _, o := range all {
			summaries[o.ID] = o
		}
	}
	return keys, SortInMemory(columns.Organizations, query.Sorting, keys, func(k organizationKey) fleetstore.OrganizationSummary { return summaries[k.ID] })
}
