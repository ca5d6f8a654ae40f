package pages

import (
	"context"
	"slices"
	"strings"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetstore"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/search"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
)

// A picker's name is both its parameter and a field of the search. What is picked becomes a term, so that the search alone selects.
var pickerNames = []string{"status", "purpose", "seed", "version"}

var purposes = []string{"production", "development", "testing", "evaluation", "infrastructure"}

type picker struct {
	Name, Picked string
	Values       []string
}

// Label is its name on the page.
func (p picker) Label() string { return capital(p.Name) }

func termOf(field, value string) string {
	if field == "version" {
		return search.VersionTerm(value)
	}
	return search.Term(field, value)
}

// withPicked moves the pickers' values into the search.
func withPicked(at link) link {
	var terms []string
	for _, name := range pickerNames {
		if value := at.Get(name); value != "" {
			terms = append(terms, termOf(name, value))
		}
		at = at.With(name, "")
	}
	if terms == nil {
		return at
	}
	return at.With("query", strings.Join(append(partsOf(at.Get("query")), terms...), " "))
}

// partsOf returns parts that must all match. A text with a mistake is one.
func partsOf(text string) []string {
	query, err := search.Parse(text)
	if err != nil {
		return []string{text}
	}
	return query.Parts()
}

// newPickers takes out of a search what they can show, and returns the rest.
func newPickers(ctx context.Context, r *store.Reader, text string) (pickers []picker, rest string, _ error) {
	seeds, versions, err := r.SeedsAndVersions(ctx)
	slices.Sort(seeds)
	slices.Sort(versions)
	slices.SortStableFunc(versions, fleetstore.NewestFirst)
	values := map[string][]string{"purpose": purposes, "seed": slices.Compact(seeds), "version": slices.Compact(versions)}
	for _, status := range fleet.LiveStatuses() {
		values["status"] = append(values["status"], string(status))
	}

	parts := partsOf(text)
	rest = text
	for _, name := range pickerNames {
		p := picker{Name: name}
		for _, value := range values[name] {
			if value == "" {
				continue
			}
			p.Values = append(p.Values, value)
			if i := slices.Index(parts, termOf(name, value)); i >= 0 && p.Picked == "" {
				p.Picked = value
				parts = slices.Delete(parts, i, i+1)
				rest = strings.Join(parts, " ")
			}
		}
		pickers = append(pickers, p)
	}
	return pickers, rest, err
}
