package pages

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/fleetview-dev/fleetview/internal/fleetstore"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/search"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
)

// organizationsShown is how many of those that its trouble touches a seed's row names.
const organizationsShown = 12

type seedRow struct {
	fleetstore.SeedSummary
	All totals
	// Named are the first of Touched, and Unnamed counts the rest.
	Named   []fleetstore.TouchedOrganization
	Unnamed int
}

var seedOrders = map[store.Order]func(fleetstore.SeedSummary) *int64{
	"clusters":                    func(s fleetstore.SeedSummary) *int64 { return &s.Clusters },
	"nodes":                       func(s fleetstore.SeedSummary) *int64 { return s.Nodes.Value() },
	"clusters_needing_attention":  func(s fleetstore.SeedSummary) *int64 { return &s.NeedingAttention },
	"clusters_collection_failing": func(s fleetstore.SeedSummary) *int64 { return &s.Failing },
}

// sortSeeds takes them with those in trouble first, which is the default.
func sortSeeds(seeds []fleetstore.SeedSummary, at link) error {
	reverse, err := flagIn(at, "reverse")
	switch order := store.Order(at.Get("order_by")); {
	case seedOrders[order] != nil:
		store.SortBy(seeds, reverse, seedOrders[order])
	case order == byName:
		store.SortBy(seeds, !reverse, func(s fleetstore.SeedSummary) *string { return &s.Name })
	case order != "":
		return store.UnknownOrder(append(slices.Collect(maps.Keys(seedOrders)), byName))
	case reverse:
		slices.Reverse(seeds)
	}
	return err
}

func seedsPage(ctx context.Context, r *store.Reader, request *http.Request) (view, error) {
	list, err := r.Seeds(ctx)
	body := struct {
		Now                time.Time
		Here               link
		Rows               []seedRow
		Unscheduled, Total totals
	}{
		Now: r.Now, Here: here(request),
		Unscheduled: totals{Totals: list.Unscheduled, List: allClusters.With("query", "seed:"+search.Unknown)}, Total: totals{Totals: list.Total, List: allClusters},
	}
	err = cmp.Or(err, sortSeeds(list.Seeds, body.Here))
	for _, seed := range list.Seeds {
		named := min(len(seed.Touched), organizationsShown)
		body.Rows = append(body.Rows, seedRow{
			SeedSummary: seed, All: totals{Totals: seed.Totals, List: findClusters("seed", seed.Name)}, Named: seed.Touched[:named], Unnamed: len(seed.Touched) - named,
		})
	}
	return view{Template: "seeds", Title: "Seeds", Section: "seeds", Garden: true, Body: body}, err
}
