package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/gardenconn"
	"github.com/fleetview-dev/fleetview/internal/history"
	"github.com/fleetview-dev/fleetview/internal/settings"
)

// CatalogSettings are those of the commands that keep the catalog synced.
type CatalogSettings struct {
	settings.Database
	gardenconn.Settings
	CatalogInterval settings.Duration `env:"CATALOG_INTERVAL" envDefault:"10s" help:"how often the catalog is synced with its source, such as 10s"`
	EventRetention  eventRetention    `env:"EVENT_RETENTION" envDefault:"2160h" help:"how long run and sync keep events, such as 2160h for 90 days; at least 24h"`
	ChecksDisabled  checkNames        `env:"CHECKS_DISABLED" help:"the checks to turn off, with commas between them, such as no_hibernation_schedule"`
}

// Settings are those of the commands that read shoots.
type Settings struct {
	CatalogSettings
	gardenconn.Prometheus
	Interval          settings.Duration `env:"INVENTORY_INTERVAL" envDefault:"15m" help:"how often each cluster is collected, such as 15m"`
	Timeout           settings.Duration `env:"INVENTORY_TIMEOUT" envDefault:"30s" help:"how long one cluster's query and store may take, such as 30s"`
	Workers           workerCount       `env:"INVENTORY_WORKERS" envDefault:"64" help:"how many clusters one process collects at once, from 1 to 1000"`
	ReconcileInterval settings.Duration `env:"RECONCILE_INTERVAL" envDefault:"5m" help:"how often Shoots are compared with the database, such as 5m"`
	Backfill          wholeHours        `env:"HISTORY_BACKFILL" envDefault:"720h" help:"how far back history is read, in whole hours, such as 720h for 30 days; 0 reads none"`
	Retention         retention         `env:"HISTORY_RETENTION" envDefault:"18288h" help:"how long run keeps daily history, such as 18288h for 25 months; at least 840h. Months are kept for good"`
	settings.Process
}

type wholeHours struct{ time.Duration }

func (w *wholeHours) UnmarshalText(text []byte) (err error) {
	w.Duration, err = time.ParseDuration(string(text))
	if err != nil || w.Duration < 0 || w.Duration%time.Hour != 0 {
		return fmt.Errorf("%q is not a whole number of hours", text)
	}
	return nil
}

type retention struct{ time.Duration }

func (r *retention) UnmarshalText(text []byte) (err error) {
	r.Duration, err = parseRetention(text, history.HoursKept)
	return err
}

type eventRetention struct{ time.Duration }

func (r *eventRetention) UnmarshalText(text []byte) (err error) {
	r.Duration, err = parseRetention(text, 24*time.Hour)
	return err
}

// parseRetention has a minimum, because 6m is minutes and would delete what cannot be read again.
func parseRetention(text []byte, least time.Duration) (time.Duration, error) {
	length, err := time.ParseDuration(string(text))
	if err != nil || length < least {
		return 0, fmt.Errorf("%q is not a duration of at least %.0fh (m means minutes, and a month is 744h)", text, least.Hours())
	}
	return length, nil
}

type workerCount int

func (w *workerCount) UnmarshalText(text []byte) error {
	count, err := strconv.Atoi(string(text))
	if err != nil || count < 1 || count > 1000 {
		return fmt.Errorf("%q is not a whole number in range", text)
	}
	*w = workerCount(count)
	return nil
}

type checkNames []fleet.CheckName

func (c *checkNames) UnmarshalText(text []byte) error {
	for name := range strings.FieldsSeq(strings.ReplaceAll(string(text), ",", " ")) {
		if !slices.Contains(fleet.CheckNames(), fleet.CheckName(name)) {
			return fmt.Errorf("%q is none of %v", name, fleet.CheckNames())
		}
		*c = append(*c, fleet.CheckName(name))
	}
	return nil
}
