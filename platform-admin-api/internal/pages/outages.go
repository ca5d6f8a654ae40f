package pages

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/fleetview-dev/fleetview/internal/history"
	"github.com/fleetview-dev/fleetview/internal/paging"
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

func outagesPage(ctx context.Context, r *store.Reader, request *http.Request) (result view, err error) {
	var body struct {
		timeList
		Table   outageTable
		History history.Status
	}
	body.History, err = r.History(ctx)
	if err != nil {
		return view{}, err
	}
	result = view{Template: "outages", Title: "Outages", Section: "outages", Body: &body}
	body.timeList, result.Status, err = readTimeList(ctx, r, request, func(query store.EventQuery, page paging.Page) (int, paging.Position, error) {
		outages, position, err := r.Outages(ctx, query, page)
		body.Table = outageTable{Here: here(request), Rows: outages}
		return len(outages), position, err
	})
	return result, err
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
