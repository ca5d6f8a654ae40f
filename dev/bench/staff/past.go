package staff

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/history"
	historystore "github.com/fleetview-dev/fleetview/internal/history/store"
)

const day = 24 * time.Hour

// past says how much history a fleet has: days and months, and the hours that it keeps of those.
type past struct{ days, hours time.Duration }

// write stores one cluster's history as the collector does, and copies it to all others in the order in which it would have come.
func (p past) write(ctx context.Context, admin *pgxpool.Pool) error {
	now := time.Now()
	if _, err := admin.Exec(ctx, "UPDATE fleetview.clusters SET created = now() - interval '400 days' - random() * interval '300 days'"); err != nil {
		return err
	}
	life := history.Life{Born: history.Day.Floor(now.Add(-400 * day))}
	if err := admin.QueryRow(ctx, "SELECT id FROM fleetview.cluster_lives LIMIT 1").Scan(&life.ClusterID); err != nil {
		return err
	}
	err := pgx.BeginFunc(ctx, admin, func(tx pgx.Tx) error {
		return historystore.New(tx).Put(ctx, historystore.Update{Life: life, Hours: hoursSince(history.Day.Floor(now.Add(-p.days)), now), Now: now})
	})
	if err != nil {
		return err
	}
	var columns string
	err = admin.QueryRow(ctx, `SELECT string_agg(column_name, ', ') FROM information_schema.columns
		WHERE (table_schema, table_name) = ('fleetview', 'periods') AND column_name <> 'cluster_id'`).Scan(&columns)
	if err != nil {
		return err
	}
	_, err = admin.Exec(ctx, fmt.Sprintf(`
		DELETE FROM fleetview.hours WHERE start < now() - interval '%d hours';
		CREATE TEMPORARY TABLE others AS SELECT id FROM fleetview.cluster_lives WHERE id <> '%s';
		INSERT INTO fleetview.periods (cluster_id, %[3]s)
		SELECT others.id, %[3]s
		FROM (SELECT * FROM fleetview.periods ORDER BY start) AS p CROSS JOIN LATERAL (SELECT id FROM others WHERE p.start IS NOT NULL OFFSET 0) AS others;
		INSERT INTO fleetview.placements SELECT id, 'epoch', 'seed-' || row_number() OVER () %% 20 FROM fleetview.cluster_lives ON CONFLICT DO NOTHING;
		INSERT INTO fleetview.outages SELECT others.id, began, ended, minutes, p.seed FROM fleetview.outages, others JOIN fleetview.placements p ON p.cluster_id = others.id;
		INSERT INTO fleetview.loads
		SELECT others.id, hour, expires, capacity_millicores, capacity_mebibytes, used_millicores, used_mebibytes, requested_millicores, requested_mebibytes,
		       requests_at_least, peak_millicores, peak_mebibytes, minutes, idle_millicores * random(), judged, random() < 0.1
		FROM fleetview.loads, others;
		INSERT INTO fleetview.growths SELECT others.id, day, before * (0.5 + random()), after, compared, left_out FROM fleetview.growths, others;
		UPDATE fleetview.fleet_levels SET numbers = ARRAY(SELECT n * (SELECT count(*) + 1 FROM others) FROM unnest(numbers) AS n);
		UPDATE fleetview.history_status SET passed = now(), reach_hours = 720`, p.hours/time.Hour, life.ClusterID, columns))
	return err
}

// hoursSince returns the measured hours of ten nodes of three machine types, with the extension. The API server is down for three minutes each week.
func hoursSince(start, now time.Time) (hours []history.Period) {
	machines := func(name string, nodes, cores int64) history.Machines {
		return history.Machines{Type: name, Nodes: 60 * nodes, Amounts: history.Amounts{Millicores: 60_000 * nodes * cores, Mebibytes: 60 * 4096 * nodes * cores}}
	}
	gauge := history.Gauge{Minutes: 60, Sum: history.Amounts{Millicores: 60 * 31_337, Mebibytes: 60 * 151_000}, Peak: history.Amounts{Millicores: 42_424, Mebibytes: 163_000}}
	meter := history.Meter{Minutes: 60, Sum: 60 * 6144}
	for ; start.Before(history.Hour.Floor(now)); start = start.Add(time.Hour) {
		uptime := history.Uptime{Up: 60, UpBits: 1<<60 - 1}
		if start.Equal(start.Truncate(7 * day)) {
			uptime = history.Uptime{Up: 57, Down: 3, UpBits: uptime.UpBits &^ 0b111, DownBits: 0b111}
		}
		hours = append(hours, history.Period{
			Serving: history.Serving{Uptime: uptime, ControlPlane: history.ControlPlane{Millicores: meter, Mebibytes: meter, VolumeMebibytes: meter}},
			Unit:    history.Hour, Start: start, Life: 60, Measured: 60, Capacity: history.Amounts{Millicores: 76_000, Mebibytes: 76 * 4096},
			Figures: history.Figures{
				Machines: []history.Machines{machines("g4dn.4xlarge", 2, 16), machines("m6i.xlarge", 5, 4), machines("r6i.2xlarge", 3, 8)},
				Details:  history.Details{Use: gauge, Requests: gauge, Pods: history.PodGauge{Minutes: 60, Sum: 60 * 280, Peak: 301, Source: fleet.PodsFromTenantMetrics}},
			},
		})
	}
	return hours
}
