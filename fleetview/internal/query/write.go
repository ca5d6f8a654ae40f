package query

import (
	"encoding/csv"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/prometheus/common/model"

	"github.com/fleetview-dev/fleetview/fleetview/internal/output"
	"github.com/fleetview-dev/fleetview/internal/text"
)

// Write puts the answer on out, and a summary on notes. Each format names the shoots that did not answer.
func (r Report) Write(out, notes io.Writer, format output.Format) (err error) {
	switch format {
	case output.JSON:
		err = output.WriteJSON(out, r)
	case output.CSV:
		err = r.writeCSV(out)
	default:
		err = r.writeTables(out)
	}
	if format != output.Table {
		for _, failure := range r.Failed {
			output.Note(notes, "%s did not answer: %s: %s", failure.Place, failure.Kind, failure.Error)
		}
	}
	r.summarize(notes)
	return err
}

func (r Report) summarize(notes io.Writer) {
	if r.shoots() == 0 {
		fmt.Fprintln(notes, "No Shoot matches.")
		return
	}
	skipped := map[string][]string{}
	for _, skip := range r.Skipped {
		skipped[skip.Reason] = append(skipped[skip.Reason], skip.String())
	}
	for _, reason := range slices.Sorted(maps.Keys(skipped)) {
		output.Note(notes, "Skipped, %s: %s", reason, strings.Join(skipped[reason], ", "))
	}
	fmt.Fprintf(notes, "Shoots: %d answered (%d with no series), %d failed, %d skipped.\n", r.answered, r.empty, len(r.Failed), len(r.Skipped))
}

// mostLabelColumns keeps one shoot's labels from widening every other's rows without bound.
const mostLabelColumns = 100

// labelColumns returns their headings, and what writes a result's cells.
func (r Report) labelColumns() (headings []string, cellsOf func(model.LabelSet) []string) {
	found := map[model.LabelName]bool{}
	for _, result := range r.Results {
		for name := range result.Labels {
			found[name] = true
		}
	}
	if len(found) > mostLabelColumns {
		return []string{"labels"}, func(labels model.LabelSet) []string { return []string{labels.String()} }
	}
	names := slices.Sorted(maps.Keys(found))
	for _, name := range names {
		heading := string(name)
		if slices.Contains([]string{"project", "shoot", "value", "error"}, heading) {
			heading = "label:" + heading
		}
		headings = append(headings, heading)
	}
	return headings, func(labels model.LabelSet) (cells []string) {
		for _, name := range names {
			cells = append(cells, string(labels[name]))
		}
		return cells
	}
}

func (r Report) writeTables(out io.Writer) error {
	labels, cellsOf := r.labelColumns()
	var results, failures [][]string
	for _, result := range r.Results {
		results = append(results, slices.Concat([]string{result.Project, result.Shoot}, cellsOf(result.Labels), []string{result.Value.String()}))
	}
	for _, failure := range r.Failed {
		failures = append(failures, []string{failure.String(), string(failure.Kind), failure.Error})
	}
	if len(results) > 0 {
		if err := output.WriteTable(out, slices.Concat([]string{"PROJECT", "SHOOT"}, labels, []string{"VALUE"}), results); err != nil {
			return err
		}
	}
	if len(failures) == 0 {
		return nil
	}
	fmt.Fprintln(out)
	return output.WriteTable(out, []string{"DID NOT ANSWER", "KIND", "ERROR"}, failures)
}

// writeCSV gives a shoot that did not answer a row without a value.
func (r Report) writeCSV(out io.Writer) error {
	labels, cellsOf := r.labelColumns()
	row := func(place Place, labels []string, value, failure string) (cells []string) {
		for _, cell := range append([]string{place.Project, place.Shoot}, labels...) {
			cells = append(cells, text.Cell(cell))
		}
		return append(cells, value, text.Cell(failure))
	}
	rows := [][]string{row(Place{"project", "shoot"}, labels, "value", "error")}
	for _, result := range r.Results {
		rows = append(rows, row(result.Place, cellsOf(result.Labels), result.Value.String(), ""))
	}
	none := make([]string, len(labels))
	for _, failure := range r.Failed {
		rows = append(rows, row(failure.Place, none, "", string(failure.Kind)+": "+failure.Error))
	}
	return csv.NewWriter(out).WriteAll(rows)
}
