package store

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/fleetstore"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/search"
)

// Group is the clusters of a list that share a value.
type Group struct {
	// Value is empty for those without one.
	Value string
	// Organization is set for groups by that.
	Organization uuid.UUID
	// Search finds just these, in place of the list's.
	Search string
	fleetstore.Totals
}

// Groups add up to their list. The largest come first, and the one without a value last.
type Groups struct {
	Groups []Group
	Total  fleetstore.Totals
	// Search finds the list, without its filter's help.
	Search string
	Caveats
}

// GroupBy takes the name of a search.Dimension.
func (s Selection) GroupBy(ctx context.Context, by string) (all Groups, _ error) {
	dimension, err := search.ParseDimension(by)
	if err != nil {
		return all, Invalid("by", err)
	}
	var params search.Params
	grouping := fleetstore.Grouping{Where: s.where(s.searched(&params), &params), Key: dimension.Value(), Use: true}
	grouping.Params = params
	grouping.Organizations = by == search.ByOrganization
	parts, err := s.r.Groups(ctx, grouping)
	if err != nil {
		return all, err
	}

	words := s.search.Parts()
	if s.query.Filter != All {
		words = append(words, search.Term("is", string(s.query.Filter)))
	}
	all.Search = strings.Join(words, " ")
	type identity struct {
		value        string
		organization uuid.UUID
	}
	sums := map[identity]fleetstore.Totals{}
	for _, part := range parts {
		key := identity{part.Key, part.OrganizationID}
		sum := sums[key]
		sum.Add(part.Totals())
		sums[key] = sum
		all.Total.Add(part.Totals())
	}
	for key, sum := range sums {
		term := dimension.Find(key.value)
		if grouping.Organizations {
			term = dimension.Find(key.organization.String()) // a name may be another's alias
		}
		found := strings.TrimSpace(all.Search + " " + term)
		all.Groups = append(all.Groups, Group{Value: key.value, Organization: key.organization, Search: found, Totals: sum})
	}
	slices.SortFunc(all.Groups, func(a, b Group) int {
		if a.Value == "" || b.Value == "" {
			return cmp.Compare(b.Value, a.Value)
		}
		return cmp.Or(cmp.Compare(b.Clusters, a.Clusters), cmp.Compare(a.Value, b.Value), cmp.Compare(a.Search, b.Search))
	})
	all.Caveats, err = s.Caveats(ctx, len(all.Groups) == 0)
	if err != nil || dimension.Key == "" || len(all.Groups) == 0 {
		return all, err
	}
	params = nil
	conditions := append(s.searched(&params), "c.id NOT IN (SELECT cluster_id FROM ("+dimension.ValuesAt(time.Time{})+") AS known)")
	unknown, err := s.count(ctx, allClusters, conditions, params)
	if err != nil {
		return all, err
	}
	notes, err := s.r.groupNotes(ctx, dimension, unknown, all.Groups[0].Value != "")
	all.Notes = append(all.Notes, notes...)
	return all, err
}
