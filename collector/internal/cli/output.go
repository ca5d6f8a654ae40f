package cli

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

func clusterFlag(flags *flag.FlagSet, verb string, into *string) {
	// An unset variable in `--cluster "$ID"` must not widen the command to the whole fleet.
	flags.Func("cluster", verb+" only this cluster, by id or as ORG/NAME", func(value string) error {
		*into = strings.TrimSpace(value)
		if *into == "" {
			return errors.New("it takes an id or ORG/NAME")
		}
		return nil
	})
}

// report is what a command that runs once has to say.
type report interface {
	WriteTable(io.Writer) error
	Clean() bool
}

type output struct{ format *string }

func outputFlag(flags *flag.FlagSet) output {
	return output{flags.String("output", "table", "table or json")}
}

func (o output) check() error {
	if *o.format != "table" && *o.format != "json" {
		return usageErrorf("--output takes table or json, not %q", *o.format)
	}
	return nil
}

func (o output) print(r report) (err error) {
	if *o.format == "json" {
		encoder := json.NewEncoder(os.Stdout)
		encoder.SetIndent("", "  ")
		err = encoder.Encode(r)
	} else {
		err = r.WriteTable(os.Stdout)
	}
	if err == nil && !r.Clean() {
		return errFoundFaults
	}
	return err
}

// progress returns what keeps one line up to date on a terminal, and clears it at the end.
func progress(format string) func(done, total int) {
	return func(done, total int) {
		if !term.IsTerminal(int(os.Stderr.Fd())) {
			return
		}
		const clearLine = "\r\x1b[K"
		fmt.Fprint(os.Stderr, clearLine)
		if done < total {
			fmt.Fprintf(os.Stderr, format, done, total)
		}
	}
}
