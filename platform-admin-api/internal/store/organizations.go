package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetstore"
	"github.com/fleetview-dev/fleetview/internal/paging"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/search"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store/db"
)

// OrganizationQuery selects organizations.
type OrganizationQuery struct {
	// Text is part of the name or the alias.
	Text string
	// Order is ByOrganization or ByGrowth.
	Order Order `json:",omitempty"`
}

// ByGrowth is for organizations only.
const ByGrowth Order = "growth"

// organizationKey is an organization's place in a list. Rank is 0 in the order of names.
type organizationKey struct {
	db.OrganizationKeyListRow
	Rank int64 `json:",omitempty"`
}

// Compare is for the order of growth alone, since names are in the database's order.
func (k organizationKey) Compare(other organizationKey) int {
	return cmp.Or(cmp.Compare(k.Rank, other.Rank), cmp.Compare(k.Name, other.Name), slices.Compare(k.ID[:], other.ID[:]))
}

// Organizations returns a page of organizations, and the next page's token.
func (r *Reader) Organizations(ctx context.Context, query OrganizationQuery, page paging.Page) ([]fleet.OrganizationSummary, string, error) {
	p, err := newPager[organizationKey](query, page)
	if err != nil {
		return nil, "", err
	}
	keys, err := r.organizationKeys(ctx, query, p.After, p.Limit())
	if err != nil {
		return nil, "", err
	}
	keys, next, err := paging.Cut(p, keys, itself)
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
	params := db.OrganizationKeyListParams{Text: strings.TrimSpace(query.Text)}
	switch query.Order {
	case ByGrowth:
	case ByOrganization:
		if params.RowLimit = limit; after != nil {
			params.AfterID, params.AfterName = &after.ID, after.Name
		}
	default:
		return nil, Invalid("order_by", fmt.Errorf("it takes %s", ByGrowth))
	}
	rows, err := r.queries.OrganizationKeyList(ctx, params)
	if err != nil {
		return nil, fmt.Errorf("list organizations: %w", err)
	}
	keys := make([]organizationKey, len(rows))
	for i, row := range rows {
		keys[i].OrganizationKeyListRow = row
	}
	if query.Order != ByGrowth {
		return keys, nil
	}
	err = r.sortByGrowth(ctx, keys)
	return slices.DeleteFunc(keys, func(key organizationKey) bool { return after != nil && key.Compare(*after) <= 0 }), err
}

func (r *Reader) sortByGrowth(ctx context.Context, keys []organizationKey) error {
	growths, err := r.history.Growth(ctx, organizationIDs(keys), r.Now)
	for i, key := range keys {
		keys[i].Rank = math.MaxInt64
		if cores := growths[key.ID].Cores(); cores != nil {
			keys[i].Rank = -int64(math.Round(*cores * 1000))
		}
	}
	slices.SortFunc(keys, organizationKey.Compare)
	return err
}

func organizationIDs(keys []organizationKey) []uuid.UUID {
	ids := make([]uuid.UUID, len(keys))
	for i, key := range keys {
		ids[i] = key.ID
	}
	return ids
}

// OrganizationsByID returns those of the organizations that are live, in the order of ids.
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
	place := places(ids)
	slices.SortFunc(organizations, func(a, b fleet.OrganizationSummary) int { return place[a.ID] - place[b.ID] })
	return organizations, r.addHistory(ctx, ids, organizations)
}

func (r *Reader) addHistory(ctx context.Context, ids []uuid.UUID, organizations []fleet.OrganizationSummary) error {
	growths, err := r.history.Growth(ctx, ids, r.Now)
	if err != nil {
		return err
	}
	rows, err := r.queries.OrganizationSumLoads(ctx, ids)
	if err != nil {
		return fmt.Errorf("add up the organizations' use: %w", err)
	}
	loads := make(map[uuid.UUID]db.OrganizationSumLoadsRow, len(rows))
	for _, row := range rows {
		loads[row.OrganizationID] = row
	}
	for i := range organizations {
		o := &organizations[i]
		load := loads[o.ID]
		o.Growth = growths[o.ID]
		o.UsedMillicores, o.UsedMebibytes = fleet.NewSum(load.Millicores, load.Measured, load.Clusters), fleet.NewSum(load.Mebibytes, load.Measured, load.Clusters)
	}
	return nil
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
