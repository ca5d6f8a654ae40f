package search

import "strings"

// namespace matches a namespace's own name or, since that is what alerts and logs show, its whole
// name on the cluster. That one ends in a dash and the own name, so both go through one index.
func namespace(t term, p *Params) (string, error) {
	condition := equal("n.name", t, p)
	var endings []string
	words := strings.Split(strings.ToLower(t.value), "-")
	for i := 1; i < len(words); i++ {
		endings = append(endings, strings.Join(words[i:], "-"))
	}
	onCluster := func() string { return equal("n.name_on_cluster", t, p) + " OR " + equal("n.hashed_name", t, p) }
	switch {
	case len(endings) == 0:
	case t.prefix: // which no index serves
		condition += " OR " + onCluster()
	default:
		condition += " OR lower(n.name) = ANY (" + p.Add(endings) + ") AND (" + onCluster() + ")"
	}
	return "c.id IN (SELECT n.cluster_id FROM fleetview.namespaces n WHERE n.deleted IS NULL AND (" + condition + "))", nil
}
