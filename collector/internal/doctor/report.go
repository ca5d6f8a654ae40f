package doctor

import (
	"fmt"
	"io"

	"github.com/fleetview-dev/fleetview/internal/text"
)

// Report prints the findings, and counts the faults among them.
type Report struct {
	Output io.Writer
	faults int
}

// Note is for what is worth knowing, and no fault.
func (r *Report) Note(subject, finding, advice string) {
	r.line("note", subject, finding)
	r.line("", "", advice)
}

func (r *Report) ok(subject, finding string) { r.line("ok", subject, finding) }

// warn is for what works only in part, or will not always.
func (r *Report) warn(subject, finding, advice string) {
	r.line("warn", subject, finding)
	r.line("", "", advice)
}

func (r *Report) fault(subject, finding, fix string) {
	r.faults++
	r.line("FAIL", subject, finding)
	r.line("", "", "To mend: "+fix)
}

func (r *Report) line(verdict, subject, finding string) {
	fmt.Fprintf(r.Output, "%-4s  %-23s  %s\n", verdict, subject, text.Line(finding, 1000))
}

func (r *Report) conclude() (sound bool) {
	if r.faults == 0 {
		fmt.Fprintln(r.Output, "\nNo faults found.")
	} else {
		fmt.Fprintf(r.Output, "\nFaults found: %d.\n", r.faults)
	}
	return r.faults == 0
}
