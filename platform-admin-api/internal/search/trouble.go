package search

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// These are within fleet.ShootFacts, and the last within fleet.NodeFacts.
const (
	codesPath       = "$.report.*[*].codes[*]"
	conditionsPath  = "$.report.conditions[*].type"
	constraintsPath = "$.report.constraints[*].type"
	workersPath     = "$.workers[*]"
	alertsPath      = "$.alerts[*].*"
)

// conditionType is how Gardener spells one.
var conditionType = regexp.MustCompile(`[A-Z].*[a-z]|/`)

// cause and code take a closed set, unless the value is spelled like a code or a condition of a newer Gardener.
func cause(t term, p *Params) (string, error) {
	if conditionType.MatchString(t.value) {
		return equal("c.cause", t, p), nil
	}
	return equal("c.cause", t, p), known(t, fleet.Causes())
}

func code(t term, p *Params) (string, error) {
	if named := labels[strings.ToLower(t.value)]; named.field == causeField {
		t.value = named.value
	}
	codes := slices.DeleteFunc(fleet.Causes(), func(c fleet.Cause) bool { return !c.IsCode() })
	return inFacts(codesPath, equal(reported, t, p)), known(t, codes)
}

func known(t term, causes []fleet.Cause) error {
	if fleet.Cause(strings.ToUpper(t.value)).IsCode() {
		return nil
	}
	_, err := choose(t, causes)
	return err
}

func owner(t term, p *Params) (string, error) {
	matched, err := choose(t, []fleet.Owner{fleet.Tenant, fleet.Platform})
	var tenants []string
	for _, c := range fleet.Causes() {
		if c.Owner() == fleet.Tenant {
			tenants = append(tenants, string(c))
		}
	}
	return fmt.Sprintf("c.needs_attention AND CASE WHEN c.cause = ANY (%s) THEN '%s' ELSE '%s' END = ANY (%s)", p.Add(tenants), fleet.Tenant, fleet.Platform, p.Add(matched)), err
}

// condition matches a condition or a constraint that is not true.
func condition(t term, p *Params) (string, error) {
	matches := equal(reported, t, p)
	return inFacts(conditionsPath, matches) + " OR " + inFacts(constraintsPath, matches), nil
}

func alert(t term, p *Params) (string, error) {
	return anyOf("c.node_facts", alertsPath, equal(reported, t, p)), nil
}

// The values of the field is.
const (
	muted            = "muted"
	oversized        = "oversized"
	stale            = "stale"
	failing          = "collection_failing"
	needingAttention = "needs_attention"
)

// The conditions of the traits that a list also has as filters.
const (
	IsStale        = "c.stale"
	IsFailing      = "c.failure_kind IS NOT NULL"
	NeedsAttention = "c.needs_attention"
)

var traits = map[string]string{
	muted: "c.muted", stale: IsStale, failing: IsFailing, needingAttention: NeedsAttention,
	oversized: "c.counted AND c.id IN (SELECT l.cluster_id FROM fleetview.load_states l WHERE l.oversized)",
}

func traitsOf(t term) ([]string, error) { return choose(t, slices.Sorted(maps.Keys(traits))) }

func is(t term, _ *Params) (string, error) {
	matched, err := traitsOf(t)
	for i, trait := range matched {
		matched[i] = traits[trait]
	}
	return strings.Join(matched, " OR "), err
}

// reported is the text that a condition for anyOf or inFacts is about.
const reported = "(found #>> '{}')"

func anyOf(column, path, matches string) string {
	// As a function in FROM, it would fill a table for each row.
	return fmt.Sprintf("EXISTS (SELECT FROM (SELECT jsonb_path_query(%s, '%s')) AS list (found) WHERE %s)", column, path, matches)
}

func inFacts(path, matches string) string { return ofShoot(anyOf("g.facts", path, matches)) }

var expiresTerm = regexp.MustCompile(`^(<=|>=|<|>)(\d{1,4})d$`)

const unpredictable = "c.id IN (SELECT u.cluster_id FROM fleetview.forced_upgrades u WHERE u.due IS NULL)"

// expires compares the first of a cluster's versions that Gardener will force.
func expires(t term, p *Params) (string, error) {
	if strings.EqualFold(t.value, Unknown) {
		return unpredictable, nil
	}
	match := expiresTerm.FindStringSubmatch(strings.ToLower(t.value))
	if match == nil {
		return "", fmt.Errorf("expires: takes <, <=, > or >= and a number of days, as in expires:<30d, or the word unknown, not %q", t.value)
	}
	return fmt.Sprintf("c.id IN (SELECT u.cluster_id FROM fleetview.forced_upgrades u GROUP BY 1 HAVING min(u.due) %s now() + %s::text::integer * interval '24 hours')",
		match[1], p.Add(match[2])), nil
}
