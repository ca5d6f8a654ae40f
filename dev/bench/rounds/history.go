package rounds

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/postgres"
	"github.com/fleetview-dev/fleetview/dev/process"
)

const historyShoots, historySeeds, historyHours = 5000, 100, 2

// anHourLater moves all that the collector remembers of its steps into the past.
const anHourLater = `UPDATE fleetview.history_turns SET attempted = attempted - interval '1 hour', due = due - interval '1 hour',
	planned_start = planned_start - interval '1 hour', planned_end = planned_end - interval '1 hour'`

// History returns how many requests reach a shoot for each hour of history, once the collector has caught up.
func History(ctx context.Context, log io.Writer) (_ map[string]float64, err error) {
	binary, err := process.Build(ctx, "collector")
	if err != nil {
		return nil, err
	}
	server, err := postgres.Start(ctx, postgres.Options{Durable: true})
	if err != nil {
		return nil, err
	}
	s := &site{}
	defer func() { err = errors.Join(err, s.close(), server.Close()) }()
	fmt.Fprintf(log, "History: %d hours of %d shoots\n", historyHours, historyShoots)
	if err := s.build(ctx, server, historyShoots); err != nil {
		return nil, err
	}
	for i, shoot := range s.Shoots {
		s.Landscape.Update(shoot, func(shoot *landscape.Shoot) {
			shoot.Seed, shoot.Twin = fmt.Sprint("seed-", i%historySeeds), s.Shoots[0]
		})
	}
	env := s.CollectorEnv(settings)
	env["HISTORY_BACKFILL"] = "3h"
	if s.collector, err = process.StartService(ctx, binary, env, "run"); err != nil {
		return nil, err
	}
	if err := s.awaitAllObserved(ctx, time.Time{}); err != nil {
		return nil, err
	}
	before, err := s.awaitCaughtUp(ctx)
	asked, started, after := s.queries(), time.Now(), before
	for hour := 0; hour < historyHours && err == nil; hour++ {
		if _, err = s.Admin.Exec(ctx, anHourLater); err == nil {
			after, err = s.awaitCaughtUp(ctx)
		}
	}
	if err != nil {
		return nil, err
	}
	seconds := time.Since(started).Seconds() / historyHours
	time.Sleep(25 * time.Second) // two more passes, in which a needless request would show
	peak, err := s.collector.PeakMiB()
	return map[string]float64{
		"history_requests_per_shoot_hour": float64(s.queries()-asked) / (historyHours*historyShoots + after - before),
		"history_hour_seconds":            seconds, "history_collector_rss_mib": peak,
	}, err
}

// awaitCaughtUp returns how far all clusters together have been read, in hours. That moves on by itself if the clock strikes.
func (s *site) awaitCaughtUp(ctx context.Context) (hours float64, err error) {
	err = s.poll(ctx, func() (done bool, err error) {
		time.Sleep(time.Second)
		err = s.Admin.QueryRow(ctx, `SELECT count(*) FILTER (WHERE due > now() AND unread_hours = 0) = $1, coalesce(sum(date_part('epoch', planned_end) / 3600), 0)
			FROM fleetview.history_turns`, len(s.Shoots)).Scan(&done, &hours)
		return done, err
	})
	return hours, err
}
