package pages

import (
	"cmp"
	"context"
	"errors"
	"html/template"
	"net/http"
	"strings"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetstore"
	"github.com/fleetview-dev/fleetview/internal/webui"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/columns"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
)

type checkRow struct {
	fleetstore.CheckCount
	here link
}

// Count writes the number of clusters with an outcome, and leads to their results.
func (c checkRow) Count(outcome fleet.Outcome) template.HTML {
	return figure(webui.Number(c.Clusters[outcome]), c.Results(outcome).String()+"#results", "")
}

// Results returns the list of those with an outcome.
func (c checkRow) Results(outcome fleet.Outcome) link {
	if outcome == fleet.Failing {
		outcome = ""
	}
	return c.here.With("check", string(c.Name)).With("outcome", string(outcome))
}

// Has reports whether a cluster has the outcome.
func (c checkRow) Has(outcome fleet.Outcome) bool { return c.Clusters[outcome] > 0 }

func checkQueryOf(ctx context.Context, r *store.Reader, at link) (query store.CheckQuery, err error) {
	query = store.CheckQuery{Check: fleet.CheckName(at.Get("check")), Outcome: fleet.Outcome(at.Get("outcome"))}
	query.Organization, err = organizationOf(at)
	if err == nil && at.Get("order_by")+at.Get("reverse") != "" {
		err = store.Invalid("order_by", errors.New("this list has one order"))
	}
	if err == nil {
		query.Search, err = r.Narrow(ctx, at.Get("query"), query.Organization)
	}
	return query, err
}

func checksPage(ctx context.Context, r *store.Reader, request *http.Request) (view, error) {
	at := here(request)
	query, err := checkQueryOf(ctx, r, at)
	if err != nil {
		return view{}, err
	}
	page, err := pageOf(request)
	if err != nil {
		return view{}, err
	}
	body := struct {
		List list
		// Here is zero, because the results have one order.
		Here         link
		Search       searchBox
		Organization string
		Checks       []checkRow
		Check        fleet.Check
		Outcome      fleet.Outcome
		Rows         []columns.Checked
	}{Search: searchBox{Here: at, Caveats: query.Search.Caveats}, Check: query.Check.Check(), Outcome: cmp.Or(query.Outcome, fleet.Failing)}
	body.Organization, err = subjectName(ctx, r, query.Organization, nil)
	if err != nil {
		return view{}, err
	}
	counts, err := r.Checks(ctx, query)
	if err != nil {
		return view{}, err
	}
	var total int64
	for _, count := range counts {
		body.Checks = append(body.Checks, checkRow{count, at})
		if query.Check == "" || query.Check == count.Name {
			total += count.Clusters[body.Outcome]
		}
	}
	rows, position, err := r.CheckResults(ctx, query, page)
	body.Rows = rows
	body.List = newList(at, position, len(rows), total)
	return view{Template: "checks", Title: "Checks", Section: "checks", Garden: true, Body: body}, err
}

func (s site) checksCSV(w http.ResponseWriter, r *http.Request) {
	download[columns.Checked, store.ResultKey]{
		name:    "checks",
		columns: columns.CheckResults,
		rows:    (*store.Reader).CheckResultsByKey,
		ids: func(ctx context.Context, reader *store.Reader) ([]store.ResultKey, error) {
			query, err := checkQueryOf(ctx, reader, here(r))
			if err != nil {
				return nil, err
			}
			keys, err := reader.CheckResultKeys(ctx, query)
			if err != nil {
				return nil, err
			}
			return keys, s.caveats(w).addOfChecks(ctx, reader, query, len(keys))
		},
	}.serve(s, w, r)
}

func (c caveats) addOfChecks(ctx context.Context, r *store.Reader, query store.CheckQuery, rows int) error {
	counts, err := r.Checks(ctx, query)
	if err != nil {
		return err
	}
	var unknown []string
	for _, count := range counts {
		if n := count.Clusters[fleet.Unknown]; n > 0 && query.Outcome != fleet.Unknown && cmp.Or(query.Check, count.Name) == count.Name {
			unknown = append(unknown, string(count.Name)+" for "+webui.Count(n, "cluster"))
		}
	}
	if len(unknown) > 0 {
		c.addText("Some results are unknown: " + strings.Join(unknown, ", ") + ".")
	}
	why, err := r.WhyNone(ctx, rows, query.Organization, nil)
	c.addWhyEmpty(why)
	return cmp.Or(err, c.addOfSearch(query.Search.Caveats))
}
