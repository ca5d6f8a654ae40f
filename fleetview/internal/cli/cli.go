// Package cli turns the command line into one of fleetview's commands.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"

	"github.com/fleetview-dev/fleetview/fleetview/internal/output"
	"github.com/fleetview-dev/fleetview/fleetview/internal/staff"
	"github.com/fleetview-dev/fleetview/fleetview/internal/target"
	"github.com/fleetview-dev/fleetview/internal/gardenconn"
	"github.com/fleetview-dev/fleetview/internal/service"
	"github.com/fleetview-dev/fleetview/internal/settings"
)

// errUnanswered ends a command that ran, and has said which shoots failed.
var errUnanswered = errors.New("some shoots did not answer")

// Main runs a command and returns its exit status: 0, 3 if some shoots did not answer, 1 if it could not run.
func Main(ctx context.Context, args []string) int {
	klog.SetLogger(logr.Discard()) // our own errors say what client-go's lines would
	root := newRoot()
	root.SetArgs(args)
	switch err := root.ExecuteContext(ctx); {
	case err == nil:
		return 0
	case errors.Is(err, errUnanswered):
		return 3
	case ctx.Err() != nil:
		fmt.Fprintln(os.Stderr, "\nfleetview: interrupted")
	default:
		fmt.Fprintln(os.Stderr, "fleetview:", err)
	}
	return 1
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:           "fleetview",
		Short:         "See a fleet of Gardener clusters as a whole",
		Version:       service.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, command.CommandPath())
	})
	var kube kubeFlags
	root.PersistentFlags().StringVar(&kube.path, "kubeconfig", "", "the garden's kubeconfig `file`; by default KUBECONFIG or ~/.kube/config")
	root.PersistentFlags().StringVar(&kube.context, "context", "", "the `name` of the garden's context in it")
	cobra.CheckErr(root.RegisterFlagCompletionFunc("context", kube.completeContext))

	root.AddCommand(queryCommand(&kube), upCommand(&kube))
	for _, report := range staff.Reports() {
		root.AddCommand(reportCommand(&kube, report))
	}
	return root
}

// kubeFlags are kubectl's.
type kubeFlags struct{ path, context string }

// access puts them over the environment's settings.
func (k *kubeFlags) access() (gardenconn.Access, error) {
	access, err := settings.Load[gardenconn.Access]()
	access.Kubeconfig = cmp.Or(k.path, access.Kubeconfig)
	access.Context = cmp.Or(k.context, access.Context)
	return access, err
}

func (k *kubeFlags) completeContext(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	file, err := target.ReadKubeconfig(k.path)
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	return slices.Sorted(maps.Keys(file.Contexts)), cobra.ShellCompDirectiveNoFileComp
}

func outputFlag(command *cobra.Command) *output.Format {
	format := new(output.Table)
	command.Flags().VarP(format, "output", "o", "table, csv or json")
	cobra.CheckErr(command.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(output.Formats(), cobra.ShellCompDirectiveNoFileComp)))
	return format
}
