package search

import (
	"slices"
	"strings"
)

const namespaceField = "namespace"

// UnsearchedConditions is Conditions for the clusters that match the rest of text, and whose namespaces
// are not all known by name. It returns none if text asks for no namespace.
func UnsearchedConditions(text string, params *Params) ([]string, error) {
	terms, err := parse(text)
	others := slices.DeleteFunc(slices.Clone(terms), func(t term) bool { return t.field == namespaceField })
	if err != nil || len(others) == len(terms) {
		return nil, err
	}
	conditions, err := compileAll(others, params)
	return append(conditions, "fleetview.fleet_source() = 'gardener'",
		"(c.namespaces IS NULL OR c.id IN (SELECT n.cluster_id FROM fleetview.namespaces n WHERE n.summed > 0 AND n.deleted IS NULL))"), err
}

// namespace matches a namespace's own name or, since that is what alerts and logs show, its whole
// name on the cluster. That one ends in a dash and the own name, so both go through one index.
func namespace(t term, p *Params) (string, error) {
	condition := equal("n.name", t, p)
	var endings []string
	for rest, found := strings.ToLower(t.value), !t.prefix; found; {
		if _, rest, found = strings.Cut(rest, "-"); found {
			endings = append(endings, rest)
		}
	}
	if len(endings) > 0 {
		condition += " OR lower(n.name) = ANY (" + p.Add(endings) + ") AND (" + equal("n.name_on_cluster", t, p) + " OR " + equal("n.hashed_name", t, p) + ")"
	}
	return "c.id IN (SELECT n.cluster_id FROM fleetview.namespaces n WHERE n.deleted IS NULL AND (" + condition + "))", nil
}
