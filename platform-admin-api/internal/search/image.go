package search

import (
	"regexp"
	"strings"
)

// A pool asks for gardenlinux:1592.9.0, and its nodes call that Garden Linux 1592.9. So these separators do not count, and neither does a last .0.
const imageSeparators = " :-"

var lastZero = regexp.MustCompile(`\d\.\d+\.0$`)

// workerImage is name:version of the worker that was found.
const workerImage = "((found ->> 'image') || ':' || coalesce(found ->> 'image_version', ''))"

// image matches what the Shoot asks for, and what its nodes run. With a minus it matches only if all of them do,
// so that leaving out the fixed image keeps a cluster that still has another.
func image(t term, p *Params) (string, error) {
	matches := imageMatcher(t.value, p)
	asked := matches(bareImage(workerImage) + " || " + endOfImage)
	running := matches(bareImage(reported) + " || " + endOfImage)
	some := inFacts(workersPath, asked) + " OR " + anyOf("c.node_facts", systemsPath, running)
	if !t.exclude {
		return some, nil
	}
	others := inFacts(workersPath, "NOT ("+asked+")") + " OR " + anyOf("c.node_facts", systemsPath, "NOT ("+running+")")
	return "(" + some + ") AND (" + others + ") IS NOT TRUE", nil
}

// endOfImage is a character that no image has.
const endOfImage = "chr(34)"

func bareImage(text string) string {
	for _, separator := range imageSeparators {
		text = "replace(" + text + ", '" + string(separator) + "', '')"
	}
	return "lower(" + text + ")"
}

// imageMatcher returns what writes the condition on a bare image that is followed by endOfImage.
func imageMatcher(value string, p *Params) func(text string) string {
	wanted := []string{bareImage(p.Add(value))}
	if lastZero.MatchString(value) {
		wanted = append(wanted, bareImage(p.Add(strings.TrimSuffix(value, ".0")))+" || "+endOfImage)
	}
	return func(text string) string {
		found := make([]string, len(wanted))
		for i, part := range wanted {
			found[i] = "strpos(" + text + ", " + part + ") > 0"
		}
		return strings.Join(found, " OR ")
	}
}

var knownImages = "SELECT DISTINCT unnest(ARRAY[found ->> 'image', " + workerImage + "]) FROM fleetview.gardener_shoots, jsonb_path_query(facts, '" + workersPath + "') AS found " +
	"WHERE deleted IS NULL UNION " + knownInNodeFacts(systemsPath)
