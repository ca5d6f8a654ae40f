package search

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxLength = 1000
	maxTerms  = 20
)

// Parse reads a search. Its error says what is wrong with the text.
//
//	search = all { "OR" all }
//	all    = part { [ "AND" ] part }
//	part   = [ "-" ] ( "(" search ")" | [ field ":" ] value )
func Parse(text string) (Query, error) {
	if err := CheckText(text); err != nil {
		return Query{}, err
	}
	p := parser{rest: strings.TrimSpace(text)}
	if p.rest == "" {
		return Query{}, nil
	}
	root, err := p.search()
	if err != nil {
		return Query{}, err
	}
	terms := root.terms()
	if len(terms) > maxTerms {
		return Query{}, fmt.Errorf("it has more than %d words", maxTerms)
	}
	if err := findSlip(terms); err != nil {
		return Query{}, err
	}
	if p.rest != "" {
		return Query{}, errors.New("a bracket is closed that was not opened")
	}
	for _, t := range terms {
		if _, err := compile(*t, &Params{}); err != nil {
			return Query{}, err
		}
	}
	return queryOf(root), nil
}

// CheckText refuses what is too long, or what PostgreSQL cannot take as text.
func CheckText(text string) error {
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return errors.New("it holds a NUL character or is not UTF-8")
	}
	if utf8.RuneCountInString(text) > maxLength {
		return fmt.Errorf("it is longer than %d characters", maxLength)
	}
	return nil
}

// parser has the text that is left, which never starts with a space.
type parser struct{ rest string }

func (p *parser) search() (node, error) {
	var parts []node
	for more := true; more; more = p.take("OR") {
		part, err := p.all()
		if err != nil {
			return node{}, err
		}
		part.terms()[0].afterOR = len(parts) > 0
		parts = append(parts, part)
	}
	return group(true, parts), nil
}

func (p *parser) all() (node, error) {
	var parts []node
	for more := true; more; more = p.take("AND") || p.atPart() {
		part, err := p.part()
		if err != nil {
			return node{}, err
		}
		parts = append(parts, part)
	}
	return group(false, parts), nil
}

func (p *parser) part() (node, error) {
	first, size := utf8.DecodeRuneInString(p.rest)
	if !strings.ContainsRune(minusSigns, first) || startsWithGap(p.rest[size:]) {
		return p.operand()
	}
	p.rest = p.rest[size:]
	operand, err := p.operand()
	return operand.negated(), err
}

func (p *parser) operand() (node, error) {
	if !p.atPart() {
		return node{}, errors.New("OR and AND need a word on each side, and brackets need one inside" + orQuote)
	}
	if !p.take("(") {
		t, rest, err := cutTerm(p.rest)
		p.rest = strings.TrimSpace(rest)
		return node{term: &t}, err
	}
	inner, err := p.search()
	if err == nil && !p.take(")") {
		err = errors.New("a bracket is not closed")
	}
	return inner, err
}

func (p *parser) atPart() bool { return p.rest != "" && !p.at(")") && !p.at("OR") && !p.at("AND") }

// at reports whether a bracket or an operator comes next.
func (p *parser) at(token string) bool {
	if len(p.rest) < len(token) || !strings.EqualFold(p.rest[:len(token)], token) {
		return false
	}
	after := p.rest[len(token):]
	return !unicode.IsLetter(rune(token[0])) || startsWithGap(after) || after[0] == '('
}

func (p *parser) take(token string) bool {
	found := p.at(token)
	if found {
		p.rest = strings.TrimSpace(p.rest[len(token):])
	}
	return found
}
