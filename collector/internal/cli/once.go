package cli

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/fleetview-dev/fleetview/collector/internal/once"
)

func prepareOnce(flags *flag.FlagSet) action {
	round := once.Round{Progress: showProgress}
	// An unset variable in `--cluster "$ID"` must not widen the round to the whole fleet.
	flags.Func("cluster", "collect only this cluster, by id or as ORG/NAME", func(value string) error {
		if round.Cluster = strings.TrimSpace(value); round.Cluster == "" {
			return errors.New("it takes an id or ORG/NAME")
		}
		return nil
	})
	flags.BoolVar(&round.Failing, "failing", false, "collect only the clusters whose last attempt failed")
	output := flags.String("output", "table", "table or json")

	return withoutArguments(func(ctx context.Context) error {
		if *output != "table" && *output != "json" {
			return misuse("--output takes table or json, not %q", *output)
		}
		return withParts(ctx, checked, func(p parts) error {
			round.Catalog, round.Collector, round.Reconciler = p.syncer, p.collector, p.mode
			round.Workers, round.Heartbeat = int(p.settings.Workers), p.heartbeat
			report, err := round.Run(ctx)
			if err != nil {
				return err
			}
			if *output == "json" {
				encoder := json.NewEncoder(os.Stdout)
				encoder.SetIndent("", "  ")
				err = encoder.Encode(report)
			} else {
				err = report.WriteTable(os.Stdout)
			}
			if err == nil && !report.Clean() {
				return errFoundFaults
			}
			return err
		})
	})
}

// showProgress keeps one line up to date on a terminal, and clears it at the end.
func showProgress(done, total int) {
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return
	}
	const clearLine = "\r\x1b[K"
	fmt.Fprint(os.Stderr, clearLine)
	if done < total {
		fmt.Fprintf(os.Stderr, "Collecting: %d of %d clusters done", done, total)
	}
}
