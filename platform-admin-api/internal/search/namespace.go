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
	onCluster := func(name, also string) {
		ways = append(ways, equal("n.name", term{value: name}, p)+" AND "+also)
	}
	if !t.prefix && strings.HasPrefix(strings.ToLower(t.value), "tnt-") {
		// The project's name may hold "--" too, but hardly many times.
		const maxSplits = 4
		for i := 0; i < len(t.value) && len(ways) <= maxSplits; i++ {
			if name, found := strings.CutPrefix(t.value[i:], "--"); found {
				onCluster(name, equal(readableName, t, p))
			}
		}
	}
	if head, name, _ := strings.Cut(t.value, "-"); !t.prefix && len(head) == hashedPrefixLength && isHex(head[8:]) {
		onCluster(name, "CASE WHEN substr("+projectDigest+", 9, 4) = lower("+p.Add(head[8:])+") THEN "+equal(hashedName, t, p)+" END")
	}
	return `c.id IN (SELECT p.cluster_id FROM tenant.namespaces n JOIN tenant.projects p ON p.id = n.project_id
		WHERE n.deleted IS NULL AND p.deleted IS NULL AND (` + strings.Join(ways, " OR ") + "))", nil
}

func isHex(text string) bool { return strings.Trim(text, "0123456789abcdefABCDEF") == "" }
