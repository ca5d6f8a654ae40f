package columns

import (
	"fmt"
	"strings"
)

// Templates returns the definitions that the pages use to show the columns.
func Templates() string {
	return attentionTable.define() + sizeTable.define() + versionTable.define() + capacityTable.define() + organizationTable.define() + upgradeTable.define() +
		eventTable.define() + findingTable.define() + seedTable.define() + usageTable.define() + checkTable.define() + groupTable.define() +
		availabilityTable.define() + outageTable.define() +
		defineFacts("shoot-facts", shootFacts)
}

// table is some columns on a page. The first of them heads each row.
type table[Row any] struct {
	name    string
	columns List[Row]

	// The rest are parts of a template. shownIf has a condition for each column that is not always shown.
	shownIf  map[string]string
	rowClass string
	// A row for which known is false has the cells of unknown after its first.
	known, unknown string
	// labelled repeats a number's heading in its cell, for a table that a phone stacks.
	labelled bool
}

// define returns the templates NAME-headings, NAME-rows and NAME-totals. Their data has the fields Here, Rows and Total.
// The last leaves the first cell to the page.
func (t table[Row]) define() string {
	var headings, rest, totals strings.Builder
	for _, c := range t.columns {
		headings.WriteString(t.ifShown(c, c.headingElement()))
	}
	for _, c := range t.columns[1:] {
		rest.WriteString(t.ifShown(c, t.cellElement(c)))
		totals.WriteString(t.ifShown(c, "<td"+class(c.alignment())+">"+c.Total+"</td>"))
	}
	first := t.columns[0]
	cells := t.ifShown(first, `<th scope="row"`+class(first.Class)+">"+first.Cell+"</th>")
	if t.known == "" {
		cells += rest.String()
	} else {
		cells += "{{if " + t.known + "}}" + rest.String() + "{{else}}" + t.unknown + "{{end}}"
	}
	return define(t.name+"-headings", "<tr>"+headings.String()+"</tr>") +
		define(t.name+"-rows", "{{range $row := .Rows}}<tr"+class(t.rowClass)+">"+cells+"</tr>\n{{end}}") +
		define(t.name+"-totals", "{{with .Total}}"+totals.String()+"{{end}}")
}

// sortedBy is the condition for a column that is shown only while it orders the list.
func sortedBy(order Order) string { return fmt.Sprintf(`eq ($.Here.Get "order_by") %q`, order) }

func (t table[Row]) ifShown(c Column[Row], element string) string {
	if condition, found := t.shownIf[c.Name]; found {
		return "{{if " + condition + "}}" + element + "{{end}}"
	}
	return element
}

func (t table[Row]) cellElement(c Column[Row]) string {
	attributes := class(c.alignment(), c.Class)
	if t.labelled && c.Number {
		attributes += ` data-label="` + c.Heading + `"`
	}
	return "<td" + attributes + ">" + c.Cell + "</td>"
}

// headingElement is a link that sorts the list, if the column has an order and the table is a list of its own.
func (c Column[Row]) headingElement() string {
	start := `<th scope="col"` + class(c.alignment())
	plain := start + ">" + c.Heading + "</th>"
	if c.Sort == nil {
		return plain
	}
	// An age is a number, whose highest is the earliest time.
	highestFirst := c.Number || c.Sort.Descending
	return fmt.Sprintf(`{{with $.Here.SortedBy %q %t}}%s{{with .Order}} id="{{.}}"{{end}}{{with .Direction}} aria-sort="{{.}}"{{end}}><a href="{{.Link}}">%s</a></th>{{else}}%s{{end}}`,
		c.order(), highestFirst, start, c.Heading, plain)
}

func (c Column[Row]) alignment() string {
	if c.Number {
		return "number"
	}
	return ""
}

// defineFacts returns a template that shows one row's columns as terms and their descriptions.
func defineFacts[Row any](name string, shown List[Row]) string {
	body := "{{$row := .}}"
	for _, c := range shown {
		body += "<dt>" + c.Heading + "</dt><dd>" + c.Cell + "</dd>\n"
	}
	return define(name, body)
}

func define(name, body string) string { return fmt.Sprintf("{{define %q}}%s{{end}}", name, body) }

func class(names ...string) string {
	joined := strings.TrimSpace(strings.Join(names, " "))
	if joined == "" {
		return ""
	}
	return ` class="` + joined + `"`
}
