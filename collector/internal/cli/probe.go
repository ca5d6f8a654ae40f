package cli

import (
	"context"
	"flag"
	"fmt"
	"os"

	"github.com/fleetview-dev/fleetview/collector/internal/inventory"
	"github.com/fleetview-dev/fleetview/collector/internal/probe"
	"github.com/fleetview-dev/fleetview/common/database"
)

func prepareProbe(*flag.FlagSet) action {
	return func(ctx context.Context, args []string) error {
		if len(args) != 1 {
			return misuse("name one cluster")
		}
		return withParts(ctx, database.Open, func(p parts) error {
			live, err := p.collector.Queries.ClusterListLive(ctx)
			if err != nil {
				return fmt.Errorf("list the clusters: %w", err)
			}
			row, err := inventory.Find(live, args[0])
			if err != nil {
				return err
			}
			cluster, err := inventory.Load(ctx, p.collector.Queries, row.ID)
			if err != nil {
				return err
			}

			fmt.Printf("Cluster %s (%s)\n", inventory.Label(row), row.ID)
			if row.ShootStatus != "ready" {
				fmt.Printf("It is not collected at present, because its shoot_status is %q and not \"ready\".\n", row.ShootStatus)
			}
			ctx, cancel := context.WithTimeout(ctx, p.collector.Timeout)
			defer cancel()
			if !(probe.Probe{Resolver: p.source.Resolver, Output: os.Stdout}).Run(ctx, cluster) {
				return errFoundFaults
			}
			return nil
		})
	}
}
