package pages

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/paging"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/columns"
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

func eventQueryOf(ctx context.Context, r *store.Reader, at link) (store.EventQuery, error) {
	query := store.EventQuery{Kind: fleet.EventKind(at.Get("kind")), Seed: at.Get("seed")}
	errs := [6]error{}
	query.Cluster, errs[0] = idIn(at, "cluster_id")
	query.Organization, errs[1] = organizationOf(at)
	query.Start, errs[2] = timeIn(at, "start")
	query.End, errs[3] = timeIn(at, "end")
	query.Sorting, errs[4] = sortingOf(at)
	errs[5] = r.NarrowEvents(ctx, &query, at.Get("query"))
	return query, cmp.Or(errs[:]...)
}

func eventsPage(ctx context.Context, r *store.Reader, request *http.Request) (view, error) {
	at := here(request)
	query, err := eventQueryOf(ctx, r, at)
	if err != nil {
		return view{}, err
	}
	page, err := pageOf(request)
	if err != nil {
		return view{}, err
	}

	body := struct {
		List     list
		Timeline timeline
		Search   searchBox
		Kinds    []fleet.EventKind
		// Subject names the cluster or the organization that the list is limited to.
		Subject    string
		Start, End string
	}{Search: searchBox{Here: at, Caveats: query.Search.Caveats}, Kinds: fleet.EventKinds(), Start: formTime(query.Start), End: formTime(query.End)}
	body.Subject, err = subjectName(ctx, r, query.Organization, query.Cluster)
	if err != nil {
		return view{}, err
	}
	events, position, err := r.Events(ctx, query, page)
	body.List = newList(at, position, len(events), 0)
	body.Timeline = timeline{Rows: events, OneCluster: query.Cluster != nil, Here: at}
	return view{Template: "events", Title: "Events", Section: "events", Garden: true, Body: body}, err
}

func (s site) eventsCSV(w http.ResponseWriter, r *http.Request) {
	download[fleet.Event, store.EventID]{
		name: "events", columns: columns.Events, rows: (*store.Reader).EventsByID,
		ids: func(ctx context.Context, reader *store.Reader) ([]store.EventID, error) {
			query, err := eventQueryOf(ctx, reader, here(r))
			if err != nil {
				return nil, err
			}
			ids, err := reader.EventIDs(ctx, query)
			if err != nil {
				return nil, err
			}
			why, err := reader.WhyNoEvents(ctx, len(ids), query)
			s.caveats(w).addWhyEmpty(why)
			return ids, cmp.Or(err, s.caveats(w).addOfSearch(query.Search.Caveats))
		},
	}.serve(s, w, r)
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
