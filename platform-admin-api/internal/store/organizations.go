package store

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetstore"
)

// OrganizationsByID returns those of the organizations that are live, in the order of ids.
// Unless breakdowns is set, their summaries have only the totals.
func (r *Reader) OrganizationsByID(ctx context.Context, ids []uuid.UUID, breakdowns bool) ([]fleetstore.OrganizationSummary, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	organizations, err := r.organizationsWithHistory(ctx, ids)
	if err != nil {
		return nil, err
	}
	grouping := ofOrganizations(ids)
	grouping.Organizations = true
	grouping.Breakdowns = breakdowns
	grouping.Use = true
	groups, err := r.Groups(ctx, grouping)
	if err != nil {
		return nil, err
	}
	groupsOf := map[uuid.UUID][]*fleetstore.Group{}
	for _, g := range groups {
		groupsOf[g.OrganizationID] = append(groupsOf[g.OrganizationID], g)
	}
	for i, o := range organizations {
		sum := fleetstore.Summarize(groupsOf[o.ID])
		sum.OpenFindings = o.OpenFindings
		sum.Unjudged = o.Unjudged
		organizations[i].Summary = sum
	}
	return organizations, nil
}

// organizationsWithHistory leaves out all of each Summary but its findings.
func (r *Reader) organizationsWithHistory(ctx context.Context, ids []uuid.UUID) ([]fleetstore.OrganizationSummary, error) {
	rows, err := r.queries.OrganizationListByIDs(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("read organizations: %w", err)
	}
	organizations := make([]fleetstore.OrganizationSummary, len(rows))
	for i, row := range rows {
		organizations[i] = fleetstore.OrganizationSummary{
			Organization: fleet.Organization{ID: row.ID, Name: row.Name, Alias: row.Alias, ListedPublicly: row.ListedPublicly, Created: row.Created},
		}
		organizations[i].OpenFindings = r.OpenFindings(row.OpenFindings)
		organizations[i].Unjudged = r.OpenFindings(row.Unjudged)
	}
	place := places(ids)
	slices.SortFunc(organizations, func(a, b fleetstore.OrganizationSummary) int { return place[a.ID] - place[b.ID] })
	growths, err := r.history.Growth(ctx, ids, r.Now)
	for i, o := range organizations {
		organizations[i].Growth = growths[o.ID]
	}
	return organizations, err
}

// Organization returns one live organization.
func (r *Reader) Organization(ctx context.Context, id uuid.UUID) (fleetstore.OrganizationSummary, error) {
	found, err := r.OrganizationsByID(ctx, []uuid.UUID{id}, true)
	if err != nil {
		return fleetstore.OrganizationSummary{}, err
	}
	if len(found) == 0 {
		return fleetstore.OrganizationSummary{}, notFound("live organization")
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
