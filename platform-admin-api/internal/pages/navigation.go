package pages

import "github.com/fleetview-dev/fleetview/internal/fleet"

// entry is a link of the navigation.
type entry struct {
	Label, Href string
	Current     bool
}

// navigation leads to every list. current is the last part of a path.
func navigation(source fleet.Source, current string) []entry {
	entries := []entry{{"Overview", "/platform", current == "overview"}}
	for _, page := range []string{"clusters", "organizations", "seeds", "events", "upgrades", "checks", "availability", "outages", "usage", "capacity", "drift"} {
		if page != "drift" || source != fleet.Gardener {
			entries = append(entries, entry{capital(page), "/platform/" + page, page == current})
		}
	}
	return entries
}
