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
	// Cutoff is the time before which a beat is Overdue.
	Cutoff time.Time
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
