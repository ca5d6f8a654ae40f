package pages

import (
	"regexp"
	"strings"

	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// The pages are written in Fundament's words. A plain Gardener's users get their own.
var gardenersWords = strings.NewReplacer(
	"an organization", "a Project", "An organization", "A Project", "organization", "Project", "Organization", "Project", "cluster", "Shoot", "Cluster", "Shoot",
)

// wordOrCode matches one of those words, or else what may contain one that is not for reading: an action, code, or a technical attribute.
var wordOrCode = regexp.MustCompile(`(?s)\b(?:[Aa]n organization|[Oo]rganization|[Cc]luster)s?\b(?:-autoscaler)?` +
	`|\{\{.*?\}\}|<code.*?</code>|\b(?:href|action|id|name|value|class)="(?:\{\{.*?\}\}|[^"])*"`)

// inWordsOf takes only our own text, or the source of a template. So no user's name is ever changed.
func inWordsOf(source fleet.Source, text string) string {
	if source != fleet.Gardener {
		return text
	}
	return wordOrCode.ReplaceAllStringFunc(text, func(found string) string {
		if strings.ContainsAny(found, "{<=-") {
			return found
		}
		return gardenersWords.Replace(found)
	})
}

// quotation matches a part of a search that a sentence of ours quotes.
var quotation = regexp.MustCompile(`(?s)(?:^| )'.*?'(?:[ .,]|$)`)

// inWordsAroundQuotes is inWordsOf for such a sentence.
func inWordsAroundQuotes(source fleet.Source, text string) (worded string) {
	quoted := append(quotation.FindAllString(text, -1), "")
	for i, ours := range quotation.Split(text, -1) {
		worded += inWordsOf(source, ours) + quoted[i]
	}
	return worded
}
