package search

import "strings"

// namespace matches a namespace's own name or, since that is what alerts and logs show, its whole
// name on the cluster. That one ends in a dash and the own name, so both go through one index.
func namespace(t term, p *Params) (string, error) {
	condition := equal("n.name", t, p)
	var endings []string
	for rest, found := strings.ToLower(t.value), true; found; {
		if _, rest, found = strings.Cut(rest, "-"); found {
			endings = append(endings, rest)
		}
	}
	switch onCluster := func() string { return equal("n.name_on_cluster", t, p) + " OR " + equal("n.hashed_name", t, p) }; {
	case len(endings) == 0:
	case t.prefix: // which no index serves
		condition += " OR " + onCluster()
	default:
		condition += " OR lower(n.name) = ANY (" + p.Add(endings) + ") AND (" + onCluster() + ")"
	}
	return "c.id IN (SELECT n.cluster_id FROM fleetview.namespaces n WHERE n.deleted IS NULL AND (" + condition + "))", nil
}
