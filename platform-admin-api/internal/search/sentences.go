package search

import (
	"fmt"
	"slices"
	"strings"
)

// People also type sentences, such as "version:1.33 in eu-west". Their small words are part of many names.
var (
	fillers     = strings.Fields("in on at of for from by with where has is are the than like contains")
	negations   = strings.Fields("no without except excluding")
	ranges      = strings.Fields("to through until between ..")
	comparators = map[string]string{
		"lt": "<", "below": "<", "under": "<", "before": "<", "older": "<", "less": "<", "le": "<=", "lte": "<=",
		"gt": ">", "above": ">", "over": ">", "after": ">", "newer": ">", "greater": ">", "ge": ">=", "gte": ">=", "since": ">=",
		"eq": "=", "equals": "=", "ne": "!=",
	}
)

// plainWord returns the term at that place in lower case, or "" unless it is a word without a field, a minus, a * or quotes.
func plainWord(terms []term, i int) string {
	if i < 0 || i >= len(terms) || terms[i].text != terms[i].unquoted {
		return ""
	}
	return strings.ToLower(terms[i].text)
}

func joinsWords(word string) bool {
	return comparators[word] != "" || slices.Contains(slices.Concat(fillers, negations, ranges), word)
}

// spelledOutMistake finds an operator that is written as a word. One that stands alone joins nothing, and is part of a name.
func spelledOutMistake(terms []term, i int) error {
	var name string
	if _, isField := fieldNamed(plainWord(terms, i)); isField && joinsWords(plainWord(terms, i+1)) {
		name = terms[i].text
		i++
		if plainWord(terms, i) == "is" && comparators[plainWord(terms, i+1)] != "" {
			i++
		}
	}
	word := plainWord(terms, i)
	next := i + 1
	if len(terms) == 1 || !joinsWords(word) {
		return nil
	}
	operator := comparators[word]
	if name != "" && word == "is" && plainWord(terms, next) == "not" {
		operator = "!="
		next++
	} else if plainWord(terms, next) == "than" {
		next++
	}
	var operand term
	if next < len(terms) {
		operand = terms[next]
	}

	switch {
	case slices.Contains(ranges, word):
		return fmt.Errorf("write a range as version:>=1.33 version:<=1.34, and not with %s", terms[i].text)
	case slices.Contains(negations, word):
		return wrongNegation(terms[i], operand)
	case operator != "":
		if name == "" && i > 0 {
			name = subjectOf(terms[i-1])
		}
		return respell(term{text: terms[i].text, prefix: operand.prefix}, name, operator, operand.value)
	case operand.field != "" || operand.text == "":
	case name != "":
		return advise(name+":"+operand.text, "with a colon")
	case word == isField:
		return nil // comparisonMistake gives its colon
	}
	return needlessWord(terms[i])
}
