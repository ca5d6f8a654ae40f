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

// BlindToVersion is for those whose Shoot's version is unknown.
var BlindToVersion = Blind{versionField: unknownVersion}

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

// Conditions returns one for the clusters that a term of the search cannot look at, or "" if there is no such term, and those of the other terms.
func (b Blind) Conditions(q Query, params *Params) (unseen string, rest []string) {
	others, fields := b.split(q)
	if len(fields) == 0 {
		return "", nil
	}
	clusters := make([]string, len(fields))
	for i, field := range fields {
		clusters[i] = "(" + b[field] + ")"
	}
	return strings.Join(clusters, " OR "), others.Conditions(params)
}

// UnknownVersions returns the search for the clusters that BlindToVersion counts.
func (q Query) UnknownVersions() string {
	rest, _ := BlindToVersion.split(q)
	return strings.Join(append(rest.Words(), VersionTerm("")), " ")
}

// UnknownNodes returns the search for those of BlindToFacts whose nodes are unknown, or "" if no term looks at nodes.
func (q Query) UnknownNodes() string {
	blind := BlindToFacts(true)
	rest, fields := blind.split(q)
	if !slices.ContainsFunc(fields, func(field string) bool { return blind[field] == unknownNodes }) {
		return ""
	}
	return strings.Join(append(rest.Words(), Term(kubeletField, Unknown)), " ")
}

// UnknownFacts names what the search needs and the clusters of BlindToFacts lack, such as "alerts or nodes".
func (q Query) UnknownFacts() string {
	names := map[string]string{
		versionField: "nodes", kubeletField: "nodes", imageField: "nodes", alertField: "alerts", expiresField: "forced upgrades", isField: "peaks",
	}
	_, fields := BlindToFacts(true).split(q)
	facts := make([]string, len(fields))
	for i, field := range fields {
		facts[i] = names[field]
	}
	slices.Sort(facts)
	return strings.Join(slices.Compact(facts), " or ")
}

// split returns the terms that can look at every cluster, and the fields of the others.
func (b Blind) split(q Query) (rest Query, fields []string) {
	for _, t := range q.terms {
		meant := t
		if labelled, found := t.label(); found {
			meant = labelled
		}
		// With = only the Shoot's version matters.
		ofShootAlone := t.field == versionField && strings.HasPrefix(t.value, "=") && !t.prefix
		if clusters, blind := b[meant.field]; blind && !meant.seesAll() && (!ofShootAlone || clusters == unknownVersion) {
			fields = append(fields, meant.field)
		} else {
			rest.terms = append(rest.terms, t)
		}
	}
	return rest, fields
}

// seesAll is true of a term that asks for what is unknown, or for what is always known.
func (t term) seesAll() bool {
	if t.field == isField {
		matched, _ := traitsOf(t) // Parse has reported any error
		return !slices.Contains(matched, oversized)
	}
	return compares(t.field) && strings.EqualFold(t.value, Unknown)
}
