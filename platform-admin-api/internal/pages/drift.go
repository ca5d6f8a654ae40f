package pages

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/search"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
)

type findingTable struct {
	Now  time.Time
	Rows []fleet.Finding
	// Here is zero if the table is no list of its own. Total counts the whole of that list.
	Here  link
	Total int64
}

type driftList struct {
	List  list
	Table findingTable
	// Kinds and AllKinds count the findings, whichever kind is chosen.
	Kinds    []store.KindCount
	AllKinds int64
	// Subject names the organization or the cluster that the list is limited to, and Organizations has those to choose from.
	Subject       string
	Organizations []store.OrganizationFindings
	Reconciled    bool
	// Unowned counts those that are nobody's. OnlyUnowned means that the list has no others.
	Unowned     int64
	OnlyUnowned bool
	// Unjudged has the first of AllUnjudged.
	Unjudged    []fleet.UnjudgedDifference
	AllUnjudged int64
}

const unjudgedShown = 50

func driftPage(ctx context.Context, r *store.Reader, request *http.Request) (view, error) {
	at := here(request)
	query, err := driftQueryOf(at)
	if err != nil {
		return view{}, err
	}
	page, err := pageOf(request)
	if err != nil {
		return view{}, err
	}
	body := driftList{Reconciled: r.Reconcile.Beat != nil, OnlyUnowned: query.Unowned}
	body.Subject, err = subjectName(ctx, r, query.Organization, query.Cluster)
	if err != nil {
		return view{}, err
	}
	if err := checkKind(ctx, r, query); err != nil {
		return view{}, err
	}
	body.Organizations, err = r.FindingsByOrganization(ctx, query)
	if err != nil {
		return view{}, err
	}
	if unowned := query; body.Subject == "" {
		unowned.Unowned = true
		body.Unowned, err = countFindings(ctx, r, unowned)
		if err != nil {
			return view{}, err
		}
	} else if query.Cluster == nil && !slices.ContainsFunc(body.Organizations, func(o store.OrganizationFindings) bool { return o.ID == *query.Organization }) {
		body.Organizations = append(body.Organizations, store.OrganizationFindings{ID: *query.Organization, Name: body.Subject})
	}
	body.Kinds, err = r.CountFindings(ctx, query)
	if err != nil {
		return view{}, err
	}
	body.Unjudged, body.AllUnjudged, err = r.Unjudged(ctx, query, unjudgedShown)
	if err != nil {
		return view{}, err
	}
	var total int64
	for _, kind := range body.Kinds {
		body.AllKinds += kind.Findings
		if query.Kind == "" || query.Kind == kind.Kind {
			total += kind.Findings
		}
	}
	findings, position, err := r.Findings(ctx, query, page)
	body.List = newList(at, position, len(findings), total)
	body.Table = findingTable{Now: r.Now, Rows: findings, Here: at, Total: total}
	return view{Template: "drift", Title: "Drift", Section: "drift", Body: body}, err
}

func countFindings(ctx context.Context, r *store.Reader, query store.DriftQuery) (total int64, _ error) {
	kinds, err := r.CountFindings(ctx, query)
	for _, kind := range kinds {
		if query.Kind == "" || query.Kind == kind.Kind {
			total += kind.Findings
		}
	}
	return total, err
}

func driftQueryOf(at link) (store.DriftQuery, error) {
	query := store.DriftQuery{Kind: fleet.DriftKind(at.Get("kind"))}
	errs := [5]error{}
	query.IncludeResolved, errs[0] = flagIn(at, "include_resolved")
	query.Unowned, errs[1] = flagIn(at, "unowned")
	query.Sorting, errs[2] = sortingOf(at)
	query.Organization, errs[3] = organizationOf(at)
	query.Cluster, errs[4] = idIn(at, "cluster_id")
	return query, cmp.Or(errs[:]...)
}

// checkKind allows one that a newer collector has stored.
func checkKind(ctx context.Context, r *store.Reader, query store.DriftQuery) error {
	if query.Kind == "" || slices.Contains(fleet.DriftKinds(), query.Kind) {
		return nil
	}
	if found, err := countFindings(ctx, r, query); err != nil || found > 0 {
		return err
	}
	return store.Invalid("kind", search.OneOf(fleet.DriftKinds()))
}
