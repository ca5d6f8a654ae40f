package pages

import (
	"slices"

	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// entry is a link of the navigation.
type entry struct {
	Label, Href string
	Current     bool
}

// sections has the pages under each entry, by the last part of their paths. An entry leads to its first.
var sections = []struct {
	label string
	pages []string
}{
	{"Overview", []string{"overview"}},
	{"Clusters", []string{"clusters"}},
	{"Organizations", []string{"organizations"}},
	{"Usage", []string{"usage", "capacity", "availability", "outages"}},
	{"Operations", []string{"events", "upgrades", "checks", "seeds", "drift"}},
}

func pathOf(page string) string {
	if page == "overview" {
		return "/platform"
	}
	return "/platform/" + page
}

// navigation returns the entries, and a tab for each page of the current one if that has several.
func navigation(source fleet.Source, current string) (entries, tabs []entry) {
	for _, section := range sections {
		here := slices.Contains(section.pages, current)
		entries = append(entries, entry{section.label, pathOf(section.pages[0]), here})
		for _, page := range section.pages {
			if here && len(section.pages) > 1 && (page != "drift" || source != fleet.Gardener) {
				tabs = append(tabs, entry{capital(page), pathOf(page), page == current})
			}
		}
	}
	return entries, tabs
}
