package fleet

// NodeFacts is what a cluster's nodes really are. It is stored as JSON, and searches name its keys.
type NodeFacts struct {
	// These count nodes by a property, most first. Nodes that are in none of a list's entries are unknown.
	Kubelets     []Tally `json:"kubelets,omitempty"`
	Systems      []Tally `json:"systems,omitempty"`
	Kernels      []Tally `json:"kernels,omitempty"`
	Runtimes     []Tally `json:"runtimes,omitempty"`
	MachineTypes []Tally `json:"machine_types,omitempty"`
	// Pressures counts the nodes by the condition that they have. One node can have several.
	Pressures []Tally `json:"pressures,omitempty"`
	// These are nil if Prometheus lacks the series.
	UnderPressure *int32 `json:"under_pressure,omitempty"`
	Cordoned      *int32 `json:"cordoned,omitempty"`

	Alerts []Alert `json:"alerts,omitempty"`
	// AlertsIncomplete means that more may be firing: there are too many, or a central store has none and so may not keep them.
	AlertsIncomplete bool `json:"alerts_incomplete,omitempty"`

	// Signals is nil in a snapshot of an earlier release.
	Signals *Signals `json:"signals,omitzero"`
}

// Tally is a number of nodes that have something in common.
type Tally struct {
	Value string `json:"value"`
	Nodes int32  `json:"nodes"`
}

// Alert is one that fires in a shoot's Prometheus.
type Alert struct {
	Name     string `json:"name"`
	Severity string `json:"severity,omitempty"`
}

// Untallied returns how many of the nodes are in none of the tallies.
func Untallied(nodes int32, tallies []Tally) int32 {
	for _, t := range tallies {
		nodes -= t.Nodes
	}
	return nodes
}
