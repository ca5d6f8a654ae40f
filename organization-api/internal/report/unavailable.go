package report

import (
	"slices"

	"github.com/fleetview-dev/fleetview/common/shootmetrics"
	"github.com/fleetview-dev/fleetview/organization-api/internal/live"
	organizationv1 "github.com/fleetview-dev/fleetview/proto/organization/v1"
)

const (
	measureCPU     = organizationv1.Measure_MEASURE_CPU
	measureMemory  = organizationv1.Measure_MEASURE_MEMORY
	measurePods    = organizationv1.Measure_MEASURE_PODS
	measureNetwork = organizationv1.Measure_MEASURE_NETWORK
)

var obstacleMessages = map[live.Obstacle]string{
	live.Unreachable:  "The cluster's monitoring cannot be read right now.",
	live.NotReady:     "The cluster is not ready.",
	live.Hibernated:   "The cluster is hibernated.",
	live.NotMonitored: "The cluster is for testing, and has no monitoring.",
	live.Ambiguous:    "A namespace of this project has the same name on the cluster as another, so their usage cannot be told apart.",
}

// need is a measure of an answer, the job that supplies it, and whether it did.
type need struct {
	measure organizationv1.Measure
	job     string
	met     bool
}

// sharedNeeds are the same for a cluster's current numbers and a project's.
func sharedNeeds(u shootmetrics.Usage) []need {
	n := u.Namespaces
	return []need{
		{organizationv1.Measure_MEASURE_CAPACITY, shootmetrics.JobKubeState,
			u.Capacity.Cores != nil && u.Capacity.MemoryBytes != nil && u.Capacity.Pods != nil},
		{measureNetwork, shootmetrics.JobTenantCadvisor, n.ReceiveBytesPerSecond != nil && n.TransmitBytesPerSecond != nil},
		{organizationv1.Measure_MEASURE_NAMESPACE_PODS, shootmetrics.JobTenantMetrics, u.Pods.ByNamespace != nil},
		{organizationv1.Measure_MEASURE_NAMESPACE_USAGE, shootmetrics.JobTenantCadvisor, n.Cores != nil && n.MemoryBytes != nil},
		{organizationv1.Measure_MEASURE_NAMESPACE_REQUESTS, shootmetrics.JobTenantMetrics, n.CoresRequested != nil},
	}
}

// explain groups the needs that were not met by their cause: the obstacle, or else each missing job.
func explain(cluster live.Cluster, obstacle live.Obstacle, needs []need) []*organizationv1.Unavailable {
	var causes []*organizationv1.Unavailable
	for _, need := range needs {
		if need.met {
			continue
		}
		cause := &organizationv1.Unavailable{ClusterId: new(cluster.ID.String()), Reason: &obstacle, Message: new(obstacleMessages[obstacle])}
		if obstacle == live.None {
			cause.Reason, cause.Job = organizationv1.UnavailableReason_UNAVAILABLE_REASON_JOB_MISSING.Enum(), &need.job
			cause.Message = new("The cluster's monitoring has no data from the job " + need.job + ".")
		}
		i := slices.IndexFunc(causes, func(known *organizationv1.Unavailable) bool { return known.GetJob() == cause.GetJob() })
		if i < 0 {
			i, causes = len(causes), append(causes, cause)
		}
		causes[i].Measures = append(causes[i].Measures, need.measure)
	}
	return causes
}
