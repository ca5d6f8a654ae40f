package search

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var (
	versionTerm = regexp.MustCompile(`^(<=|>=|<|>|)v?(\d{1,9}(?:\.\d{1,9}){0,2})\.?$`)
	// A bareVersion needs no field.
	bareVersion = regexp.MustCompile(`^[vV]?\d+\.\d+(\.\d+)?$`)
	// anyPatch is how release notes name a minor version. The * of 1.33.* has been cut off.
	anyPatch = regexp.MustCompile(`^[vV]?(\d+\.\d+)\.[xX]?$`)
)

// VersionTerm writes a term that matches the clusters whose Shoot runs exactly
// this version, or whose version is unknown if it is empty.
func VersionTerm(full string) string {
	if full == "" {
		return Term(versionField, Unknown)
	}
	return versionField + ":=" + Term("", full)
}

const unknownVersion = "coalesce(c.shoot_version, '') = ''"

const unknownNodes = "c.counted AND (c.node_facts IS NULL OR '' = ANY (c.kubelet_versions))"

// version matches the Shoot's version or that of any node. With a minus it matches only if all do,
// so that -version:1.33 keeps a cluster that still has an older node. With = it is about the Shoot alone.
func version(t term, p *Params) (string, error) {
	if strings.EqualFold(t.value, Unknown) {
		return unknownVersion, nil
	}
	if exact, found := strings.CutPrefix(t.value, "="); found && exact != "" && !t.prefix {
		return "ltrim(c.shoot_version, 'v') = ltrim(" + p.Add(exact) + ", 'v')", nil
	}
	matches, err := compareVersions(t, p)
	shoot := "c.shoot_version = ANY (" + matching(shootVersions, matches) + ")"
	if t.exclude {
		return shoot + " AND coalesce(c.kubelet_versions, '{}') <@ " + matching(allKubelets, matches), err
	}
	return shoot + " OR c.kubelet_versions && " + matching(allKubelets, matches), err
}

// kubelet is version for the nodes alone.
func kubelet(t term, p *Params) (string, error) {
	if strings.EqualFold(t.value, Unknown) {
		return unknownNodes, nil
	}
	var matches string
	var err error
	if exact, found := strings.CutPrefix(t.value, "="); found && exact != "" && !t.prefix {
		matches = "running = ltrim(" + p.Add(exact) + ", 'v')"
	} else {
		matches, err = compareVersions(t, p)
	}
	if t.exclude {
		return "c.kubelet_versions <@ " + matching(allKubelets, matches), err
	}
	return "c.kubelet_versions && " + matching(allKubelets, matches), err
}

const shootVersions = "SELECT DISTINCT shoot_version FROM fleetview.clusters WHERE live"

const allKubelets = "SELECT DISTINCT unnest(versions) FROM (SELECT DISTINCT kubelet_versions FROM fleetview.cluster_snapshots) AS sets (versions)"

// matching returns an array. A fleet has few versions, so each is taken apart once, and not once per cluster.
func matching(versions, matches string) string {
	return "ARRAY(SELECT running FROM (" + versions + " OFFSET 0) AS v (running) WHERE " + matches + ")"
}

// compareVersions compares as many numbers as the term has: 1.3 is not 1.33, and <=1.33 takes in every patch of 1.33.
func compareVersions(t term, p *Params) (string, error) {
	if start := strings.TrimLeft(t.value, "=v"); t.prefix && strings.Trim(start, "0123456789.") == "" {
		return "starts_with(ltrim(running, 'v'), " + p.Add(start) + ")", nil
	}
	match := versionTerm.FindStringSubmatch(strings.ToLower(t.value))
	if match == nil {
		return "", fmt.Errorf("%s: takes a version such as 1.33 or 1.33.5, perhaps after <, <=, >, >= or =, or the word unknown, not %q", t.field, t.value)
	}
	var numbers []int
	for digits := range strings.SplitSeq(match[2], ".") {
		number, _ := strconv.Atoi(digits) // the pattern admits nine digits at most
		numbers = append(numbers, number)
	}
	operator := match[1]
	if operator == "" {
		operator = "="
	}
	return fmt.Sprintf("(%s)[1:%d] %s %s::int[]", versionNumbers, len(numbers), operator, p.Add(numbers)), nil
}

const versionNumbers = `string_to_array(substring(running FROM '^v?(\d{1,9}(?:\.\d{1,9})*)'), '.')::int[]`

// VersionRank is the place of a cluster's version among all, oldest first.
const VersionRank = "array_position(ARRAY(SELECT running FROM (" + shootVersions + ") AS v (running) WHERE running <> '' ORDER BY " + versionNumbers + "), c.shoot_version)"
