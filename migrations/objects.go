package migrations

import (
	"regexp"
	"strings"
)

// Object is something that a migration creates in the schema tenant.
type Object struct {
	// Kind is "table", "view", "function", "index", "policy" or "column".
	Kind string
	Name string
	// Table is set for a column.
	Table string
}

func (o Object) String() string {
	if o.Table != "" {
		return o.Kind + " tenant." + o.Table + "." + o.Name
	}
	return o.Kind + " tenant." + o.Name
}

var (
	createStatement = regexp.MustCompile(`(?m)^CREATE (?:UNIQUE )?(TABLE|VIEW|FUNCTION|INDEX|POLICY) (?:tenant\.)?(\w+)`)
	addColumn       = regexp.MustCompile(`(?m)^ALTER TABLE tenant\.(\w+) ADD COLUMN (\w+)`)
)

// Objects lists what the migration creates, from the statements that start a line.
func (m Migration) Objects() []Object {
	var objects []Object
	for _, match := range createStatement.FindAllStringSubmatch(m.SQL, -1) {
		objects = append(objects, Object{Kind: strings.ToLower(match[1]), Name: match[2]})
	}
	for _, match := range addColumn.FindAllStringSubmatch(m.SQL, -1) {
		objects = append(objects, Object{Kind: "column", Table: match[1], Name: match[2]})
	}
	return objects
}
