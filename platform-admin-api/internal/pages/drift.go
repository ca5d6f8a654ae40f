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
}

func driftPage(ctx context.Context, r *store.Reader, request *http.Request) (view, error) {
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

func driftQueryOf(at link) (query store.DriftQuery, err error) {
	query.Kind = fleet.DriftKind(at.Get("kind"))
	if value := at.Get("include_resolved"); !slices.Contains([]string{"", "true", "false"}, value) {
		return query, store.Invalid("include_resolved", errors.New("it takes true or false"))
	}
	query.IncludeResolved = at.Get("include_resolved") == "true"
	query.Organization, err = organizationOf(at)
	return query, err
}
