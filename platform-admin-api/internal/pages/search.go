package pages

import (
	"mime"
	"strconv"

	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
)

// searchBox is a list's search, with all that is said about it.
type searchBox struct {
	// Here is the list's first page.
	Here link
	// Mistake is what is wrong with the search. It is shown beside the form, so that it can be mended.
	Mistake string
	store.Caveats
}

// Why returns what has left the search without a cluster.
func (s searchBox) Why() emptyReason {
	widened := s.Here.With("query", s.Empty.Without.Text).With("filter", string(s.Empty.Without.Filter))
	if s.Empty.Without.Organization == nil {
		widened = widened.With("organization_id", "")
	}
	return emptyReason{EmptyReason: s.Empty, Suggested: s.Here.With("query", s.Empty.Suggestion), Widened: widened}
}

// Path is where a form that stays on the list goes.
func (l link) Path() string { return l.path }

// addOfSearch also sets the headers in which a program finds each kind.
func (c caveats) addOfSearch(said store.Caveats) error {
	for _, note := range said.Notes {
		c.header.Add("Fleetview-Search-Note", mime.QEncoding.Encode("utf-8", note.Sentences()))
	}
	for name, count := range map[string]int64{
		"Fleetview-Clusters-Namespaces-Unsearched": said.Unsearched.Namespaces,
		"Fleetview-Clusters-Unsearched":            said.Unsearched.Facts,
		"Fleetview-Clusters-Version-Unknown":       said.Unsearched.Versions,
	} {
		if count > 0 {
			c.header.Set(name, strconv.FormatInt(count, 10))
		}
	}
	err := c.add("search-notes", searchBox{Caveats: said})
	c.addWhyEmpty(said.Empty)
	return err
}
