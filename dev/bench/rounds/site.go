package rounds

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/postgres"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/testfleet"
	"github.com/fleetview-dev/fleetview/internal/database"
)

const roundLimit = 20 * time.Minute

// onDemand keeps the clusters' own slots from coming up, so that only the benchmark starts a round.
var onDemand = process.Env{"INVENTORY_INTERVAL": "8760h"}

// site is a fleet with its collector.
type site struct {
	testfleet.Fleet
	collector *process.Process
}

func (s *site) build(ctx context.Context, server *postgres.Server, clusters int) (err error) {
	s.Database, err = server.NewDatabase(ctx, fmt.Sprint("fleet_", clusters), s.Source)
	if err != nil {
		return err
	}
	// As many connections as the collector has, since the floor commits through this pool.
	s.Admin, err = database.Open(ctx, s.Database.AdminURL(), database.Options{Application: "fleetview-bench", MaxConns: 8, CallTimeout: time.Hour})
	if err != nil {
		return err
	}
	s.Landscape, err = landscape.Start(landscape.Options{ReuseAnswers: true, ShootsPerListener: clusters / largeFleet})
	if err != nil {
		return err
	}
	return s.Populate(ctx, clusters)
}

func (s *site) close() (err error) {
	if s.collector != nil {
		err = s.collector.Stop()
	}
	if s.Admin != nil {
		s.Admin.Close()
	}
	if s.Landscape != nil {
		err = errors.Join(err, s.Landscape.Close())
	}
	return err
}

// coldRound runs from the start of the process, with nothing cached and no snapshot.
func (s *site) coldRound(ctx context.Context, settings process.Env) (time.Duration, error) {
	binary, err := process.Build(ctx, "collector")
	if err != nil {
		return 0, err
	}
	started := time.Now()
	s.collector, err = process.StartService(ctx, binary, s.CollectorEnv(settings), "run")
	if err != nil {
		return 0, err
	}
	err = s.awaitAllObserved(ctx, started)
	return time.Since(started), err
}

// warmRound makes every cluster overdue. It runs from the start of the scheduling
// pass that sees this until the last snapshot is stored.
func (s *site) warmRound(ctx context.Context) (time.Duration, error) {
	for _, shoot := range s.Shoots {
		s.Landscape.HangUp(shoot)
	}
	if err := s.settle(ctx); err != nil {
		return 0, err
	}
	if _, err := s.Admin.Exec(ctx, "UPDATE fleetview.cluster_snapshots SET attempted = attempted - interval '2 years'"); err != nil {
		return 0, err
	}
	overdue := time.Now()
	asked := s.queries()
	started, err := s.awaitPass(ctx, overdue)
	if err != nil {
		return 0, err
	}
	// Polling the database all along would take CPU from this side only, so wait on the simulator first.
	err = s.poll(ctx, func() (bool, error) { return s.queries() >= asked+int64(len(s.Shoots)), nil })
	if err == nil {
		err = s.awaitAllObserved(ctx, overdue)
	}
	return time.Since(started), err
}

// settle returns just after a scheduling pass, while no reconcile runs. A collector that was halted for long loses
// the lead, and reconciles when it has won it again. The first pass may still be one that it had queued before.
func (s *site) settle(ctx context.Context) error {
	for passes, reconciling := 0, true; passes < 2 || reconciling; passes++ {
		if _, err := s.awaitPass(ctx, time.Now()); err != nil {
			return err
		}
		const unfinished = "SELECT EXISTS (SELECT FROM fleetview_river.river_job WHERE kind = 'reconcile' AND finalized_at IS NULL)"
		if err := s.Admin.QueryRow(ctx, unfinished).Scan(&reconciling); err != nil {
			return err
		}
	}
	return nil
}

func (s *site) queries() (total int64) {
	for _, shoot := range s.Shoots {
		total += shoot.Queries()
	}
	return total
}

func (s *site) awaitPass(ctx context.Context, after time.Time) (began time.Time, err error) {
	err = s.poll(ctx, func() (bool, error) {
		err := s.Admin.QueryRow(ctx, "SELECT beat FROM fleetview.worker_heartbeats WHERE name = 'inventory'").Scan(&began)
		return began.After(after), err
	})
	return began, err
}

func (s *site) awaitAllObserved(ctx context.Context, after time.Time) error {
	return s.poll(ctx, func() (bool, error) {
		var observed int
		err := s.Admin.QueryRow(ctx, "SELECT count(*) FROM fleetview.cluster_snapshots WHERE observed > $1 AND pods_source = 'tenant-metrics'", after).Scan(&observed)
		return observed == len(s.Shoots), err
	})
}

func (s *site) poll(ctx context.Context, done func() (bool, error)) error {
	pollEvery := 25 * time.Millisecond * time.Duration(max(1, len(s.Shoots)/largeFleet))
	for deadline := time.Now().Add(roundLimit); time.Now().Before(deadline) && ctx.Err() == nil; time.Sleep(pollEvery) {
		if finished, err := done(); finished || err != nil {
			return err
		}
	}
	log := s.collector.Output()
	return fmt.Errorf("the round did not finish; the collector's log ends:\n%s", log[max(0, len(log)-2000):])
}
