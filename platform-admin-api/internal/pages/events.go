package pages

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/pagerequest"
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

// timeList is what the lists of events and of outages share.
type timeList struct {
	List   list
	Search searchBox
	// Subject names the cluster or the organization that the list is limited to.
	Subject    string
	Start, End string
	// Recent has the starts of some ranges that end now.
	Recent []choice
}

// readTimeList calls read for the rows. It keeps the form on the page if that has a mistake, and then returns the status for that.
func readTimeList(
	ctx context.Context, r *store.Reader, request *http.Request, read func(store.EventQuery, paging.Page) (rows int, _ paging.Position, _ error),
) (l timeList, status int, _ error) {
	at := here(request)
	page, err := pageOf(request)
	if err != nil {
		return l, 0, err
	}
	query, err := eventQueryOf(ctx, r, at)
	l = timeList{List: list{Here: at}, Search: searchBox{Here: at, Caveats: query.Search.Caveats}, Start: formTime(query.Start), End: formTime(query.End)}
	ago := func(age time.Duration) string { return formTime(new(r.Now.Add(-age))) }
	l.Recent = []choice{{ago(time.Hour), "Last hour"}, {ago(12 * time.Hour), "12 hours"}, {ago(7 * 24 * time.Hour), "7 days"}, {"", "All"}}
	if err == nil {
		l.Subject, err = subjectName(ctx, r, query.Organization, query.Cluster)
	}
	if err == nil {
		var rows int
		var position paging.Position
		rows, position, err = read(query, page)
		l.List = newList(at, position, rows, 0)
	}
	if mistake, ok := errors.AsType[*store.InvalidError](err); ok && !errors.Is(err, paging.ErrToken) && pagerequest.FromBrowser(request) {
		l.Search.Mistake = mistake.Error()
		return l, http.StatusBadRequest, nil
	}
	return l, http.StatusOK, err
}

func eventsPage(ctx context.Context, r *store.Reader, request *http.Request) (result view, err error) {
	body := struct {
		timeList
		Timeline timeline
		Kinds    []fleet.EventKind
	}{Kinds: fleet.EventKinds()}
	result = view{Template: "events", Title: "Events", Section: "events", Garden: true, Body: &body}
	body.timeList, result.Status, err = readTimeList(ctx, r, request, func(query store.EventQuery, page paging.Page) (int, paging.Position, error) {
		events, position, err := r.Events(ctx, query, page)
		body.Timeline = timeline{Rows: events, OneCluster: query.Cluster != nil, Here: here(request)}
		return len(events), position, err
	})
	return result, err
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
