package cli

import (
	"context"
	"flag"
	"fmt"
	"os"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fleetview-dev/fleetview/collector/internal/listing"
)

func prepareListing(*flag.FlagSet) action {
	return func(ctx context.Context, args []string) error {
		if len(args) != 0 && (len(args) != 2 || (args[1] != "on" && args[1] != "off")) {
			return misuse("give no arguments, or an organization and then on or off")
		}
		return withAdmin(ctx, func(admin *pgxpool.Pool) error {
			if len(args) == 0 {
				return listing.Show(ctx, admin, os.Stdout)
			}
			organization, listed := strings.TrimSpace(args[0]), args[1] == "on"
			if err := listing.Set(ctx, admin, organization, listed); err != nil {
				return err
			}
			if listed {
				fmt.Printf("%q is listed, and appears within a minute. Make sure that it has consented, and that the platform has legal sign-off.\n", organization)
			} else {
				fmt.Printf("%q is not listed, and is gone from the public overview within a minute.\n", organization)
			}
			return nil
		})
	}
}
