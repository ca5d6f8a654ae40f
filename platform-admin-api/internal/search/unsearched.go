package search

import (
	"slices"
	"strings"
)

// Blind says, for each of some fields, which clusters a search by it cannot look at.
type Blind map[string]string

// BlindToNamespaces is for the clusters whose namespaces are not all known by name.
var BlindToNamespaces = Blind{namespaceField: `fleetview.fleet_source() = 'gardener' AND
	(c.namespaces IS NULL OR c.id IN (SELECT n.cluster_id FROM fleetview.namespaces n WHERE n.summed > 0 AND n.deleted IS NULL))`}

// BlindToFacts is for those whose nodes, alerts, peaks or forced upgrades are unknown. Without a forecast, all upgrades are.
func BlindToFacts(forecast bool) Blind {
	blind := Blind{
		versionField: unknownNodes, kubeletField: unknownNodes, imageField: unknownNodes,
		alertField:   "c.counted AND (c.node_facts IS NULL OR c.node_facts -> 'alerts_incomplete' IS NOT NULL)",
		expiresField: unpredictable,
		isField:      "c.counted AND c.id NOT IN (SELECT l.cluster_id FROM fleetview.load_states l WHERE l.judged)",
	}
	if !forecast {
		blind[expiresField] = "true"
	}
	return blind
}

// Conditions is for the clusters that match the rest of text, and that one of its terms cannot look at. It returns none if text has no such term.
func (b Blind) Conditions(text string, params *Params) ([]string, error) {
	terms, err := parse(text)
	var unseen []string
	others := slices.DeleteFunc(terms, func(t term) bool {
		clusters, blind := b[t.field]
		if blind = blind && !t.seesAll(); blind {
			unseen = append(unseen, "("+clusters+")")
		}
		return blind
	})
	if err != nil || len(unseen) == 0 {
		return nil, err
	}
	conditions, err := compileAll(others, params)
	return append(conditions, "("+strings.Join(unseen, " OR ")+")"), err
}

// seesAll is true of a term that asks for what is unknown, or for what the Shoot alone can tell.
func (t term) seesAll() bool {
	if t.field == isField {
		matched, _ := traitsOf(t) // the search itself reports a mistake
		return !slices.Contains(matched, oversized)
	}
	takesUnknown := t.field == versionField || t.field == kubeletField || t.field == expiresField
	return (takesUnknown && strings.EqualFold(t.value, Unknown)) || (t.field == versionField && strings.HasPrefix(t.value, "="))
}
