package pages

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/paging"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
)

// eventsShown is how many of its events a cluster's or an organization's page lists.
const eventsShown = 10

type timeline struct {
	Rows []fleet.Event
	// OneCluster leaves its name out.
	OneCluster bool
	// All is the whole list, if this is a part of it, and Here if it is a page of it.
	All, Here link
}

func latestEvents(ctx context.Context, r *store.Reader, query store.EventQuery, all link) (timeline, error) {
	events, _, err := r.Events(ctx, query, paging.Page{Size: eventsShown})
	return timeline{Rows: events, OneCluster: query.Cluster != nil, All: all}, err
}

func eventsPage(ctx context.Context, r *store.Reader, request *http.Request) (view, error) {
	at := here(request)
	query := store.EventQuery{Kind: fleet.EventKind(at.Get("kind"))}
	errs := [5]error{}
	query.Cluster, errs[0] = idIn(at, "cluster_id")
	query.Organization, errs[1] = organizationOf(at)
	query.Start, errs[2] = timeIn(at, "start")
	query.End, errs[3] = timeIn(at, "end")
	query.Sorting, errs[4] = sortingOf(at)
	page, err := pageOf(request)
	err = cmp.Or(err, cmp.Or(errs[:]...))
	if err != nil {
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
	body.Subject, err = subjectName(ctx, r, query.Organization, query.Cluster)
	if err != nil {
		return view{}, err
	}
	events, position, err := r.Events(ctx, query, page)
	body.List = newList(at, position, len(events), 0)
	body.Timeline = timeline{Rows: events, OneCluster: query.Cluster != nil, Here: at}
	return view{Template: "events", Title: "Events", Section: "events", Garden: true, Body: body}, err
}

// subjectName returns that of the cluster, or else of the organization. Both may be nil.
func subjectName(ctx context.Context, r *store.Reader, organization, cluster *uuid.UUID) (string, error) {
	switch {
	case cluster != nil:
		return r.ClusterName(ctx, *cluster)
	case organization != nil:
		return r.OrganizationName(ctx, *organization)
	}
	return "", nil
}

func formTime(t *time.Time) string {
	if t == nil {
		return ""
	}
	return t.UTC().Format(formLayout)
}
