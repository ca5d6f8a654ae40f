package search

import (
	"regexp"
	"strings"
)

// A pool asks for gardenlinux:1592.9.0, and its nodes call that Garden Linux 1592.9. So these separators do not count, and neither does a last .0.
// The column gardener_shoots.searched_images leaves out the same.
const imageSeparators = " :-"

var (
	lastZero      = regexp.MustCompile(`\d\.\d+\.0$`)
	needsNoEscape = regexp.MustCompile(`^[\pL\pN][\pL\pN .:_/+-]*$`)
)

// image matches what the Shoot asks for, and what its nodes run. With a minus it matches only if all of them do,
// so that leaving out the fixed image keeps a cluster that still has another.
func image(t term, p *Params) (string, error) {
	matches := imageMatcher(t.value, p)
	one := matches(bareImage(reported) + " || " + endOfImage)
	some := inReport(imagesPath, one) + " OR " + anyOf("c.node_facts", systemsPath, one)
	if t.exclude {
		other := "NOT (" + one + ")"
		return "(" + some + ") AND (" + inReport(imagesPath, other) + " OR " + anyOf("c.node_facts", systemsPath, other) + ") IS NOT TRUE", nil
	}
	if needsNoEscape.MatchString(t.value) { // it cannot match JSON's own punctuation, so each list is searched as one text, which is faster
		systems := bareImage("jsonb_path_query_array(c.node_facts, '" + systemsPath + "')::text")
		return ofShoot("("+matches("g.searched_images")+")") + " OR " + matches(systems), nil
	}
	return some, nil
}

// endOfImage is the double quote that ends a string in JSON.
const endOfImage = "chr(34)"

func bareImage(text string) string {
	for _, separator := range imageSeparators {
		text = "replace(" + text + ", '" + string(separator) + "', '')"
	}
	return "lower(" + text + ")"
}

// imageMatcher returns what writes the condition on a text of bare images, each followed by endOfImage.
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

var knownImages = "SELECT unnest(ARRAY[v, split_part(v, ':', 1)]) FROM (" + knownInReport(imagesPath) + ") AS images (v) UNION " + knownInNodeFacts(systemsPath)
