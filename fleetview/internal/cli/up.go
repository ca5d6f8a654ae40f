package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/fleetview-dev/fleetview/fleetview/internal/up"
)

func upCommand(kube *kubeFlags) *cobra.Command {
	command := &cobra.Command{
		Use:   "up",
		Short: "Collect the fleet on this machine, and serve its pages on loopback",
		Long: "Collect the fleet on this machine, and serve its pages on loopback. It only reads the garden.\n" +
			"It uses an installed PostgreSQL or POSTGRES_BIN, or installs one with micromamba.\n" +
			"The data stays in your cache directory, or in FLEETVIEW_DATA.",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	port := command.Flags().Uint16("port", 0, "the `port` of the pages; by default a free one")
	command.RunE = func(command *cobra.Command, _ []string) error {
		access, err := kube.access()
		if err != nil {
			return err
		}
		ctx := command.Context()
		if err := up.Run(ctx, access, *port); ctx.Err() == nil {
			return err
		}
		fmt.Println("\nEverything has stopped. The data stays for the next run.")
		return nil
	}
	return command
}
