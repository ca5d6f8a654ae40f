package search

import "strings"

// The two names that a namespace n of project p may have on its cluster, as in
// common/kubename. A test holds the two together.
const (
	readableName  = `'tnt-' || p.name || '--' || n.name`
	projectDigest = `encode(sha256(uuid_send(p.id)), 'hex')`
	hashedName    = `left(regexp_replace(lower(p.name), '[^a-z0-9]', '', 'g') || ` + projectDigest + `, 8) || substr(` +
		projectDigest + `, 9, 4) || '-' || n.name`
	hashedPrefixLength = 12
)

// namespace matches a namespace's name in the database or, since that is what
// alerts and logs show, its whole name on the cluster. Each way goes through
// the index on the name in the database.
func namespace(t term, p *Params) (string, error) {
	ways := []string{equal("n.name", t, p)}
	value := strings.ToLower(t.value)
	if !t.prefix && strings.HasPrefix(value, "tnt-") {
		// Either name may hold "--" itself, so the namespace's may start after any of them.
		var candidates []string
		for i := range value {
			if name, found := strings.CutPrefix(value[i:], "--"); found {
				candidates = append(candidates, name)
			}
		}
		ways = append(ways, "lower(n.name) = ANY ("+p.Add(candidates)+") AND "+equal(readableName, t, p))
	}
	if head, name, _ := strings.Cut(value, "-"); !t.prefix && len(head) == hashedPrefixLength && isHex(head[8:]) {
		ways = append(ways, "lower(n.name) = "+p.Add(name)+" AND CASE WHEN substr("+projectDigest+", 9, 4) = "+p.Add(head[8:])+
			" THEN "+equal(hashedName, t, p)+" END")
	}
	return `c.id IN (SELECT p.cluster_id FROM tenant.namespaces n JOIN tenant.projects p ON p.id = n.project_id
		WHERE n.deleted IS NULL AND p.deleted IS NULL AND (` + strings.Join(ways, " OR ") + "))", nil
}

func isHex(text string) bool { return strings.Trim(text, "0123456789abcdef") == "" }
