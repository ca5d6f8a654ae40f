package pages

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/search"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
)

// link is the address of a list. Its parameters are named as in the API. The zero value leads nowhere.
type link struct {
	path string
	// query is encoded, in the order of the names. A list has a thousand links, and a map for each would double its time.
	query string
}

var (
	allClusters = link{path: "/platform/clusters"}
	allChecks   = link{path: "/platform/checks"}
	allDrift    = link{path: "/platform/drift"}
	allEvents   = link{path: "/platform/events"}
	allUpgrades = link{path: "/platform/upgrades"}
)

// findClusters returns the list of those that have a value in a field.
func findClusters(field, value string) link {
	return allClusters.With("query", search.Term(field, value))
}

// here returns the first page of the request's list. Its route has checked the parameters.
func here(r *http.Request) link {
	l := link{path: r.URL.Path}
	for name, values := range r.URL.Query() {
		l = l.With(name, values[0])
	}
	return l.With("page_token", "")
}

// With returns a copy with one parameter set, or removed if the value is empty. The name must need no escaping.
func (l link) With(name, value string) link {
	pairs := make([]string, 0, 8)
	for pair := range strings.SplitSeq(l.query, "&") {
		if key, _, _ := strings.Cut(pair, "="); pair != "" && key != name {
			pairs = append(pairs, pair)
		}
	}
	if value != "" {
		pairs = append(pairs, name+"="+url.QueryEscape(value))
	}
	slices.Sort(pairs)
	return link{l.path, strings.Join(pairs, "&")}
}

func (l link) values() url.Values {
	values, _ := url.ParseQuery(l.query) // With has encoded it
	return values
}

// Get returns a parameter.
func (l link) Get(name string) string {
	if !strings.Contains(l.query, name) {
		return ""
	}
	return l.values().Get(name)
}

// Hidden returns the parameters that a search form must carry along.
func (l link) Hidden() url.Values { return l.With("query", "").values() }

// CSV returns the address of the whole list as a file.
func (l link) CSV() link {
	return link{l.path + ".csv", l.With("page_size", "").With("view", "").query}
}

func (l link) String() string {
	if l.query == "" || l.path == "" {
		return l.path
	}
	return l.path + "?" + l.query
}

// Excel returns the address of that file in the form that Excel needs.
func (l link) Excel() link { return l.With("excel", "true") }

// column leads to a cluster list that is ordered by a column, whose sum a number is.
func (l link) column(id string) string {
	if l.path == "" {
		return ""
	}
	return l.With("order_by", id).With("reverse", "").With("view", "").String() + "#" + id
}

func flagIn(l link, name string) (bool, error) {
	if !slices.Contains([]string{"", "true", "false"}, l.Get(name)) {
		return false, store.Invalid(name, errors.New("it takes true or false"))
	}
	return l.Get(name) == "true", nil
}

// organizationOf returns the organization that a list is limited to, if any.
func organizationOf(l link) (*uuid.UUID, error) { return idIn(l, "organization_id") }

func idIn(l link, name string) (*uuid.UUID, error) {
	text := l.Get(name)
	if text == "" {
		return nil, nil
	}
	id, err := uuid.Parse(text)
	if err != nil {
		return nil, store.Invalid(name, errors.New("it is not a UUID"))
	}
	return &id, nil
}

// formLayout is what a browser's field for a date and a time sends. We read it as UTC.
const formLayout = "2006-01-02T15:04"

func timeIn(l link, name string) (*time.Time, error) {
	if l.Get(name) == "" {
		return nil, nil
	}
	for _, layout := range []string{time.DateOnly, formLayout, time.RFC3339} {
		if t, err := time.Parse(layout, l.Get(name)); err == nil {
			return &t, nil
		}
	}
	return nil, store.Invalid(name, errors.New("it takes 2026-03-01 or 2026-03-01T22:00, in UTC, or a time as in RFC 3339 with %2B for a +"))
}
