package staff

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/fleetview/internal/output"
)

// Report is one list of the staff API, and the command that prints it.
type Report struct {
	// Name is that of the command, and of the CSV file.
	Name, Summary, Example string
	Filters                []Filter

	// method gives the JSON, with the rows in the field list.
	method, list string
	// lead, if set, writes what stands above the table, from the method's answer.
	lead func(Message, io.Writer) error
	// columns are the table's, which is made from the CSV file.
	columns []column
}

// Print writes the answer to out, and its caveats to notes. The parameters are those of the CSV file.
func (r Report) Print(ctx context.Context, c Client, parameters url.Values, format output.Format, out, notes io.Writer) error {
	if err := c.resolveOrganization(ctx, parameters); err != nil {
		return err
	}
	var answer Message
	var err error
	method := http.MethodGet
	if format == output.JSON {
		method = http.MethodHead
		answer, err = c.callAll(ctx, r.method, r.list, r.request(parameters))
		if err != nil {
			return err
		}
	}
	file, caveats, err := c.download(ctx, method, r.Name, parameters)
	if err != nil && method == http.MethodHead {
		_, caveats, err = c.download(ctx, http.MethodGet, r.Name, parameters) // whose refusal has a reason
	}
	if err != nil {
		return err
	}
	switch format {
	case output.JSON:
		err = output.WriteJSON(out, answer)
	case output.CSV:
		_, err = out.Write(file)
	default:
		err = cmp.Or(r.writeLead(ctx, c, parameters, out), r.writeTable(out, notes, file))
	}
	for _, caveat := range caveats {
		output.Note(notes, "%s", caveat)
	}
	return err
}

// request relies on the API's fields having the names of the file's parameters.
func (r Report) request(parameters url.Values) Message {
	request := Message{}
	for name := range parameters {
		request[name] = quoted(parameters.Get(name))
	}
	for _, filter := range r.Filters {
		if filter.fileOnly {
			delete(request, filter.Parameter)
		}
		if filter.IsSwitch && parameters.Has(filter.Parameter) {
			request[filter.Parameter] = json.RawMessage(parameters.Get(filter.Parameter))
		}
	}
	return request
}

func quoted(text string) json.RawMessage {
	encoded, _ := json.Marshal(text) // a string cannot fail
	return encoded
}

// resolveOrganization replaces a name by its id.
func (c Client) resolveOrganization(ctx context.Context, parameters url.Values) error {
	name := parameters.Get(organization.Parameter)
	if name == "" || uuid.Validate(name) == nil {
		return nil
	}
	answer, err := c.callAll(ctx, "ListOrganizations", "organizations", Message{"query": quoted(name)})
	if err != nil {
		return err
	}
	var found []struct{ ID, Name string }
	if err := json.Unmarshal(answer["organizations"], &found); err != nil {
		return err
	}
	for _, candidate := range found {
		if candidate.Name == name {
			parameters.Set(organization.Parameter, candidate.ID)
			return nil
		}
	}
	return fmt.Errorf("no organization is named %q; a deleted one needs its id", name)
}

func (r Report) writeLead(ctx context.Context, c Client, parameters url.Values, out io.Writer) error {
	if r.lead == nil {
		return nil
	}
	answer, err := c.call(ctx, r.method, r.request(parameters))
	if err != nil {
		return err
	}
	defer fmt.Fprintln(out)
	return r.lead(answer, out)
}

func (r Report) writeTable(out, notes io.Writer, file []byte) error {
	records, err := csv.NewReader(bytes.NewReader(file)).ReadAll()
	if err != nil {
		return err
	}
	if len(records) < 2 {
		fmt.Fprintln(notes, "The list is empty.")
		return nil
	}
	var all []row
	for _, record := range records[1:] {
		cells := row{}
		for i, name := range records[0] {
			cells[name] = strings.TrimPrefix(record[i], "'") // which guards a spreadsheet
		}
		all = append(all, cells)
	}
	columns := slices.DeleteFunc(slices.Clone(r.columns), func(c column) bool {
		filled := slices.ContainsFunc(all, func(cells row) bool { return cells[c.name] != "" })
		return !slices.Contains(records[0], c.name) || (c.optional && !filled)
	})
	var headings []string
	for _, c := range columns {
		headings = append(headings, c.heading)
	}
	var rows [][]string
	for _, cells := range all {
		rows = append(rows, cells.in(columns))
	}
	return output.WriteTable(out, headings, rows)
}

// row has the cells of the CSV file, by their columns' names.
type row map[string]string

// column is left out of a table whose file lacks its name.
type column struct {
	heading, name string
	// optional leaves it out if all its cells are empty.
	optional bool
	// write may be nil. It gets the cell unless that is empty.
	write func(cell string, of row) string
}

func (r row) in(columns []column) (cells []string) {
	for _, c := range columns {
		cell := r[c.name]
		if c.write != nil && cell != "" {
			cell = c.write(cell, r)
		}
		cells = append(cells, cell)
	}
	return cells
}
