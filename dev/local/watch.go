package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/fleetstore"
)

// watch tells the user how the first round goes, and what goes wrong later.
type watch struct {
	collector, pages *process.Process

	pool    *pgxpool.Pool
	log     *os.File
	started time.Time
	// progress and trouble are the last lines of their kinds, which are not printed twice.
	progress, trouble string
}

func newWatch(ctx context.Context, d *data) (w *watch, err error) {
	w = &watch{started: time.Now()}
	w.log, err = os.Create(filepath.Join(d.dir, "log"))
	if err != nil {
		return nil, err
	}
	w.pool, err = database.Connect(ctx, d.database.URL(database.LoginStaffAPI), database.Options{Application: "fleetview-local", MaxConns: 1})
	return w, err
}

func (w *watch) Close() {
	w.pool.Close()
	_ = w.log.Close() // every write has been tried
}

// run returns at Ctrl-C, or when a service dies.
func (w *watch) run(ctx context.Context) (err error) {
	for done, ticks := false, time.Tick(time.Second); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-w.collector.Exited():
			return fmt.Errorf("the collector has ended:\n%s", w.collector.Output())
		case <-w.pages.Exited():
			return fmt.Errorf("the staff API has ended:\n%s", w.pages.Output())
		case <-ticks:
		}
		w.relay(w.collector.Drain() + w.pages.Drain())
		if !done {
			done, err = w.reportRound(ctx)
			if err != nil {
				return err
			}
		}
	}
}

// relay keeps the log, and shows its errors and whatever is no log line, such as an exec plugin's request to sign in.
func (w *watch) relay(output string) {
	_, _ = w.log.WriteString(output) // a full disk must not stop the pages
	for line := range strings.Lines(output) {
		var entry struct{ Level, Msg, Error string }
		if json.Unmarshal([]byte(line), &entry) != nil {
			fmt.Print(line)
		} else if entry.Level == "ERROR" {
			printChanged(&w.trouble, fmt.Sprintf("Trouble: %s: %q", entry.Msg, entry.Error))
		}
	}
}

// roundQuery takes a cluster for done if it has had a turn within one interval, which may have been in an earlier run.
const roundQuery = `
SELECT (SELECT count(*) = 2 FROM fleetview.worker_heartbeats WHERE beat > $1),
       count(*) FILTER (WHERE s.attempted > (SELECT $1::timestamptz - interval_seconds * interval '1 second'
                                             FROM fleetview.worker_heartbeats WHERE name = 'inventory')),
       count(*)
FROM fleetview.clusters c LEFT JOIN fleetview.cluster_snapshots s ON s.cluster_id = c.id
WHERE c.scheduled`

func (w *watch) reportRound(ctx context.Context) (done bool, _ error) {
	var begun bool
	var attempted, all int
	if err := w.pool.QueryRow(ctx, roundQuery, w.started).Scan(&begun, &attempted, &all); err != nil || !begun {
		return false, err
	}
	printChanged(&w.progress, fmt.Sprintf("First round: %d of %d clusters", attempted, all))
	if attempted < all {
		return false, nil
	}
	summary, err := fleetstore.Read(ctx, w.pool, func(r *fleetstore.Reader) (fleetstore.Summary, error) { return r.Summary(ctx) })
	if err != nil {
		return false, err
	}
	fmt.Printf("The first round is done. Projects: %d. Clusters: %d, of which %d are measured, %d failed, and %d are asleep, new or not monitored.\n",
		summary.Organizations, summary.Clusters, summary.Counted-summary.NotMonitored-summary.Failing, summary.Failing,
		summary.Clusters-summary.Counted+summary.NotMonitored)
	for _, failure := range summary.Failures[:min(1, len(summary.Failures))] {
		fmt.Printf("The most common failure is: %s\nThe overview has them all, with advice.\n", failure.Example)
	}
	return true, nil
}

func printChanged(last *string, line string) {
	if line != *last {
		*last = line
		fmt.Println(line)
	}
}
