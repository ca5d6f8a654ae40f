package fleetgauges

import "github.com/prometheus/client_golang/prometheus"

var descriptions []*prometheus.Desc

// No label names a cluster or an organization, so the number of series does not grow with the fleet.
var (
	organizations = describe("fleet_organizations", "Live organizations.")
	projects      = describe("fleet_projects", "Live projects.")
	namespaces    = describe("fleet_namespaces", "Live namespaces.")

	clusters        = describe("fleet_clusters", "Live clusters, by status.", "status")
	versionClusters = describe("fleet_version_clusters", "Live clusters, by the Kubernetes version that their Shoot runs.", "version")
	attention       = describe("fleet_attention_clusters", "Live clusters that are unhealthy, in error or lost.")
	counted         = describe("fleet_counted_clusters", "Ready, awake clusters: those that are collected and add to the totals.")
	stale           = describe("fleet_stale_clusters", "Ready, awake clusters without a snapshot within three inventory intervals.")
	unmeasured      = describe("fleet_unmeasured_clusters", "Ready, awake clusters that were never collected, and so are missing from the totals.")
	failing         = describe("fleet_failing_clusters", "Ready, awake clusters whose last collection failed, by kind of failure.", "kind")
	seedCounted     = describe("fleet_seed_counted_clusters", "Ready, awake clusters, by seed.", "seed")
	seedFailing     = describe("fleet_seed_failing_clusters", "Ready, awake clusters whose last collection failed, by seed.", "seed")

	nodes             = describe("fleet_nodes", "Nodes of ready, awake clusters.")
	readyNodes        = describe("fleet_ready_nodes", "Ready nodes of ready, awake clusters.")
	pods              = describe("fleet_pods", "Unfinished pods of ready, awake clusters.")
	exactPods         = describe("fleet_exact_pods", "The part of fleetview_fleet_pods that comes from an exact source.")
	allocatablePods   = describe("fleet_allocatable_pods", "Pods that the nodes of ready, awake clusters have room for.")
	allocatableCPU    = describe("fleet_allocatable_cpu_cores", "Allocatable CPU of ready, awake clusters.")
	allocatableMemory = describe("fleet_allocatable_memory_bytes", "Allocatable memory of ready, awake clusters.")

	openFindings = describe("fleet_open_findings", "Open drift findings, by kind. Absent until reconcile has run.", "kind")

	heartbeatAge      = describe("heartbeat_age_seconds", "Time since a worker last reported. Absent if it never has.", "worker")
	heartbeatInterval = describe("heartbeat_interval_seconds", "The interval that a worker last reported.", "worker")
	heartbeatOverdue  = describe("heartbeat_overdue", "1 if a worker's heartbeat is missing or older than three intervals, else 0.", "worker")
)

func describe(name, help string, labels ...string) *prometheus.Desc {
	description := prometheus.NewDesc("fleetview_"+name, help, labels, nil)
	descriptions = append(descriptions, description)
	return description
}
