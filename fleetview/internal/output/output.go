// Package output writes the three formats that every command has.
package output

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/fleetview-dev/fleetview/internal/text"
)

// Format is the value of the flag --output.
type Format string

// The formats.
const (
	Table Format = "table"
	CSV   Format = "csv"
	JSON  Format = "json"
)

// Formats returns their names.
func Formats() []string { return []string{string(Table), string(CSV), string(JSON)} }

func (f *Format) String() string { return string(*f) }

// Set implements pflag.Value.
func (f *Format) Set(name string) error {
	if !slices.Contains(Formats(), name) {
		return errors.New("it takes table, csv or json")
	}
	*f = Format(name)
	return nil
}

// Type implements pflag.Value.
func (*Format) Type() string { return "format" }

// longestLine bounds what a tenant's text takes of a terminal.
const longestLine = 1000

// WriteTable aligns the rows under their headings. A cell that is empty gets a dash.
func WriteTable(w io.Writer, headings []string, rows [][]string) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, row := range append([][]string{headings}, rows...) {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = cmp.Or(text.Line(cell, longestLine), "-")
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	return table.Flush()
}

// WriteJSON indents.
func WriteJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// Note writes one line that may hold anybody's text.
func Note(w io.Writer, format string, args ...any) {
	fmt.Fprintln(w, text.Line(fmt.Sprintf(format, args...), longestLine))
}
