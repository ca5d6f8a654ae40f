package pages

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/paging"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
)

// eventsShown is how many of its events a cluster's or an organization's page lists.
const eventsShown = 10

type timeline struct {
	Events []fleet.Event
	// OneCluster leaves its name out.
	OneCluster bool
	// All is the whole list.
	All link
}

func latestEvents(ctx context.Context, r *store.Reader, query store.EventQuery, all link) (timeline, error) {
	events, _, err := r.Events(ctx, query, paging.Page{Size: eventsShown})
	return timeline{Events: events, OneCluster: query.Cluster != nil, All: all}, err
}

func eventsPage(ctx context.Context, r *store.Reader, request *http.Request) (view, error) {
	at := here(request, "kind", "cluster_id", "organization_id", "start", "end")
	query, errs := store.EventQuery{Kind: fleet.EventKind(at.Get("kind"))}, [4]error{}
	query.Cluster, errs[0] = idIn(at, "cluster_id")
	query.Organization, errs[1] = organizationOf(at)
	query.Start, errs[2] = timeIn(at, "start")
	query.End, errs[3] = timeIn(at, "end")
	page, err := pageOf(request)
	if err = cmp.Or(err, cmp.Or(errs[:]...)); err != nil {
		return view{}, err
	}

	body := struct {
		List     list
		Timeline timeline
		Kinds    []fleet.EventKind
		// Subject names the cluster or the organization that the list is limited to.
		Subject    string
		Start, End string
	}{Kinds: fleet.EventKinds(), Start: formTime(query.Start), End: formTime(query.End)}
	if query.Cluster != nil {
		body.Subject, err = r.ClusterName(ctx, *query.Cluster)
	} else if query.Organization != nil {
		body.Subject, err = r.OrganizationName(ctx, *query.Organization)
	}
	if err != nil {
		return view{}, err
	}
	events, next, err := r.Events(ctx, query, page)
	body.List, body.Timeline = newList(at, page, len(events), 0, next), timeline{Events: events, OneCluster: query.Cluster != nil}
	return view{Template: "events", Title: "Events", Section: "events", Garden: true, Body: body}, err
}

// formLayout is what a browser's field for a date and a time sends. We read it as UTC.
const formLayout = "2006-01-02T15:04"

func timeIn(l link, name string) (*time.Time, error) {
	if l.Get(name) == "" {
		return nil, nil
	}
	for _, layout := range []string{formLayout, time.RFC3339} {
		if t, err := time.Parse(layout, l.Get(name)); err == nil {
			return &t, nil
		}
	}
	return nil, store.Invalid(name, errors.New("it takes a time such as 2026-03-01T22:00, in UTC, or one as in RFC 3339"))
}

func formTime(t *time.Time) string {
	if t == nil {
		return ""
	}
	return t.UTC().Format(formLayout)
}
