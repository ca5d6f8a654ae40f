package fleetgauges

import "github.com/prometheus/client_golang/prometheus"

var descriptions []*prometheus.Desc

// No label names a cluster, and an organization has a series only while its value is not 0.
var (
	organizations     = describe("fleet_organizations", "Live organizations.")
	projects          = describe("fleet_projects", "Live projects.")
	namespaces        = describe("fleet_namespaces", "Live namespaces.")
	unknownNamespaces = describe("fleet_unknown_namespaces_clusters", "Live clusters whose namespaces are unknown, and so are missing from fleetview_fleet_namespaces.")

	clusters        = describe("fleet_clusters", "Live clusters, by status.", "status")
	versionClusters = describe("fleet_version_clusters", "Live clusters, by the Kubernetes version that their Shoot runs.", "version")
	attention       = describe("fleet_attention_clusters", "Live clusters that need attention, the muted ones too.")
	counted         = describe("fleet_counted_clusters", "Clusters that belong in the totals: awake, and either ready or with a Shoot that has once been created.")
	stale           = describe("fleet_stale_clusters", "Counted clusters without a snapshot within three inventory intervals.")
	unmeasured      = describe("fleet_unmeasured_clusters", "Clusters that were never collected, are not monitored or are lost, and so are missing from the totals.")
	notMonitored    = describe("fleet_not_monitored_clusters", "Counted clusters for which Gardener runs no Prometheus.")
	failing         = describe("fleet_failing_clusters", "Counted clusters whose last collection failed, by kind of failure.", "kind")
	seedCounted     = describe("fleet_seed_counted_clusters", "Counted clusters that are monitored, by seed.", "seed")
	seedFailing     = describe("fleet_seed_failing_clusters", "Counted clusters whose last collection failed, by seed.", "seed")

	nodes             = describe("fleet_nodes", "Nodes of counted clusters.")
	readyNodes        = describe("fleet_ready_nodes", "Ready nodes of counted clusters.")
	pods              = describe("fleet_pods", "Unfinished pods of counted clusters.")
	exactPods         = describe("fleet_exact_pods", "The part of fleetview_fleet_pods that comes from an exact source.")
	allocatablePods   = describe("fleet_allocatable_pods", "Pods that the nodes of counted clusters have room for.")
	allocatableCPU    = describe("fleet_allocatable_cpu_cores", "Allocatable CPU of counted clusters.")
	allocatableMemory = describe("fleet_allocatable_memory_bytes", "Allocatable memory of counted clusters.")
	unknownPods       = describe("fleet_unknown_pods_clusters", "Clusters that are missing from fleetview_fleet_pods, the unmeasured ones too.")
	unknownCapacity   = describe("fleet_unknown_capacity_clusters", "Clusters that are missing from a sum of what is allocatable, the unmeasured ones too.")

	openFindings = describe("fleet_open_findings", "Open drift findings, by kind. Absent until reconcile has run.", "kind")
	unjudged     = describe("fleet_unjudged_differences", "Differences that the last reconcile could call neither agreement nor drift. Absent until it has run.")

	minorUpgrades         = describe("fleet_forced_minor_upgrade_clusters", "Live clusters that Gardener will force to another minor version of Kubernetes within 14 days.")
	obstructedUpgrades    = describe("fleet_obstructed_upgrade_clusters", "Live clusters with a forced upgrade within 14 days that has an obstacle.")
	unpredictableUpgrades = describe("fleet_unpredictable_upgrade_clusters", "Live clusters whose forced upgrades cannot be predicted, and so are in neither of the other two gauges.")

	failingChecks         = describe("fleet_failing_check_clusters", "Live clusters that fail a check.", "check", "owner")
	unknownChecks         = describe("fleet_unknown_check_clusters", "Live clusters for which a check is unknown.", "check", "owner")
	causes                = describe("fleet_cause_clusters", "Live clusters that need attention, the muted ones too, by cause and by who has to fix it.", "cause", "owner")
	freeShoots            = describe("fleet_seed_free_shoots", "Shoots that a seed still has room for. Absent for a seed without a limit.", "seed")
	seedUncounted         = describe("fleet_seed_free_shoots_at_most", "1 if Shoots that we cannot see may take some of fleetview_fleet_seed_free_shoots, else 0.", "seed")
	organizationAttention = describe("fleet_organization_attention_clusters", "An organization's clusters that need attention. Absent if 0.", "organization")
	organizationUpgrades  = describe("fleet_organization_forced_upgrade_clusters", "An organization's clusters with a forced upgrade within 14 days. Absent if 0.", "organization")

	heartbeatAge      = describe("heartbeat_age_seconds", "Time since a worker last reported. Absent if it never has.", "worker")
	heartbeatInterval = describe("heartbeat_interval_seconds", "The interval that a worker last reported.", "worker")
	heartbeatFault    = describe("heartbeat_fault", "1 if a worker reports that it cannot record its results, else 0.", "worker")
	heartbeatOverdue  = describe("heartbeat_overdue", "1 if a worker's heartbeat is missing or older than three intervals, else 0.", "worker")
)

func describe(name, help string, labels ...string) *prometheus.Desc {
	description := prometheus.NewDesc("fleetview_"+name, help, labels, nil)
	descriptions = append(descriptions, description)
	return description
}
