package search

import (
	"cmp"
	"slices"
	"strings"
)

// GapKind tells apart the gaps that an answer counts separately.
type GapKind int

// The kinds. OfFacts is for all other gaps.
const (
	OfFacts GapKind = iota
	OfNamespaces
	OfVersion
)

// gap is something that is unknown of some clusters, so that a search by it cannot look at them.
type gap struct {
	kind GapKind
	// name completes "The … of 3 clusters are unknown".
	name string
	// clusters is the condition for those, and term finds them. That may be empty.
	clusters, term string
	// ofForecast means that it holds for all clusters while there is no current forecast.
	ofForecast bool
}

var (
	namespacesGap = gap{kind: OfNamespaces, name: "namespaces", clusters: `fleetview.fleet_source() = 'gardener' AND
		(c.namespaces IS NULL OR c.id IN (SELECT n.cluster_id FROM fleetview.namespaces n WHERE n.summed > 0 AND n.deleted IS NULL))`}
	versionGap  = gap{kind: OfVersion, name: "versions", clusters: unknownVersion, term: versionField + ":" + Unknown}
	nodesGap    = gap{name: "nodes", clusters: unknownNodes, term: kubeletField + ":" + Unknown}
	alertsGap   = gap{name: "alerts", clusters: "c.counted AND (c.node_facts IS NULL OR c.node_facts -> 'alerts_incomplete' IS NOT NULL)"}
	upgradesGap = gap{name: "forced upgrades", clusters: unpredictable, ofForecast: true}
	peaksGap    = gap{name: "peaks", clusters: "c.counted AND c.id NOT IN (SELECT l.cluster_id FROM fleetview.load_states l WHERE l.judged)"}
)

func always(gaps ...gap) func(term) []gap { return func(term) []gap { return gaps } }

// unlessAskedFor is for a field that takes the value unknown.
func unlessAskedFor(gaps ...gap) func(term) []gap {
	return func(t term) []gap {
		if strings.EqualFold(t.value, Unknown) {
			return nil
		}
		return gaps
	}
}

func versionGaps(t term) []gap {
	if t.isExact() { // which is about the Shoot alone
		return []gap{versionGap}
	}
	return unlessAskedFor(versionGap, nodesGap)(t)
}

func traitGaps(t term) []gap {
	if t.hasTrait(oversized) {
		return []gap{peaksGap}
	}
	return nil
}

func (t term) hasTrait(trait string) bool {
	if meant, found := t.label(); found {
		t = meant
	}
	matched, _ := traitsOf(t) // Parse has reported any error
	return t.field == isField && slices.Contains(matched, trait)
}

// AsksForStale reports whether one of the Parts is about stale clusters, which nobody knows while no collector runs.
func (q Query) AsksForStale(part int) bool {
	return slices.ContainsFunc(q.parts[part].terms(), func(t *term) bool { return t.hasTrait(stale) })
}

// Unseen describes the clusters that a search cannot look at.
type Unseen struct {
	// Clusters is the condition for them, and empty if the search has no gap.
	Clusters string
	// Rest is what else one of them must match for its gap to matter.
	Rest Query
	// Names says what is unknown, such as "alerts or nodes".
	Names string
	// Searches find them, for the gaps that a term can find.
	Searches []GapSearch
}

// GapSearch finds the clusters with one gap.
type GapSearch struct{ Name, Query string }

// Unseen returns those with a gap of one kind. forecast says whether forced upgrades are being predicted.
func (q Query) Unseen(kind GapKind, forecast bool) (unseen Unseen) {
	unseen.Rest = queryOf(q.root().besideGaps(kind))
	gaps := q.root().gaps(kind)
	slices.SortFunc(gaps, func(a, b gap) int { return cmp.Compare(a.name, b.name) })

	var names, clusters []string
	for _, g := range slices.Compact(gaps) {
		if g.ofForecast && !forecast {
			g.clusters = "true"
		}
		names = append(names, g.name)
		clusters = append(clusters, "("+g.clusters+")")
		if g.term != "" {
			query := strings.Join(append(unseen.Rest.Parts(), g.term), " ")
			unseen.Searches = append(unseen.Searches, GapSearch{Name: g.name, Query: query})
		}
	}
	unseen.Names = strings.Join(slices.Compact(names), " or ")
	unseen.Clusters = strings.Join(clusters, " OR ")
	return unseen
}

func (n node) gaps(kind GapKind) []gap {
	var all []gap
	for _, t := range n.terms() {
		all = append(all, t.gaps()...)
	}
	return slices.DeleteFunc(all, func(g gap) bool { return g.kind != kind })
}

// besideGaps takes each term with a gap to match, and leaves out the alternatives that have none. The zero node matches all.
func (n node) besideGaps(kind GapKind) node {
	if len(n.gaps(kind)) == 0 {
		return n
	}
	var parts []node
	for _, part := range n.parts {
		if n.either && len(part.gaps(kind)) == 0 {
			continue
		}
		rest := part.besideGaps(kind)
		if n.either && len(rest.terms()) == 0 {
			return node{}
		}
		parts = append(parts, rest)
	}
	return group(n.either, parts)
}

func (t term) gaps() (gaps []gap) {
	if meant, found := t.label(); found {
		t = meant
	}
	f, _ := fieldNamed(t.field)
	if f.gaps != nil {
		gaps = f.gaps(t)
	}
	if t.past != nil && f.forgotten != "" {
		gaps = append(slices.Clip(gaps), gap{name: "former settings", clusters: "NOT c.live AND " + f.forgotten})
	}
	return gaps
}
