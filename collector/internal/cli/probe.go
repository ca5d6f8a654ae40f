package cli

import (
	"context"
	"flag"
	"fmt"
	"os"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/collector/internal/catalog"
	"github.com/fleetview-dev/fleetview/collector/internal/inventory"
	"github.com/fleetview-dev/fleetview/collector/internal/probe"
	"github.com/fleetview-dev/fleetview/collector/internal/store"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

func prepareProbe(*flag.FlagSet) action {
	return func(ctx context.Context, args []string) error {
		if len(args) != 1 {
			return usageErrorf("name one cluster")
		}
		return withParts(ctx, checked, func(p parts) error {
			cluster, contents, err := lookUp(ctx, p.syncer, args[0])
			if err != nil {
				return err
			}

			fmt.Printf("Cluster %s (%s)\n", inventory.Label(cluster), cluster.ID)
			if !cluster.Scheduled {
				fmt.Printf("It is not collected at present: %s.\n", inventory.WhyUnscheduled(cluster))
			}
			ctx, cancel := context.WithTimeout(ctx, p.collector.Timeout)
			defer cancel()
			if !(probe.Steps{Output: os.Stdout}).Run(ctx, p.mode, cluster.ID, contents) {
				return errFoundFaults
			}
			return nil
		})
	}
}

// lookUp asks the source. The catalog may not have been synced, and probe must not write to it.
func lookUp(ctx context.Context, syncer *catalog.Syncer, reference string) (cluster store.LiveCluster, _ fleet.Contents, err error) {
	preview, err := syncer.Preview(ctx)
	if err == nil {
		cluster, err = inventory.Find(preview.Live(), reference)
	}
	if err != nil {
		return cluster, fleet.Contents{}, err
	}
	contents, err := syncer.Source.Contents(ctx, preview.Shoots, []uuid.UUID{cluster.ID})
	return cluster, contents[cluster.ID], err
}
