package store

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetstore"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/search"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store/db"
)

// OrganizationQuery selects organizations.
type OrganizationQuery struct {
	// Text is part of the name or the alias.
	Text string
}

type organizationKey = db.OrganizationKeyListRow

// Organizations returns a page of organizations by name, and the next page's token.
func (r *Reader) Organizations(ctx context.Context, query OrganizationQuery, page Page) ([]fleet.OrganizationSummary, string, error) {
	p, err := newPager[organizationKey](query, page)
	if err != nil {
		return nil, "", err
	}
	keys, err := r.organizationKeys(ctx, query, p.after, p.limit())
	if err != nil {
		return nil, "", err
	}
	keys, next, err := cut(p, keys, itself)
	if err != nil {
		return nil, "", err
	}
	organizations, err := r.OrganizationsByID(ctx, organizationIDs(keys))
	return organizations, next, err
}

// OrganizationIDs returns the ids of the whole list, in its order.
func (r *Reader) OrganizationIDs(ctx context.Context, query OrganizationQuery) ([]uuid.UUID, error) {
	keys, err := r.organizationKeys(ctx, query, nil, nil)
	return organizationIDs(keys), err
}

func (r *Reader) organizationKeys(ctx context.Context, query OrganizationQuery, after *organizationKey, limit *int32) ([]organizationKey, error) {
	if err := search.CheckText(query.Text); err != nil {
		return nil, Invalid("query", err)
	}
	params := db.OrganizationKeyListParams{Text: strings.TrimSpace(query.Text), RowLimit: limit}
	if after != nil {
		params.AfterID, params.AfterName = &after.ID, after.Name
	}
	keys, err := r.queries.OrganizationKeyList(ctx, params)
	if err != nil {
		return nil, fmt.Errorf("list organizations: %w", err)
	}
	return keys, nil
}

func organizationIDs(keys []organizationKey) []uuid.UUID {
	ids := make([]uuid.UUID, len(keys))
	for i, key := range keys {
		ids[i] = key.ID
	}
	return ids
}

// OrganizationsByID returns those of the organizations that are live, by name.
func (r *Reader) OrganizationsByID(ctx context.Context, ids []uuid.UUID) ([]fleet.OrganizationSummary, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	rows, err := r.queries.OrganizationListByIDs(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("read organizations: %w", err)
	}
	groups, err := r.Groups(ctx, fleetstore.Grouping{Organizations: ids})
	if err != nil {
		return nil, err
	}
	groupsOf := map[uuid.UUID][]*fleet.Group{}
	for _, g := range groups {
		groupsOf[g.OrganizationID] = append(groupsOf[g.OrganizationID], g)
	}
	organizations := make([]fleet.OrganizationSummary, len(rows))
	for i, row := range rows {
		organizations[i] = fleet.OrganizationSummary{
			Organization: fleet.Organization{ID: row.ID, Name: row.Name, Alias: row.Alias, ListedPublicly: row.ListedPublicly, Created: row.Created},
			Summary:      fleet.Summarize(groupsOf[row.ID]),
		}
		organizations[i].OpenFindings, organizations[i].Unjudged = r.OpenFindings(row.OpenFindings), r.OpenFindings(row.Unjudged)
	}
	return organizations, nil
}

// Organization returns one live organization.
func (r *Reader) Organization(ctx context.Context, id uuid.UUID) (fleet.OrganizationSummary, error) {
	found, err := r.OrganizationsByID(ctx, []uuid.UUID{id})
	if err != nil {
		return fleet.OrganizationSummary{}, err
	}
	if len(found) == 0 {
		return fleet.OrganizationSummary{}, notFound("live organization")
	}
	return found[0], nil
}

// OrganizationName returns the name of an organization, live or deleted.
func (r *Reader) OrganizationName(ctx context.Context, id uuid.UUID) (string, error) {
	name, err := r.queries.OrganizationNameGetByID(ctx, id)
	if errors.Is(err, pgx.ErrNoRows) {
		return "", notFound("organization")
	}
	return name, err
}
