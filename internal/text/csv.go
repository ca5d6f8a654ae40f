package text

import "regexp"

const month = `(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)`

var (
	// What a spreadsheet would read as a formula, a number, a date or a truth value.
	// A leading apostrophe is here too, so that a reader can always strip one.
	notText = regexp.MustCompile(`(?i)^(?:[\t\r\n']|[\s\pZ]*[=+\-@＝＋－＠]|[\s.,$€(]*\d[\s\d.,:/+-]*(?:e[+-]?\d+)?[\s%$€)]*$|(?:true|false)$|` +
		`\d+[ /-]?` + month + `(?:[ /-]\d+)?$|` + month + `[ /-]?\d+(?:[ ,/-]+\d+)?$)`)
	// A program that splits a line at another separator starts a cell there, and takes no notice of our quotes.
	formulaAfterSeparator = regexp.MustCompile(`([;|\t\r\n])([ \pZ"]*[=+\-@＝＋－＠]|')|( )(=\S)`)
)

// Cell puts an apostrophe before free text that a spreadsheet would not keep as it is, and before any formula within it.
func Cell(free string) string {
	guarded := formulaAfterSeparator.ReplaceAllString(free, "$1$3'$2$4")
	if notText.MatchString(free) {
		return "'" + guarded
	}
	return guarded
}
