package pages

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/fleetview-dev/fleetview/internal/history"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/columns"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
)

var allOutages = link{path: "/platform/outages"}

type outageTable struct {
	// All is the whole list, if this is a part of it, and Here if it is a page of it.
	All, Here link
	Rows      []history.ClusterOutage
}

// within limits a list of events or outages to a time.
func within(l link, span history.Span) link {
	return l.With("start", formTime(&span.Start)).With("end", formTime(&span.End))
}

func eventsAround(span history.Span) link {
	return within(allEvents, history.Span{Start: span.Start.Add(-time.Hour), End: span.End.Add(time.Hour)})
}

func outagesPage(ctx context.Context, r *store.Reader, request *http.Request) (view, error) {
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
		List    list
		Table   outageTable
		Search  searchBox
		History history.Status
		// Subject names the cluster or the organization that the list is limited to.
		Subject    string
		Start, End string
	}{Search: searchBox{Here: at, Caveats: query.Search.Caveats}, Start: formTime(query.Start), End: formTime(query.End)}
	body.Subject, err = subjectName(ctx, r, query.Organization, query.Cluster)
	if err != nil {
		return view{}, err
	}
	body.History, err = r.History(ctx)
	if err != nil {
		return view{}, err
	}
	outages, position, err := r.Outages(ctx, query, page)
	body.List = newList(at, position, len(outages), 0)
	body.Table = outageTable{Here: at, Rows: outages}
	return view{Template: "outages", Title: "Outages", Section: "outages", Body: body}, err
}

func (s site) outagesCSV(w http.ResponseWriter, r *http.Request) {
	download[history.ClusterOutage, store.OutageKey]{
		name:    "outages",
		columns: columns.Outages,
		rows:    (*store.Reader).OutagesByKey,
		ids: func(ctx context.Context, reader *store.Reader) ([]store.OutageKey, error) {
			query, err := eventQueryOf(ctx, reader, here(r))
			if err != nil {
				return nil, err
			}
			keys, err := reader.OutageKeys(ctx, query)
			if err != nil {
				return nil, err
			}
			c := s.caveats(w)
			why, err := reader.WhyNoEvents(ctx, len(keys), query)
			c.addWhyEmpty(why)
			return keys, cmp.Or(err, c.addOfHistory(ctx, reader), c.addOfSearch(query.Search.Caveats))
		},
	}.serve(s, w, r)
}
