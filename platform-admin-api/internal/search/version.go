package search

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var versionTerm = regexp.MustCompile(`^(<=|>=|<|>|)v?(\d{1,9}(?:\.\d{1,9}){0,2})\.?$`)

// VersionTerm writes a term that matches the clusters whose Shoot runs exactly
// this version, or whose version is unknown if it is empty.
func VersionTerm(full string) string {
	if full == "" {
		return Term("version", Unknown)
	}
	return Term("version", "="+full)
}

// version compares as many numbers as the term has: 1.3 is not 1.33, and
// <=1.33 takes in every patch of 1.33.
func version(t term, p *Params) (string, error) {
	if strings.EqualFold(t.value, Unknown) {
		return "coalesce(c.shoot_version, '') = ''", nil
	}
	if exact, found := strings.CutPrefix(t.value, "="); found && exact != "" {
		return "ltrim(c.shoot_version, 'v') = ltrim(" + p.Add(exact) + ", 'v')", nil
	}
	match := versionTerm.FindStringSubmatch(strings.ToLower(t.value))
	if match == nil {
		return "", fmt.Errorf("version: takes a version such as 1.33 or 1.33.5, perhaps after <, <=, >, >= or =, or the word unknown, not %q", t.value)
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
	// A fleet has few versions, so each is taken apart once, and not once per cluster.
	return fmt.Sprintf(`c.shoot_version = ANY (ARRAY(
		SELECT running FROM (SELECT DISTINCT shoot_version FROM fleetview.clusters WHERE live OFFSET 0) AS v (running)
		WHERE (string_to_array(substring(running FROM '^v?(\d{1,9}(?:\.\d{1,9})*)'), '.')::int[])[1:%d] %s %s::int[]))`,
		len(numbers), operator, p.Add(numbers)), nil
}
