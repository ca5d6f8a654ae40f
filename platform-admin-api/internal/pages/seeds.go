package pages

import (
	"context"
	"net/http"
	"time"

	"github.com/fleetview-dev/fleetview/internal/fleetstore"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/columns"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/search"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
)

// organizationsShown is how many of those that its trouble touches a seed's row names.
const organizationsShown = 3

type seedRow struct {
	fleetstore.SeedSummary
	All totals
	Now time.Time
	// Named are the first of Touched, and Unnamed counts the rest.
	Named   []fleetstore.TouchedOrganization
	Unnamed int
}

type seedTable struct {
	Here  link
	Rows  []seedRow
	Total totals
	// Unscheduled has only the Total of the clusters that name no seed.
	Unscheduled *seedTable
}

func seedsPage(ctx context.Context, r *store.Reader, request *http.Request) (view, error) {
	at := here(request)
	list, err := sortedSeeds(ctx, r, at)
	if err != nil {
		return view{}, err
	}
	body := seedTable{
		Here:        at,
		Total:       totals{Totals: list.Total, List: allClusters},
		Unscheduled: &seedTable{Total: totals{Totals: list.Unscheduled, List: allClusters.With("query", "seed:"+search.Unknown)}},
	}
	for _, seed := range list.Seeds {
		named := min(len(seed.Touched), organizationsShown)
		body.Rows = append(body.Rows, seedRow{
			SeedSummary: seed,
			All:         totals{Totals: seed.Totals, List: findClusters("seed", seed.Name)},
			Now:         r.Now,
			Named:       seed.Touched[:named],
			Unnamed:     len(seed.Touched) - named,
		})
	}
	return view{Template: "seeds", Title: "Seeds", Section: "seeds", Garden: true, Body: body}, nil
}

func sortedSeeds(ctx context.Context, r *store.Reader, at link) (store.SeedList, error) {
	reverse, err := flagIn(at, "reverse")
	if err != nil {
		return store.SeedList{}, err
	}
	list, err := r.Seeds(ctx)
	if err != nil {
		return list, err
	}
	by := store.Sorting{Order: columns.Order(at.Get("order_by")), Reverse: reverse}
	return list, store.SortInMemory(columns.Seeds, by, list.Seeds, func(seed fleetstore.SeedSummary) fleetstore.SeedSummary { return seed })
}

// seedsCSV reads them all at once, since a landscape has few.
func (s site) seedsCSV(w http.ResponseWriter, r *http.Request) {
	download[fleetstore.SeedSummary, fleetstore.SeedSummary]{
		name:    "seeds",
		columns: columns.Seeds,
		ids: func(ctx context.Context, reader *store.Reader) ([]fleetstore.SeedSummary, error) {
			list, err := sortedSeeds(ctx, reader, here(r))
			return list.Seeds, err
		},
		rows: func(_ *store.Reader, _ context.Context, seeds []fleetstore.SeedSummary) ([]fleetstore.SeedSummary, error) {
			return seeds, nil
		},
	}.serve(s, w, r)
}
