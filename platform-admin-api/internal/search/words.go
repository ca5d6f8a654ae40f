package search

import (
	"cmp"
	"strings"
)

// word matches all that a list shows of a cluster's identity, so that whatever is pasted from one finds its row.
// Names match in part, and an alias by its words. A region, a seed, a Shoot, an id or a label must be whole.
func word(t term, p *Params) (string, error) {
	part := contains
	if t.prefix {
		part = equal
	}
	inName := func(t term) string {
		alias := contains("' ' || o.alias || ' '", term{value: " " + t.value + " "}, p) + " OR " + equal("o.alias", t, p)
		return part("c.name", t, p) + " OR " + ofOrganization(part("o.name", t, p)+" OR "+alias)
	}
	matches := inName(t)
	if meant, found := t.label(); found {
		// The words of a label still match one by one.
		var all []string
		for one := range strings.FieldsSeq(t.value) {
			all = append(all, "("+inName(term{value: one})+")")
		}
		labelled, err := compile(meant, p)
		if strings.HasPrefix(strings.ToUpper(t.value), "ERR_") { // a Shoot can have more codes than the one that is its cause
			labelled += " OR " + inFacts(codesPath, equal(reported, term{value: meant.value}, p))
		}
		return matches + " OR " + strings.Join(all, " AND ") + " OR (" + labelled + ")", err
	}

	shoot := "g.name"
	switch {
	case strings.Contains(t.value, "/"):
		matches = matches + " OR " + equal("c.organization_name || '/' || c.name", t, p)
		shoot = "g.namespace || '/' || g.name"
	case strings.HasPrefix(t.value, "shoot--"):
		shoot = "'shoot--' || regexp_replace(g.namespace, '^garden-', '') || '--' || g.name"
	case strings.HasPrefix(t.value, "garden-"):
		matches += " OR " + ofAnyShoot(equalLabel("g.namespace", t, p))
	}
	return matches + " OR " + ofAnyShoot(equalLabel(shoot, t, p)) + " OR " + equal("c.region", t, p) + " OR " + equalLabel("c.seed", t, p) +
		orID("c.id", t, p) + orID("c.organization_id", t, p), nil
}

// Organizations returns the condition of the organizations' own search, which has no fields, on one that is aliased o.
// The text must pass CheckText. Out of habit it may come in quotes, or with a * at its end.
func Organizations(text string, p *Params) string {
	typed := term{value: strings.TrimSpace(text)}
	if typed.value == "" {
		return "true"
	}
	trimmed := term{value: cmp.Or(strings.Trim(typed.value, `"*`+curlyQuotes), typed.value)}
	return contains("o.name", trimmed, p) + " OR " + contains("o.alias", trimmed, p) + orID("o.id", typed, p)
}

// ofOrganization and ofShoot test each of those once, and not once for each cluster and word.
func ofOrganization(matches string) string {
	return "c.organization_id IN (SELECT o.id FROM fleetview.organizations o WHERE " + matches + ")"
}

func ofShoot(matches string) string {
	// Without IS TRUE, the planner expects few Shoots to match, and looks up each of their clusters alone.
	return "(c.shoot_uid IN (SELECT g.uid FROM fleetview.gardener_shoots g WHERE g.deleted IS NULL AND " + matches + ")) IS TRUE"
}

// ofAnyShoot also finds a cluster that several Shoots claim, and that so has none of its own.
func ofAnyShoot(matches string) string {
	return ofShoot(matches) + " OR c.shoot_uid IS NULL AND c.id IN (SELECT g.cluster_id FROM fleetview.gardener_shoots g WHERE g.deleted IS NULL AND g.contested AND " + matches + ")"
}
