package search

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Other search languages have operators that ours lacks. Taken as part of a name, one would give a list that is too short and looks right.

const orQuote = "; to search for the text itself, put it in double quotes"

// findMistake looks at one term, with its neighbours.
func findMistake(terms []term, i int) error {
	var before, after term
	if i > 0 {
		before = terms[i-1]
	}
	if i+1 < len(terms) {
		after = terms[i+1]
	}
	t := terms[i]
	if t.field == "" {
		if err := spelledOutMistake(terms, i); err != nil {
			return fmt.Errorf("%w"+orQuote, err)
		}
		// The status error is also a field's name, which is meant if a kind of failure follows.
		next, _ := after.label()
		if _, isLabel := t.label(); isLabel && (!t.is(errorField) || next.field != errorField) {
			return nil
		}
		if minor := anyPatch.FindStringSubmatch(t.unquoted); minor != nil {
			return fmt.Errorf("write version:%s, and not %s"+orQuote, minor[1], t.text)
		}
		if err := cmp.Or(operatorMistake(t, after), comparisonMistake(before, t, after)); err != nil {
			return fmt.Errorf("%w"+orQuote, err)
		}
	} else if err := fieldMistake(t); err != nil {
		return err
	}
	if err := characterMistake(t); err != nil {
		return fmt.Errorf("%w"+orQuote, err)
	}
	return nil
}

func operatorMistake(t, after term) error {
	if t.value != t.unquoted {
		return nil
	}
	switch word := strings.ToUpper(t.value); {
	case word == "AND" || word == "&" || word == "&&" || word == "+":
		return needlessWord(t)
	case word == "OR" || word == "|" || word == "||":
		return fmt.Errorf("there is no %s: search once for each, or use a range or a * as in region:eu-*", t.text)
	case word == "NOT" || word == "!" || (word != "" && strings.Trim(word, minusSigns) == ""):
		return wrongNegation(t, after)
	}
	return nil
}

func needlessWord(t term) error {
	return fmt.Errorf("leave out %s, because every word must match anyway", t.text)
}

func wrongNegation(t, operand term) error {
	return fmt.Errorf("to leave something out, write -%s with no space, and not %s", cmp.Or(operand.text, "word"), t.text)
}

var (
	comparison = regexp.MustCompile(`^(.*?)([!~]?[<>=≤≥≠]+~?|[:;：])(.*)$`)
	// spellings has what each operator of another language is here. A ! stands for the minus.
	spellings = map[string]string{
		"<": "<", "<=": "<=", "=<": "<=", "≤": "<=", ">": ">", ">=": ">=", "=>": ">=", "≥": ">=", "!=": "!", "!==": "!", "<>": "!", "≠": "!",
	}
)

// comparisonMistake finds version<1.33 and version < 1.33, and also version 1.33 and version;1.33.
func comparisonMistake(before, t, after term) error {
	if _, isField := fieldNamed(strings.ToLower(t.unquoted)); isField && after.field == "" && after.text != "" && !comparison.MatchString(after.unquoted) {
		return advise(t.text+":"+after.text, "with a colon")
	}
	parts := comparison.FindStringSubmatch(t.unquoted)
	if parts == nil {
		return nil
	}
	name := parts[1]
	operator := parts[2]
	value := cmp.Or(strings.TrimPrefix(t.value, parts[1]+parts[2]), after.value)
	if name == "" && before.field == "" {
		name = subjectOf(before)
	}
	t.prefix = t.prefix || (value == after.value && after.prefix)
	if _, isField := fieldNamed(strings.ToLower(name)); operator == ";" && !isField {
		return nil
	}
	return respell(t, name, operator, value)
}

// subjectOf returns the field or the column that a comparison after this term is about, or "".
func subjectOf(before term) string {
	word := strings.ToLower(before.text)
	if _, isField := fieldNamed(word); isField || slices.Contains(quantities, word) {
		return word
	}
	if compares(before.field) || before.field == imageField {
		return before.field
	}
	return ""
}

// respell returns the error that gives our spelling of a comparison.
func respell(t term, name, operator, value string) error {
	field := nearestField(name)
	switch {
	case name == "" && expiresTerm.MatchString("<"+value):
		field = expiresField
	case name == "":
		field = versionField
	case field == "":
		return unknownField(name, value)
	}
	operator = spellings[operator]
	exclude := t.exclude
	if operator == "!" {
		operator = ""
		exclude = !exclude
	}
	if operator != "" && !compares(field) {
		return fmt.Errorf("%s: cannot compare, as only version:, kubelet: and expires: do", field)
	}
	spelling := field + ":" + operator + Term("", cmp.Or(value, "1.33"))
	if t.prefix {
		spelling += "*"
	}
	if exclude {
		spelling = "-" + spelling
	}
	return advise(spelling, "and not "+t.text)
}

// advise returns the error that gives a term's spelling. If that is wrong too, it says what the field takes.
func advise(spelling, remark string) error {
	t, _, err := cutTerm(spelling)
	t.text = spelling
	if err == nil {
		err = fieldMistake(t)
		if err == nil {
			_, err = compile(t, &Params{})
		}
	}
	return cmp.Or(err, fmt.Errorf("write %s, %s", spelling, remark))
}

func compares(name string) bool {
	f, _ := fieldNamed(name)
	return f.compares
}

var (
	leadingOperator = regexp.MustCompile(`^[<>=!~≤≥≠:]+`)
	gluedTerm       = regexp.MustCompile(`([&;+]+)-?(\pL+):`)
)

func fieldMistake(t term) error {
	if _, known := fieldNamed(t.field); !known {
		if rest, negated := strings.CutPrefix(t.field, "!"); negated {
			return advise("-"+Term(rest, t.value), "and not "+t.text)
		}
		return unknownField(t.field, t.value)
	}
	if glued := gluedTerm.FindStringSubmatch(t.unquoted); glued != nil && nearestField(glued[2]) == strings.ToLower(glued[2]) {
		return fmt.Errorf("write a space in place of the %s in %s"+orQuote, glued[1], t.text)
	}
	operator := leadingOperator.FindString(t.unquoted)
	// A failure's message can hold anything.
	if at := strings.IndexAny(t.unquoted, "<>=≤≥≠"); at > 0 && operator == "" && !compares(t.field) && t.field != errorField {
		return fmt.Errorf("%s: cannot compare, as only version:, kubelet: and expires: do; search for %s, and exclude the values that are fine with -%[1]s:"+orQuote,
			t.field, Term(t.field, strings.TrimRight(t.unquoted[:at], ":!")))
	}
	if operator == "" || (compares(t.field) && (operator == "=" || spellings[operator] == operator)) {
		return nil
	}
	value := strings.TrimPrefix(t.value, operator)
	if operator == "!" {
		operator = "!="
	}
	return respell(t, t.field, operator, value)
}

var imageVersion = regexp.MustCompile(`^\d+(\.\d+)+$`)

func unknownField(name, value string) error {
	var known []string
	for _, f := range fields {
		known = append(known, f.name+":")
	}
	var hint string
	nearest := nearestField(name)
	lower := strings.ToLower(name)
	switch {
	case slices.Contains(identities, lower):
		hint = " write " + Term("", value) + " alone, because a word without a field matches names and ids;"
	case slices.Contains(quantities, lower):
		hint = " no search looks at a number, so sort the list by that column;"
	case nearest != "":
		hint = " did you mean " + nearest + ":?"
	case imageVersion.MatchString(value) && needsNoQuotes.MatchString(name):
		hint = " did you mean " + imageField + ":" + name + ":" + value + "?"
	}
	return fmt.Errorf("%q is not a field;%s the fields are %s (put text with a colon in quotes)", name, hint, strings.Join(known, ", "))
}

// characterMistake finds lists, groups, wildcards and quotes that we do not have.
func characterMistake(t term) error {
	switch word := t.unquoted; {
	case strings.ContainsAny(word, ",|"):
		return fmt.Errorf("%s is a list, and there are none: search once for each, or use a range or a * as in region:eu-*", t.text)
	case strings.Contains(word, "&&"):
		return errors.New("write a space in place of &&, because every word must match anyway")
	case strings.ContainsAny(word, "()[]{}"):
		return fmt.Errorf("leave out the brackets of %s: there are no groups, and every word must match", t.text)
	case strings.Contains(word, "*") && t.field == "":
		return fmt.Errorf("write %s, because a word matches any part of a name, and a * may only end it", strings.TrimSpace(strings.ReplaceAll(t.text, "*", " ")))
	case strings.Contains(word, "*"):
		return fmt.Errorf("a * may only end a value, as in region:eu-*, which it does not in %s", t.text)
	case strings.IndexAny(word, "'‘’`") == 0:
		return fmt.Errorf("%s has single quotes, which are not quotes here", t.text)
	case t.field == "" && strings.IndexAny(word, "!~") == 0:
		return fmt.Errorf("write -%s, and not %s", word[1:], t.text)
	case t.field == "" && strings.IndexAny(word, "+^") == 0:
		return fmt.Errorf("write %s, and not %s", word[1:], t.text)
	}
	return nil
}
