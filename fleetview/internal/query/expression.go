package query

import (
	"fmt"

	"github.com/prometheus/prometheus/promql/parser"
)

// Expression is PromQL that gives an instant vector.
type Expression string

var promQL = parser.NewParser(parser.Options{})

// Parse finds the mistakes that every shoot would answer alike.
func Parse(text string) (Expression, error) {
	parsed, err := promQL.ParseExpr(text)
	if err != nil {
		return "", fmt.Errorf("the query is not PromQL: %w", err)
	}
	switch parsed.Type() {
	case parser.ValueTypeVector:
		return Expression(text), nil
	case parser.ValueTypeScalar:
		return Expression("vector(" + parsed.String() + ")"), nil
	}
	return "", fmt.Errorf("the query gives a %s, and must give one number for each series, as up and max_over_time(up[1h]) do", parser.DocumentedType(parsed.Type()))
}

// within adds a Target's Matcher to every selector.
func (e Expression) within(matcher string) (string, error) {
	if matcher == "" {
		return string(e), nil
	}
	own, err := promQL.ParseMetricSelector("{" + matcher + "}")
	if err != nil {
		return "", err
	}
	parsed, err := promQL.ParseExpr(string(e))
	if err != nil {
		return "", err
	}
	parser.Inspect(parsed, func(node parser.Node, _ []parser.Node) error {
		if selector, ok := node.(*parser.VectorSelector); ok {
			selector.LabelMatchers = append(selector.LabelMatchers, own...)
		}
		return nil
	})
	return parsed.String(), nil
}
