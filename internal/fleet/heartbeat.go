package fleet

import "time"

// Worker is a part of the collector that has a heartbeat.
type Worker string

// The workers.
const (
	WorkerCatalog   Worker = "catalog"
	WorkerInventory Worker = "inventory"
	WorkerReconcile Worker = "reconcile"
)

// Heartbeat is a worker's last sign of life.
type Heartbeat struct {
	Worker Worker
	// Beat is nil, and Interval zero, if the worker has never reported.
	Beat     *time.Time
	Interval time.Duration
	// Mock means that the collector makes its numbers up.
	Mock bool
	// Central means that it asks a central store, and not each shoot.
	Central bool
	Overdue bool
	// Fault says why the worker cannot record its results, and is empty if it can.
	Fault string
}

// Expected is false for a worker that this source does not have: gardener has no reconcile.
func (h Heartbeat) Expected() bool { return h.Worker != "" }

// Freshness says how far the numbers can be trusted.
type Freshness struct {
	// Now is the database's clock, from which every age is measured.
	Now                           time.Time
	Catalog, Inventory, Reconcile Heartbeat
	// Readings has an entry for each of the garden's resources that a sync has tried to read.
	Readings map[Resource]Reading
}

// NoCollector reports whether no `collector run` is up. One that is reports every few seconds. The catalog's
// allowance is the shorter one, so if both workers have been silent for that long, it need not take three rounds to tell.
func (f Freshness) NoCollector() bool {
	return f.Inventory.Overdue || (f.Catalog.Overdue && f.Catalog.Beat != nil && f.Now.Sub(OrZero(f.Inventory.Beat)) > 3*f.Catalog.Interval)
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
