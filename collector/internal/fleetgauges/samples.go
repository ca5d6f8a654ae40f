package fleetgauges

import (
	"cmp"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetstore"
)

// unknown is the label of clusters without a seed or a version.
const unknown = "unknown"

type series struct {
	description *prometheus.Desc
	// labels is empty where the gauge has fewer.
	labels [2]string
}

// samples holds each series that is known. Adding 0 makes one known, so that
// a graph tells "none" from "no data".
type samples map[series]float64

func (s samples) add(description *prometheus.Desc, label string, value int64) {
	s[labelled(description, cmp.Or(label, unknown), "")] += float64(value)
}

func labelled(description *prometheus.Desc, first, second string) series {
	return series{description, [2]string{first, second}}
}

func (r reading) samples() samples {
	s := samples{}
	summary := fleetstore.Summarize(r.groups)
	for description, value := range map[*prometheus.Desc]*int64{
		organizations: &r.organizations, projects: &summary.Projects,
		namespaces: summary.Namespaces.Value(), unknownNamespaces: new(summary.Namespaces.Missing()),
		attention: &summary.NeedingAttention, counted: &summary.Counted, stale: &summary.Stale,
		unmeasured: new(summary.Nodes.Missing()), notMonitored: &summary.NotMonitored,
		unknownPods: new(summary.Pods.Missing()), unknownCapacity: new(summary.CapacityMissing()), unjudged: r.unjudged,
		nodes: summary.Nodes.Value(), readyNodes: summary.NodesReady.Value(),
		pods: summary.Pods.Value(), exactPods: summary.ExactPods(), allocatablePods: summary.PodsAllocatable.Value(),
	} {
		if value != nil {
			s[series{description: description}] = float64(*value)
		}
	}
	if mebibytes := summary.MemoryMebibytes.Value(); mebibytes != nil {
		s[series{description: allocatableMemory}] = float64(*mebibytes) * (1 << 20)
	}
	if millicores := summary.CPUMillicores.Value(); millicores != nil {
		s[series{description: allocatableCPU}] = float64(*millicores) / 1000
	}
	if u := r.upgrades; u != nil {
		for description, value := range map[*prometheus.Desc]int64{minorUpgrades: u.Minor, obstructedUpgrades: u.Obstructed, unpredictableUpgrades: u.Unpredictable} {
			s[series{description: description}] = float64(value)
		}
	}
	s.addBreakdowns(summary, r.groups)
	s.addFindings(r)
	s.addByOwner(r, summary.Problems)
	s.addRoom(r.seeds)
	for _, heartbeat := range []fleet.Heartbeat{r.Catalog, r.Inventory, r.Reconcile} {
		if heartbeat.Expected() {
			s.addHeartbeat(heartbeat, r.Freshness)
		}
	}
	return s
}

func (s samples) addBreakdowns(summary fleetstore.Summary, groups []*fleetstore.Group) {
	for _, status := range fleet.LiveStatuses() {
		s.add(clusters, string(status), 0)
	}
	for _, slice := range summary.ByStatus {
		s.add(clusters, string(slice.Key), slice.Clusters)
	}
	for _, slice := range summary.ByVersion {
		s.add(versionClusters, slice.Key, slice.Clusters)
	}
	for _, kind := range fleet.FailureKinds() {
		s.add(failing, string(kind), 0)
	}
	for _, failure := range summary.Failures {
		s.add(failing, string(failure.Kind), failure.Clusters)
	}
	// A cluster that is not monitored cannot fail, and would only dilute its seed's share of failures.
	for _, seed := range fleetstore.SliceBy(groups, func(g *fleetstore.Group) (string, bool) { return g.Seed, g.Counted && g.Monitored }) {
		s.add(seedCounted, seed.Key, seed.Counted)
		s.add(seedFailing, seed.Key, seed.Failing)
	}
}

// addByOwner has what lets an alert reach the right team.
func (s samples) addByOwner(r reading, problems []fleetstore.Problem) {
	for _, check := range r.checks {
		s[labelled(failingChecks, string(check.Name), string(check.Owner))] = float64(check.Clusters[fleet.Failing])
		s[labelled(unknownChecks, string(check.Name), string(check.Owner))] = float64(check.Clusters[fleet.Unknown])
	}
	for _, cause := range fleet.Causes() {
		s[labelled(causes, string(cause), string(cause.Owner()))] = 0
	}
	for _, problem := range problems {
		s[labelled(causes, string(problem.Cause), string(problem.Cause.Owner()))] += float64(problem.Clusters)
	}
	for _, organization := range r.troubled {
		if organization.NeedingAttention > 0 {
			s.add(organizationAttention, organization.Name, organization.NeedingAttention)
		}
		if organization.Upgrading > 0 {
			s.add(organizationUpgrades, organization.Name, organization.Upgrading)
		}
	}
}

func (s samples) addRoom(seeds map[string]fleet.Seed) {
	for name, seed := range seeds {
		if free := seed.FreeShoots(); free != nil {
			s.add(freeShoots, name, *free)
			s.add(seedUncounted, name, 0)
		}
		if seed.FreeAtMost() {
			s.add(seedUncounted, name, 1)
		}
	}
}

func (s samples) addFindings(r reading) {
	if r.Reconcile.Beat != nil {
		for _, kind := range fleet.DriftKinds() {
			s.add(openFindings, string(kind), 0)
		}
	}
	for kind, findings := range r.findings {
		s.add(openFindings, string(kind), findings)
	}
}

func (s samples) addHeartbeat(heartbeat fleet.Heartbeat, at fleetstore.Freshness) {
	worker := string(heartbeat.Worker)
	s.add(heartbeatOverdue, worker, 0)
	if heartbeat.Overdue {
		s.add(heartbeatOverdue, worker, 1)
	}
	s.add(heartbeatFault, worker, 0)
	if heartbeat.Fault != "" {
		s.add(heartbeatFault, worker, 1)
	}
	if heartbeat.Beat != nil {
		s[labelled(heartbeatAge, worker, "")] = max(0, at.Now.Sub(*heartbeat.Beat).Seconds())
		s[labelled(heartbeatInterval, worker, "")] = heartbeat.Interval.Seconds()
	}
}
