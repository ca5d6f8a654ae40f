package cli

import (
	"context"
	"flag"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fleetview-dev/fleetview/collector/internal/store"
	"github.com/fleetview-dev/fleetview/internal/settings"
)

func prepareRebind(*flag.FlagSet) action {
	return func(ctx context.Context, args []string) error {
		if len(args) != 1 || strings.TrimSpace(args[0]) == "" {
			return usageErrorf("name the new garden's identity, as the refusal quotes it")
		}
		config, err := settings.Load[ownerSettings]()
		if err != nil {
			return err
		}
		return withAdmin(ctx, config.Database, func(admin *pgxpool.Pool) error {
			return asOwner(ctx, admin, config.Setting, func(owner *pgxpool.Pool) error {
				return rebind(ctx, store.New(owner), strings.TrimSpace(args[0]))
			})
		})
	}
}

func rebind(ctx context.Context, s *store.Store, identity string) error {
	before, err := s.GardenIdentity(ctx)
	if err != nil {
		return err
	}
	if err := s.RebindGarden(ctx, identity); err != nil {
		return err
	}
	if before != "" {
		fmt.Printf("The database belonged to the garden %q.\n", before)
	}
	fmt.Printf("It now belongs to the garden %q. Shoots that this garden lacks will count as deleted, and their history stays.\n", identity)
	return nil
}
