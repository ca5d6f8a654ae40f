package cli

import (
	"context"
	"flag"
	"fmt"
	"os"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fleetview-dev/fleetview/collector/internal/listing"
	"github.com/fleetview-dev/fleetview/collector/internal/source/fundament"
	"github.com/fleetview-dev/fleetview/collector/internal/source/gardener"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/settings"
)

func prepareListing(*flag.FlagSet) action {
	return func(ctx context.Context, args []string) error {
		if len(args) != 0 && (len(args) != 2 || (args[1] != "on" && args[1] != "off")) {
			return usageErrorf("give no arguments, or an organization and then on or off")
		}
		config, err := settings.Load[ownerSettings]()
		if err != nil {
			return err
		}
		return withAdmin(ctx, config.Database, func(admin *pgxpool.Pool) error {
			return asOwner(ctx, admin, config.Setting, func(owner *pgxpool.Pool) error {
				if config.Source == fleet.Gardener {
					return showOrSet(ctx, gardener.NewListings(owner), args)
				}
				tables, err := fundament.Open(ctx, owner)
				if err != nil {
					return err
				}
				defer tables.Close()
				return showOrSet(ctx, tables, args)
			})
		})
	}
}

func showOrSet(ctx context.Context, source listing.Source, args []string) error {
	if len(args) == 0 {
		return listing.Show(ctx, source, os.Stdout)
	}
	organization := strings.TrimSpace(args[0])
	listed := args[1] == "on"
	if err := listing.Set(ctx, source, organization, listed); err != nil {
		return err
	}
	if listed {
		fmt.Printf("%q is listed, and appears within a minute. Make sure that it has consented, and that the platform has legal sign-off.\n", organization)
	} else {
		fmt.Printf("%q is not listed, and is gone from the public overview within a minute.\n", organization)
	}
	return nil
}
