package pages

import (
	"context"
	"net/http"
	"time"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
)

// organizationsShown is how many of those that its trouble touches a seed's row names.
const organizationsShown = 12

type seedRow struct {
	fleet.SeedSummary
	All totals
	// Named are the first of Touched, and Unnamed counts the rest.
	Named   []fleet.TouchedOrganization
	Unnamed int
}

func seedsPage(ctx context.Context, r *store.Reader, _ *http.Request) (view, error) {
	seeds, unscheduled, err := r.Seeds(ctx)
	body := struct {
		Now         time.Time
		Rows        []seedRow
		Unscheduled int64
	}{Now: r.Now, Unscheduled: unscheduled}
	for _, seed := range seeds {
		named := min(len(seed.Touched), organizationsShown)
		body.Rows = append(body.Rows, seedRow{
			SeedSummary: seed, All: totals{Totals: seed.Totals, List: findClusters("seed", seed.Name)}, Named: seed.Touched[:named], Unnamed: len(seed.Touched) - named,
		})
	}
	return view{Template: "seeds", Title: "Seeds", Section: "seeds", Garden: true, Body: body}, err
}
