package fleetstore

import (
	"fmt"
	"time"

	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// Freshness says how far the numbers can be trusted.
type Freshness struct {
	// Now is the database's clock, from which every age is measured.
	Now                           time.Time
	Catalog, Inventory, Reconcile fleet.Heartbeat
	Readings                      fleet.Readings
}

// NoCollector reports whether no `collector run` is up. One that is reports every few seconds. The catalog's
// allowance is the shorter one, so if both workers have been silent for that long, it need not take three rounds to tell.
func (f Freshness) NoCollector() bool {
	return f.Inventory.Overdue || (f.Catalog.Overdue && f.Catalog.Beat != nil && fleet.OrZero(f.Inventory.Beat).Before(f.Catalog.Cutoff))
}

// GardenRead returns when all Shoots were last read, or nil.
func (f Freshness) GardenRead() *time.Time {
	if f.Reconcile.Expected() {
		return f.Reconcile.Beat
	}
	return f.Catalog.Beat
}

// OpenFindings returns a count of open findings, or nil if it is 0 only because nobody has looked.
func (f Freshness) OpenFindings(count int64) *int64 {
	if count == 0 && f.Reconcile.Beat == nil {
		return nil
	}
	return &count
}

// Forecast reports whether forced upgrades have been predicted, and are kept up to date.
func (f Freshness) Forecast() bool { return f.Readings.AllowForecast() && !f.stopped() }

// stopped allows for a sync that fails before it can say why, and for Fundament's sync without a garden.
func (f Freshness) stopped() bool { return f.Catalog.Overdue || f.Reconcile.Overdue }

// Gaps says what is unknown or out of date because the garden is not being read, in sentences.
func (f Freshness) Gaps() []string {
	if f.stopped() && len(f.Readings) > 0 {
		return append(f.ResourceGaps(), "A heartbeat is overdue, so all that comes from the garden may be out of date.")
	}
	return f.ResourceGaps()
}

// ResourceGaps is Gaps for the pages, which have banners of their own for the heartbeats.
func (f Freshness) ResourceGaps() (gaps []string) {
	if len(f.Readings) == 0 {
		return []string{"No sync has read the garden yet, so the seeds' health and forced upgrades are unknown."}
	}
	for _, needed := range []struct {
		resource fleet.Resource
		gives    string
	}{
		{fleet.ResourceShoots, "the Shoots' errors and forced upgrades"},
		{fleet.ResourceSeeds, "the seeds' conditions"},
		{fleet.ResourceProfiles, "forced upgrades"},
		{fleet.ResourceNamespacedProfiles, "the forced upgrades of Shoots that use one"},
	} {
		switch reading := f.Readings[needed.resource]; {
		case reading.Denied:
			gaps = append(gaps, fmt.Sprintf("The collector may not list and watch %s, so %s are unknown. Upgrade the chart fleetview-garden.", needed.resource, needed.gives))
		case reading.Error != "":
			gaps = append(gaps, fmt.Sprintf("The collector cannot read %s, so %s may be out of date: %s", needed.resource, needed.gives, reading.Error))
		}
	}
	return gaps
}
