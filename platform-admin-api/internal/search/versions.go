package search

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A dash can join numbers too, as in the kernel 5.15.0-1057-aws.
const numbers = `v?\d{1,9}(?:[.-]\d{1,9}){0,5}`

// versionPattern is one version, a comparison with one, or a range. Release notes write 1.33.x for 1.33.
const versionPattern = `(?:` + numbers + `\.\.` + numbers + `|(?:[<>]=?|=)?` + numbers + `(?:\.x?)?)`

var (
	wholeVersion = regexp.MustCompile(`(?i)^` + versionPattern + `$`)
	digits       = regexp.MustCompile(`\d+`)
	// A bareVersion is Kubernetes's, and needs no field.
	bareVersion = regexp.MustCompile(`(?i)^v?1\.\d+(\.[\dx*]\d*)?(\.\.v?1\.\d+(\.\d+)?)?$`)
	// kubernetesVersion refuses an image's version, or one that has lost a dot: every cluster would be below it.
	kubernetesVersion = regexp.MustCompile(`(?i)^[<>=]*v?(2|1(\.\d+){0,2}(\.x?|\.\.v?1(\.\d+){0,2})?)$`)
)

// versionIn is the first version in the column value, such as in Garden Linux 1877.2 or containerd://1.7.23. SUSE writes 15.5 as 15 SP5.
const versionIn = `substring(replace(value, ' SP', '.') FROM '(?:^|[ :/])v?(\d{1,9}(?:[.-]\d{1,9})*)')`

// numbersIn has zeros at its end, so that 1877.2 equals 1877.2.0.
const numbersIn = `(string_to_array(translate(` + versionIn + `, '-', '.') || '.0.0.0.0.0', '.')::int[])`

// versionCondition returns the condition on the column value for a text that matches wholeVersion.
// It compares as many numbers as the text has: 1.3 is not 1.33, and <=1.33 takes in every patch of 1.33.
func versionCondition(text string, p *Params) (string, error) {
	compare := func(operator string, wanted []int) string {
		return fmt.Sprintf("%s[1:%d] %s %s::int[]", numbersIn, len(wanted), operator, p.Add(wanted))
	}
	from, to, isRange := strings.Cut(text, "..")
	if !isRange {
		operator := text[:len(text)-len(strings.TrimLeft(text, "<>="))]
		compared := compare(cmp.Or(operator, "="), numbersOf(text))
		switch operator {
		case "<":
			compared = "(" + compared + " OR " + preReleaseOf(numbersOf(text), p) + ")"
		case ">=":
			compared += " AND NOT " + preReleaseOf(numbersOf(text), p)
		}
		return compared, nil
	}
	first := numbersOf(from)
	last := numbersOf(to)
	// 6.6.0..6.50 may mean 6.6.50, and would take in far more.
	if len(last) < len(first) {
		return "", fmt.Errorf("write the end of the range %s in full, with as many numbers as its start", text)
	}
	if slices.Compare(first, last) > 0 {
		return "", fmt.Errorf("the range %s ends before it begins", text)
	}
	return compare(">=", first) + " AND " + compare("<=", last), nil
}

// preReleaseOf is the condition for a value such as 2.0.0-rc.3, which comes before 2.0.0.
func preReleaseOf(version []int, p *Params) string {
	padded := slices.Concat(version, make([]int, 5))[:6]
	return fmt.Sprintf(`(%s[1:6] = %s::int[] AND value ~ '\d-(alpha|beta|rc)')`, numbersIn, p.Add(padded))
}

func numbersOf(version string) []int {
	var all []int
	for _, part := range digits.FindAllString(version, -1) {
		number, _ := strconv.Atoi(part) // the pattern admits nine digits at most
		all = append(all, number)
	}
	return all
}

// VersionRank is the place of a cluster's version among all, oldest first.
const VersionRank = "array_position(ARRAY(SELECT value FROM (SELECT DISTINCT shoot_version FROM fleetview.clusters WHERE live) AS v (value) " +
	"WHERE value <> '' ORDER BY " + numbersIn + "), c.shoot_version)"
