package pages

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
)

type findingTable struct {
	Now      time.Time
	Findings []fleet.Finding
}

type driftList struct {
	List  list
	Table findingTable
	// Kinds and AllKinds count the findings, whichever kind is chosen.
	Kinds        []store.KindCount
	AllKinds     int64
	Organization string
	Reconciled   bool
	// Unowned counts those that are nobody's. OnlyUnowned means that the list has no others.
	Unowned     int64
	OnlyUnowned bool
	// Unjudged has the first of AllUnjudged.
	Unjudged    []fleet.UnjudgedDifference
	AllUnjudged int64
}

const unjudgedShown = 50

func driftPage(ctx context.Context, r *store.Reader, request *http.Request) (view, error) {
	at := here(request, "kind", "include_resolved", "organization_id", "unowned")
	query, err := driftQueryOf(at)
	if err != nil {
		return view{}, err
	}
	page, err := pageOf(request)
	if err != nil {
		return view{}, err
	}
	body := driftList{Reconciled: r.Reconcile.Beat != nil, OnlyUnowned: query.Unowned}
	if query.Organization != nil {
		if body.Organization, err = r.OrganizationName(ctx, *query.Organization); err != nil {
			return view{}, err
		}
	} else if body.Unowned, err = countUnowned(ctx, r, query); err != nil {
		return view{}, err
	}
	if body.Kinds, err = r.CountFindings(ctx, query); err != nil {
		return view{}, err
	}
	if body.Unjudged, body.AllUnjudged, err = r.Unjudged(ctx, query, unjudgedShown); err != nil {
		return view{}, err
	}
	var total int64
	for _, kind := range body.Kinds {
		body.AllKinds += kind.Findings
		if query.Kind == "" || query.Kind == kind.Kind {
			total += kind.Findings
		}
	}
	if query.Kind != "" && total == 0 && !slices.Contains(fleet.DriftKinds(), query.Kind) {
		var kinds []string
		for _, kind := range fleet.DriftKinds() {
			kinds = append(kinds, string(kind))
		}
		return view{}, store.Invalid("kind", errors.New("it takes one of "+strings.Join(kinds, ", ")))
	}
	findings, next, err := r.Findings(ctx, query, page)
	body.List, body.Table = newList(at, page, len(findings), total, next), findingTable{Now: r.Now, Findings: findings}
	return view{Template: "drift", Title: "Drift", Section: "drift", Body: body}, err
}

// countUnowned returns the length of the list with that filter on.
func countUnowned(ctx context.Context, r *store.Reader, query store.DriftQuery) (total int64, _ error) {
	query.Unowned = true
	kinds, err := r.CountFindings(ctx, query)
	for _, kind := range kinds {
		if query.Kind == "" || query.Kind == kind.Kind {
			total += kind.Findings
		}
	}
	return total, err
}

func driftQueryOf(at link) (query store.DriftQuery, err error) {
	query.Kind = fleet.DriftKind(at.Get("kind"))
	for name, flag := range map[string]*bool{"include_resolved": &query.IncludeResolved, "unowned": &query.Unowned} {
		if !slices.Contains([]string{"", "true", "false"}, at.Get(name)) {
			return query, store.Invalid(name, errors.New("it takes true or false"))
		}
		*flag = at.Get(name) == "true"
	}
	query.Organization, err = organizationOf(at)
	return query, err
}
