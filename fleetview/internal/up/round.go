package up

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fleetview-dev/fleetview/fleetview/internal/output"
	"github.com/fleetview-dev/fleetview/internal/fleetstore"
)

// roundQuery takes a cluster for done if it has had a turn within one interval, which may have been in an earlier run.
const roundQuery = `
SELECT (SELECT count(*) = 2 FROM fleetview.worker_heartbeats WHERE beat > $1),
       count(*) FILTER (WHERE s.attempted > (SELECT $1::timestamptz - interval_seconds * interval '1 second'
                                             FROM fleetview.worker_heartbeats WHERE name = 'inventory')),
       count(*)
FROM fleetview.clusters c LEFT JOIN fleetview.cluster_snapshots s ON s.cluster_id = c.id
WHERE c.scheduled`

// followFirstRound tells the user how it goes, and returns when it is done.
func followFirstRound(ctx context.Context, pool *pgxpool.Pool, started time.Time) error {
	shown := -1
	for ticks := time.Tick(time.Second); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-ticks:
		}
		var begun bool
		var attempted, all int
		if err := pool.QueryRow(ctx, roundQuery, started).Scan(&begun, &attempted, &all); err != nil {
			return err
		}
		if begun && attempted != shown {
			shown = attempted
			fmt.Printf("First round: %d of %d clusters\n", attempted, all)
		}
		if begun && attempted == all {
			return summarize(ctx, pool)
		}
	}
}

func summarize(ctx context.Context, pool *pgxpool.Pool) error {
	summary, err := fleetstore.Read(ctx, pool, func(r *fleetstore.Reader) (fleetstore.Summary, error) { return r.Summary(ctx) })
	if err != nil {
		return err
	}
	fmt.Printf("The first round is done. Projects: %d. Clusters: %d, of which %d are measured, %d failed, and %d are asleep, new or not monitored.\n",
		summary.Organizations, summary.Clusters, summary.Counted-summary.NotMonitored-summary.Failing, summary.Failing,
		summary.Clusters-summary.Counted+summary.NotMonitored)
	if len(summary.Failures) > 0 {
		output.Note(os.Stdout, "The most common failure is: %s", summary.Failures[0].Example)
		fmt.Println("The overview has them all, with advice.")
	}
	return nil
}
