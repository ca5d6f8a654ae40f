// Package hostileload runs the real processes under the worst load that shoots and tenants can make.
// The tests and the benchmarks share it.
package hostileload

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/testfleet"
)

const (
	// Workers is the collector's default.
	Workers = 64
	// BadShoots is how many of a fleet's shoots Collector spoils: each worker gets each of the worst answers.
	BadShoots = 6 * Workers
	rounds    = 3
)

// Collector gives some of a populated fleet's shoots the worst answers, and returns the collector's peak memory in
// MiB. It fails unless every round records bad_response for each of those, and collects all the others.
func Collector(ctx context.Context, f *testfleet.Fleet) (peakMiB float64, err error) {
	// The bad shoots are in many projects and on many seeds, or they would be held to the share of one.
	for i := range BadShoots {
		f.Landscape.Update(f.Shoots[i*len(f.Shoots)/BadShoots], func(s *landscape.Shoot) {
			s.Fault = landscape.WorstAnswers[i%len(landscape.WorstAnswers)]
			s.Seed = fmt.Sprint("seed-", i%16)
		})
	}
	collector, err := start(ctx, "collector", f.CollectorEnv(process.Env{"INVENTORY_INTERVAL": "8760h", "HISTORY_BACKFILL": "1h"}), "run")
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, collector.Stop()) }()

	for round, since := 0, (time.Time{}); round < rounds; round++ {
		if err := awaitRound(ctx, f, since); err != nil {
			return 0, err
		}
		// The bad ones come due together, in the proportion of the queues' workers.
		since = time.Now()
		if _, err := f.Admin.Exec(ctx, `UPDATE fleetview.cluster_snapshots SET attempted = attempted - interval '2 years', observed = observed - interval '2 years',
			last_error_kind = (ARRAY[NULL, NULL, NULL, NULL, NULL, 'bad_response', 'timeout', 'timeout'])[1 + floor(random() * 8)]`); err != nil {
			return 0, err
		}
	}
	return collector.PeakMiB()
}

func awaitRound(ctx context.Context, f *testfleet.Fleet, since time.Time) error {
	for deadline := time.Now().Add(testfleet.WaitTimeout); ; time.Sleep(200 * time.Millisecond) {
		var attempted, refused, collected int
		err := f.Admin.QueryRow(ctx, `SELECT count(*), count(*) FILTER (WHERE last_error_kind = 'bad_response'), count(*) FILTER (WHERE observed > $1)
			FROM fleetview.cluster_snapshots WHERE attempted > $1`, since).Scan(&attempted, &refused, &collected)
		switch {
		case err != nil || (refused == BadShoots && collected == len(f.Shoots)-BadShoots):
			return err
		case time.Now().After(deadline):
			return fmt.Errorf("of %d clusters, %d were attempted, %d collected and %d refused as bad_response", len(f.Shoots), attempted, collected, refused)
		}
	}
}

func start(ctx context.Context, folder string, env process.Env, args ...string) (*process.Process, error) {
	binary, err := process.Build(ctx, folder)
	if err != nil {
		return nil, err
	}
	return process.StartService(ctx, binary, env, args...)
}
