// Package report is what listing-client prints for the benchmark to read.
package report

// Report covers the readings that follow the warm-up.
type Report struct {
	Counts Counts
	// WallMs has the time of each reading.
	WallMs []float64
	// CPUMs is the whole process's user and system time, per reading.
	CPUMs float64
	// Bytes is the size of the response bodies per reading, for the side that can see it.
	Bytes float64
}

// Counts are what both sides must agree on.
type Counts struct {
	Nodes, NodesReady int
	// PoolNodes is keyed by worker name, and Pods by namespace. Neither holds a zero.
	PoolNodes, Pods map[string]int

	PodsAllocatable, CPUAllocatableM, MemoryAllocatableMi int64
}
