package cli

import (
	"encoding/json"
	"errors"
	"flag"
	"io"
	"os"
	"strings"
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
