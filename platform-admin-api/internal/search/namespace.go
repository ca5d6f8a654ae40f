package search

import "strings"

const namespaceField = "namespace"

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
