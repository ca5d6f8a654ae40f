package main

import (
	"context"
	"math"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/history"
	historystore "github.com/fleetview-dev/fleetview/internal/history/store"
)

const day = 24 * time.Hour

// sizeAMonthAgo has the organizations that have grown or shrunk much. The others have grown by a tenth.
var sizeAMonthAgo = map[string]float64{"transit": 0.45, "waterworks": 0.7, "customs": 1.4}

// past is a cluster as it is today, from which its earlier hours are made up.
type past struct {
	path  string
	shoot landscape.Shoot
	now   time.Time
}

// writePast stores this month and the last, up to the hour that the collector reads itself.
// Asking the simulator for that many minutes would take a quarter of an hour.
func (d *demo) writePast(ctx context.Context) error {
	admin, err := pgx.Connect(ctx, d.database.AdminURL())
	if err != nil {
		return err
	}
	defer admin.Close(ctx)
	now := time.Now()
	months := history.Span{Start: history.Month.Floor(now.AddDate(0, 0, -31)), End: history.Hour.Floor(now)}
	return pgx.BeginFunc(ctx, admin, func(tx pgx.Tx) error {
		store := historystore.New(tx)
		lives, err := store.Lives(ctx, historystore.Scope{}, months)
		if err != nil {
			return err
		}
		for _, life := range lives {
			path := life.OrganizationName + "/" + life.ClusterName
			if shoot := d.shoots[path]; shoot != nil && !shoot.NoSecret && shoot.Fault == landscape.NoFault {
				hours := past{path, *shoot, now}.hours(history.Hour.Covering(months.Within(life.Whole())), life.Whole())
				if err := store.Put(ctx, historystore.Update{Life: life, Hours: hours, Now: now}); err != nil {
					return err
				}
			}
		}
		_, err = tx.Exec(ctx, "UPDATE fleetview.history_status SET installed = $1", months.Start)
		return err
	})
}

// forgetBacklog is for after `collector history`, which leaves a month for `collector run` to read. writePast has stored that.
func (d *demo) forgetBacklog(ctx context.Context) error {
	admin, err := pgx.Connect(ctx, d.database.AdminURL())
	if err != nil {
		return err
	}
	defer admin.Close(ctx)
	_, err = admin.Exec(ctx, "UPDATE fleetview.history_status SET waiting_hours = 0, blocked_hours = 0; UPDATE fleetview.history_turns SET unread_hours = 0")
	return err
}

func (p past) hours(within, life history.Span) (hours []history.Period) {
	random := rand.New(rand.NewPCG(uint64(idOf(p.path).ID()), 0))
	for start := within.Start; start.Before(within.End); start = start.Add(time.Hour) {
		var sleeps []history.Span
		var minutes []history.Minute
		switch age := p.now.Sub(start); {
		case p.shoot.Hibernated && (age < 3*time.Hour || start.Hour() < 7 || start.Hour() >= 18 || start.Weekday()%6 == 0):
			sleeps = []history.Span{history.Hour.Around(start)}
		// One Prometheus lost its disk for three days, and one organization's were away for an afternoon.
		case p.path == "weather/production" && age > 17*day && age < 20*day, strings.HasPrefix(p.path, "customs/") && age > 3*day && age < 3*day+6*time.Hour:
		case age < 2*time.Hour && !p.shoot.Hibernated:
			continue
		default:
			figures := p.figures(start, random)
			for minute := range 60 {
				minutes = append(minutes, history.Minute{Start: start.Add(time.Duration(minute) * time.Minute), Figures: figures})
			}
		}
		hour := history.NewHour(start, life, sleeps, minutes)
		hour.Serving = p.probes(start, life, minutes).In(start)
		hours = append(hours, hour)
	}
	return hours
}

// probes has one for each minute that was measured.
func (p past) probes(hour time.Time, life history.Span, measured []history.Minute) history.Probes {
	probes := history.Probes{Span: history.Hour.Around(hour), Minutes: make([]history.ProbedMinute, 60)}
	meter := func(amount int64) history.Meter { return history.Meter{Minutes: 1, Sum: amount} }
	for i, minute := range measured {
		if life.Contains(minute.Start) {
			probes.Minutes[i] = history.ProbedMinute{Probe: p.probe(minute.Start), Requests: history.ControlPlane{
				Millicores: meter(landscape.ControlPlaneCores * 1000), Mebibytes: meter(landscape.ControlPlaneMemory >> 20), VolumeMebibytes: meter(landscape.ControlPlaneVolumes >> 20),
			}}
		}
	}
	return probes
}

// probe gives one seed two outages, and one cluster a short one every third day.
func (p past) probe(at time.Time) history.Probe {
	age := history.Hour.Floor(p.now).Sub(at)
	lasts := func(began, length time.Duration) bool {
		return age <= began && age > began-length
	}
	switch {
	case p.shoot.ProbeFails != nil:
		return history.Unproven
	case p.shoot.Seed == "eu-central-1" && (lasts(5*time.Hour+20*time.Minute, 47*time.Minute) || lasts(9*day, 12*time.Minute)),
		p.path == "harbour/batch" && age%(3*day) > day && age%(3*day) <= day+2*time.Minute:
		return history.Down
	}
	return history.Up
}

func (p past) figures(at time.Time, random *rand.Rand) (f history.Figures) {
	organization, _, _ := strings.Cut(p.path, "/")
	then, known := sizeAMonthAgo[organization]
	if !known {
		then = 0.9
	}
	size := math.Pow(then, float64(p.now.Sub(at))/float64(30*day))
	busy := 0.95 + 0.1*random.Float64() + 0.3*math.Cos(2*math.Pi*float64(at.Hour()-13)/24)
	if at.Weekday()%6 == 0 {
		busy *= 0.75
	}

	var used history.Amounts
	for i := range int(math.Ceil(size * float64(len(p.shoot.Nodes)))) {
		node := p.shoot.Nodes[i%len(p.shoot.Nodes)]
		f.Machines = append(f.Machines, history.Machines{Type: node.MachineType, Nodes: 1, Amounts: history.Amounts{Millicores: node.CPUMillis, Mebibytes: node.MemoryBytes >> 20}})
		used.Millicores += int64(1000 * node.CPUUsed * busy)
		used.Mebibytes += int64(float64(node.MemoryUsedBytes>>20) * (0.8 + 0.2*busy))
	}
	pods := int64(size * float64(len(p.shoot.Pods)) * (0.82 + 0.1*busy))
	f.Use = history.GaugeOf(used, true)
	f.Pods = history.PodGauge{Minutes: 1, Sum: pods, Peak: pods, Source: fleet.PodsFromKubelet}
	if p.shoot.TenantMetrics == landscape.Up {
		f.Requests = history.GaugeOf(history.Amounts{Millicores: 250 * pods, Mebibytes: 256 * pods}, true)
		f.Pods.Source = fleet.PodsFromTenantMetrics
	}
	return f
}
