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

	// summary is set by sortOrganizations.
	summary *fleetstore.OrganizationSummary
}

func (k organizationKey) number() int32 { return k.Number }

func (k organizationKey) row() fleetstore.OrganizationSummary { return *k.summary }

func organizationIDs(keys []organizationKey) []uuid.UUID {
	return each(keys, func(k organizationKey) uuid.UUID { return k.ID })
}

// OrganizationPage returns a page of the list, with each organization's breakdowns.
func (r *Reader) OrganizationPage(ctx context.Context, query OrganizationQuery, page paging.Page) ([]fleetstore.OrganizationSummary, paging.Position, error) {
	keys, at, err := cut(query, query.Sorting != Sorting{}, page, func(after *organizationKey, limit *int32) ([]organizationKey, error) {
		return r.organizationKeys(ctx, query, after, limit)
	})
	if err != nil {
		return nil, at, err
	}
	found, err := r.OrganizationsByID(ctx, organizationIDs(keys), true)
	return found, at, err
}

// OrganizationList is a page of the list, with the count and the totals of the whole list.
type OrganizationList struct {
	Rows []fleetstore.OrganizationSummary
	paging.Position
	Count  int64
	Totals fleetstore.Totals
}

// OrganizationList reads every organization once, which serves the order, the page and the totals alike.
func (r *Reader) OrganizationList(ctx context.Context, query OrganizationQuery, page paging.Page) (list OrganizationList, _ error) {
	all, err := r.matchingOrganizations(ctx, query.Text, nil, nil)
	if err != nil {
		return list, err
	}
	if err := r.sortOrganizations(ctx, all, query.Sorting); err != nil {
		return list, err
	}
	list.Count = int64(len(all))
	for _, key := range all {
		list.Totals.Add(key.summary.Totals)
	}
	shown, at, err := PageOf(all, organizationKey.number, query, page)
	list.Rows = each(shown, organizationKey.row)
	list.Position = at
	return list, err
}

// OrganizationIDs returns the ids of the whole list, in its order.
func (r *Reader) OrganizationIDs(ctx context.Context, query OrganizationQuery) ([]uuid.UUID, error) {
	keys, err := r.organizationKeys(ctx, query, nil, nil)
	return organizationIDs(keys), err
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

// organizationKeys heeds after and limit only in the default order.
func (r *Reader) organizationKeys(ctx context.Context, query OrganizationQuery, after *organizationKey, limit *int32) ([]organizationKey, error) {
	if query.Sorting == (Sorting{}) {
		return r.matchingOrganizations(ctx, query.Text, after, limit)
	}
	keys, err := r.matchingOrganizations(ctx, query.Text, nil, nil)
	if err != nil {
		return nil, err
	}
	return keys, r.sortOrganizations(ctx, keys, query.Sorting)
}

// matchingOrganizations returns them in the order of their names.
func (r *Reader) matchingOrganizations(ctx context.Context, text string, after *organizationKey, limit *int32) ([]organizationKey, error) {
	if err := search.CheckText(text); err != nil {
		return nil, Invalid("query", err)
	}
	var params search.Params
	where := "o.live AND (" + search.Organizations(text, &params) + ")"
	if after != nil {
		where += fmt.Sprintf(" AND (o.name, o.id) > (%s, %s)", params.Add(after.Name), params.Add(after.ID))
	}
	statement := "SELECT o.number, o.name, o.id FROM fleetview.organizations o WHERE " + where + " ORDER BY o.name, o.id LIMIT " + params.Add(limit)
	keys, err := pgx.CollectRows(r.Query(ctx, statement, params), pgx.RowToStructByPos[organizationKey])
	if err != nil {
		return nil, fmt.Errorf("list organizations: %w", err)
	}
	return keys, nil
}

func (r *Reader) sortOrganizations(ctx context.Context, keys []organizationKey, by Sorting) error {
	summaries, err := r.OrganizationsByID(ctx, organizationIDs(keys), false)
	if err != nil {
		return err
	}
	for i := range keys {
		keys[i].summary = &summaries[i]
	}
	return SortInMemory(columns.Organizations, by, keys, organizationKey.row)
}
