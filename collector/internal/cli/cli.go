// Package cli turns the command line and the environment into one of the collector's commands.
package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/fleetview-dev/fleetview/internal/service"
	"github.com/fleetview-dev/fleetview/internal/settings"
)

// errFoundFaults ends a command that ran, and has reported what failed, with exit status 3.
var errFoundFaults = errors.New("found faults")

type command struct {
	name, arguments, summary string
	// settings returns the variables that the command reads.
	settings func() string
	// prepare declares the flags, and returns what runs once they are parsed.
	prepare func(*flag.FlagSet) action
}

type action func(ctx context.Context, args []string) error

func commands() []command {
	all := settings.Usage[Settings]
	return []command{
		{"migrate", "[--isolated] [--dry-run] [--lock-timeout 5s]", "Create or upgrade the schema and the roles, and sync, as the administrator",
			settings.Usage[migrateSettings], prepareMigrate},
		{"run", "", "Sync, collect, reconcile and keep history until stopped, with any number of replicas", all, prepareRun},
		{"sync", "", "Only keep the catalog up to date, until stopped", settings.Usage[syncSettings], prepareSync},
		{"once", "[--cluster ID] [--failing] [--output json]", "Sync, reconcile and collect one round in this process", all, prepareOnce},
		{"history", "[--cluster ID] [--again] [--output json]", "Sync, and catch up on the clusters' past hours in this process", all, prepareHistory},
		{"probe", "ID|ORG/NAME", "Show each step of one cluster's collection, and store nothing", all, prepareProbe},
		{"doctor", "", "Check the schema, the grants, the catalog and the garden rights", all, prepareDoctor},
		{"listing", "[ORG on|off]", "Show or change who is on the public overview, as the administrator", settings.Usage[ownerSettings], prepareListing},
		{"token", "create NAME [--expires 90d] | list | revoke NAME", "Manage the tokens with which programs read the staff API, as the administrator",
			settings.Usage[settings.Database], prepareToken},
		{"rebind", "IDENTITY", "Give the database to another garden, after a rebuild, as the administrator", settings.Usage[ownerSettings], prepareRebind},
	}
}

// Main runs a command and returns its exit status: 0, 3 if it found faults, 1 if it could not run.
func Main(ctx context.Context, args []string) int {
	switch err := dispatch(ctx, args); {
	case err == nil:
		return 0
	case errors.Is(err, errFoundFaults):
		return 3
	default:
		fmt.Fprintln(os.Stderr, "collector:", err)
		return 1
	}
}

func dispatch(ctx context.Context, args []string) error {
	switch {
	case len(args) == 0:
		return errors.New("name a command\n\n" + overview())
	case slices.Contains([]string{"help", "-h", "-help", "--help"}, args[0]):
		fmt.Printf("%s\n\nSettings, as environment variables:\n%s", overview(), settings.Usage[Settings]())
		return nil
	case slices.Contains([]string{"version", "-version", "--version"}, args[0]):
		fmt.Println("collector", service.Version())
		return nil
	}
	for _, c := range commands() {
		if c.name == args[0] {
			return c.execute(ctx, args[1:])
		}
	}
	return fmt.Errorf("unknown command %q\n\n%s", args[0], overview())
}

func (c command) execute(ctx context.Context, args []string) error {
	usage := strings.TrimSpace("collector " + c.name + " " + c.arguments)
	flags := flag.NewFlagSet(c.name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	run := c.prepare(flags)
	err := flags.Parse(args)
	if errors.Is(err, flag.ErrHelp) {
		fmt.Printf("Usage: %s\n\n%s.\n", usage, c.summary)
		flags.VisitAll(func(f *flag.Flag) { fmt.Printf("  --%-13s %s\n", f.Name, f.Usage) })
		fmt.Printf("\nSettings, as environment variables:\n%s", c.settings())
		return nil
	}
	if err != nil {
		err = usageError{err}
	} else {
		err = run(ctx, flags.Args())
	}
	if _, misused := errors.AsType[usageError](err); misused {
		return fmt.Errorf("%w\nUsage: %s", err, usage)
	}
	return err
}

// usageError is a mistake on the command line.
type usageError struct{ error }

func usageErrorf(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// withoutArguments adapts a command that takes flags only.
func withoutArguments(run func(context.Context) error) action {
	return func(ctx context.Context, args []string) error {
		if len(args) > 0 {
			return usageErrorf("unexpected argument %q", args[0])
		}
		return run(ctx)
	}
}

func overview() string {
	var text strings.Builder
	text.WriteString("Usage: collector COMMAND\n\n")
	for _, c := range commands() {
		fmt.Fprintf(&text, "  %-8s %s\n", c.name, c.summary)
	}
	text.WriteString("\n`collector COMMAND --help` shows a command's flags.\n")
	text.WriteString("Exit status: 0, 3 if some clusters or checks failed, 1 if the command could not run.")
	return text.String()
}
