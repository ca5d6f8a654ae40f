package pages

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/fleet"
)

type findingTable struct {
	Now      time.Time
	Findings []fleet.Finding
}

type driftList struct {
	List  list
	Table findingTable
	// Kinds and AllKinds count the findings, whichever kind is chosen.
	Kinds        []fleet.KindCount
	AllKinds     int64
	Organization string
	Reconciled   bool
}

func driftPage(ctx context.Context, r *fleet.Reader, request *http.Request) (view, error) {
	at := here(request, "kind", "include_resolved", "organization_id")
	query, err := driftQueryOf(at)
	if err != nil {
		return view{}, err
	}
	page, err := pageOf(request)
	if err != nil {
		return view{}, err
	}
	body := driftList{Reconciled: r.Reconcile.Beat != nil}
	if query.Organization != nil {
		if body.Organization, err = r.OrganizationName(ctx, *query.Organization); err != nil {
			return view{}, err
		}
	}
	if body.Kinds, err = r.CountFindings(ctx, query); err != nil {
		return view{}, err
	}
	var total int64
	for _, kind := range body.Kinds {
		body.AllKinds += kind.Findings
		if query.Kind == "" || query.Kind == kind.Kind {
			total += kind.Findings
		}
	}
	if _, known := driftKinds[query.Kind]; !known && query.Kind != "" && total == 0 {
		return view{}, fleet.Invalid("kind", errors.New("it takes one of "+strings.Join(slices.Sorted(maps.Keys(driftKinds)), ", ")))
	}
	findings, next, err := r.Findings(ctx, query, page)
	body.List, body.Table = newList(at, page, len(findings), total, next), findingTable{Now: r.Now, Findings: findings}
	return view{Template: "drift", Title: "Drift", Section: "drift", Body: body}, err
}

func driftQueryOf(at link) (query fleet.DriftQuery, err error) {
	query.Kind = at.Get("kind")
	if value := at.Get("include_resolved"); !slices.Contains([]string{"", "true", "false"}, value) {
		return query, fleet.Invalid("include_resolved", errors.New("it takes true or false"))
	}
	query.IncludeResolved = at.Get("include_resolved") == "true"
	query.Organization, err = organizationOf(at)
	return query, err
}
