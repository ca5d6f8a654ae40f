package search

import (
	"fmt"
	"strings"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetstore"
)

// CheckTerm writes the term for the clusters with an outcome in a check.
func CheckTerm(name fleet.CheckName, outcome fleet.Outcome) string {
	if outcome == fleet.Failing {
		return checkField + ":" + string(name)
	}
	return checkField + ":" + string(name) + "=" + string(outcome)
}

// checksOf reads NAME or NAME=OUTCOME.
func checksOf(t term) (names, outcomes []string, err error) {
	name, outcome, hasOutcome := strings.Cut(t.value, "=")
	names, err = choose(term{field: t.field, value: name, prefix: t.prefix && !hasOutcome}, fleet.CheckNames())
	if err != nil || !hasOutcome {
		return names, []string{string(fleet.Failing)}, err
	}
	outcomes, err = choose(term{value: outcome}, fleet.Outcomes())
	if err != nil {
		err = fmt.Errorf("check: after the =, %w", OneOf(fleet.Outcomes()))
	}
	return names, outcomes, err
}

// hasOutcome takes only our own words.
func hasOutcome(names []string, outcome string) string {
	return fmt.Sprintf(`EXISTS (SELECT FROM unnest('{%s}'::text[]) AS n (name)
		WHERE n.name <> ALL (coalesce((SELECT checks_disabled FROM fleetview.keeper), '{}'))
		  AND coalesce((SELECT %s ->> n.name FROM fleetview.cluster_checks k WHERE k.cluster_id = c.id), '%s') = '%s') AND c.live`,
		strings.Join(names, ","), fleetstore.CheckOutcomes, fleet.Unknown, outcome)
}

func check(t term, _ *Params) (string, error) {
	names, outcomes, err := checksOf(t)
	if err != nil {
		return "", err
	}
	return hasOutcome(names, outcomes[0]), nil
}

func checkGaps(t term) []gap {
	names, outcomes, _ := checksOf(t) // Parse has reported any error
	if outcomes[0] == string(fleet.Unknown) {
		return nil
	}
	unknown := gap{name: "checks", clusters: hasOutcome(names, string(fleet.Unknown))}
	if len(names) == 1 {
		unknown.name = names[0] + " results"
		unknown.term = CheckTerm(fleet.CheckName(names[0]), fleet.Unknown)
	}
	return []gap{unknown}
}

// NamedChecks returns those of each term.
func (q Query) NamedChecks() (named [][]string) {
	for _, t := range q.root().terms() {
		if names, _, _ := checksOf(*t); t.field == checkField {
			named = append(named, names)
		}
	}
	return named
}
