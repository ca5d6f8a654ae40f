package report

import (
	"fmt"
	"slices"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/shootmetrics"
	"github.com/fleetview-dev/fleetview/organization-api/internal/live"
	organizationv1 "github.com/fleetview-dev/fleetview/proto/organization/v1"
)

type measure = organizationv1.Measure

const (
	measureCPU               = organizationv1.Measure_MEASURE_CPU
	measureMemory            = organizationv1.Measure_MEASURE_MEMORY
	measurePods              = organizationv1.Measure_MEASURE_PODS
	measureCapacity          = organizationv1.Measure_MEASURE_CAPACITY
	measureNetwork           = organizationv1.Measure_MEASURE_NETWORK
	measureNamespacePods     = organizationv1.Measure_MEASURE_NAMESPACE_PODS
	measureNamespaceUsage    = organizationv1.Measure_MEASURE_NAMESPACE_USAGE
	measureNamespaceRequests = organizationv1.Measure_MEASURE_NAMESPACE_REQUESTS

	reasonJobMissing = organizationv1.UnavailableReason_UNAVAILABLE_REASON_JOB_MISSING
	reasonJobFrozen  = organizationv1.UnavailableReason_UNAVAILABLE_REASON_JOB_FROZEN
	reasonPartial    = organizationv1.UnavailableReason_UNAVAILABLE_REASON_PARTIAL
	reasonInexact    = organizationv1.UnavailableReason_UNAVAILABLE_REASON_INEXACT
)

var reasonMessages = map[live.Reason]string{
	live.Unreachable:  "The cluster's monitoring cannot be read right now.",
	live.NotReady:     "The cluster is not ready.",
	live.Hibernated:   "The cluster is hibernated.",
	live.NotMonitored: "The cluster is for testing or self-hosted, and has no monitoring.",
	live.Pending:      "The cluster has not answered yet.",
	live.TooLarge:     "There is no room for the cluster's nodes and namespaces. Ask for this cluster alone, or again in a minute.",
	live.Ambiguous:    "A namespace of this project has the same name on the cluster as another, so their usage cannot be told apart.",
}

// need is a measure of an answer, the job that supplies it, and how far it did.
type need struct {
	measure  measure
	job      string
	met      bool
	coverage shootmetrics.Coverage
}

// causes gathers why one cluster's measures are unknown or inexact. Measures with the same cause share an entry.
type causes struct {
	cluster live.Cluster
	reason  live.Reason
	jobs    shootmetrics.Jobs
	list    []*organizationv1.Unavailable
}

func (c *causes) add(cause *organizationv1.Unavailable, measures ...measure) {
	i := slices.IndexFunc(c.list, func(known *organizationv1.Unavailable) bool { return known.GetMessage() == cause.GetMessage() })
	if i < 0 {
		cause.ClusterId = new(c.cluster.ID.String())
		i = len(c.list)
		c.list = append(c.list, cause)
	}
	c.list[i].Measures = append(c.list[i].Measures, measures...)
}

func (c *causes) check(needs ...need) {
	for _, n := range needs {
		switch {
		case c.reason != live.None:
			c.add(&organizationv1.Unavailable{Reason: new(c.reason), Message: new(reasonMessages[c.reason])}, n.measure)
		case n.coverage.Partial() && n.coverage.Covered > 0:
			c.add(partial(n.job, n.coverage,
				fmt.Sprintf("The job %s covers only %d of the cluster's %d nodes, so sums are lower bounds.", n.job, n.coverage.Covered, n.coverage.Nodes)), n.measure)
		case !n.met:
			c.add(c.missing(n.job), n.measure)
		}
	}
}

func (c *causes) missing(job string) *organizationv1.Unavailable {
	state := map[string]shootmetrics.JobState{shootmetrics.JobKubeState: c.jobs.KubeState, shootmetrics.JobTenantMetrics: c.jobs.TenantMetrics}[job]
	reason := reasonJobMissing
	message := fmt.Sprintf("The job %s is %s.", job, state)
	switch state {
	case shootmetrics.JobAbsent:
		message = "The cluster's monitoring has no data from the job " + job + "."
	case shootmetrics.JobUp:
		message = "The job " + job + " lacks this for at least one node."
	case shootmetrics.JobFrozen, shootmetrics.JobCutOff:
		reason = reasonJobFrozen
	}
	return &organizationv1.Unavailable{Reason: &reason, Job: &job, Message: &message}
}

func partial(job string, coverage shootmetrics.Coverage, message string) *organizationv1.Unavailable {
	cause := &organizationv1.Unavailable{Reason: reasonPartial.Enum(), Job: fleet.OrNil(job), Message: &message}
	if coverage.Nodes > 0 {
		cause.NodesCovered = &coverage.Covered
		cause.NodesTotal = &coverage.Nodes
	}
	return cause
}

// doubts explains each. A project's totals are the sums of its namespaces, so a doubt lowers those too.
var doubts = [shootmetrics.Doubts]struct {
	job, message       string
	measures, ofTotals []measure
}{
	shootmetrics.Young: {
		shootmetrics.JobTenantCadvisor, "A container has been scraped only once and has no rate yet, so CPU and traffic are lower bounds.",
		[]measure{measureNetwork, measureNamespaceUsage}, []measure{measureCPU},
	},
	shootmetrics.Sandboxed: {
		shootmetrics.JobTenantCadvisor, "A pod runs and shows no use. Under gVisor that needs a newer extension, so CPU and memory are lower bounds.",
		[]measure{measureNamespaceUsage}, []measure{measureCPU, measureMemory},
	},
	shootmetrics.InitOrder: {
		shootmetrics.JobTenantMetrics,
		"What a pod reserves depends on the kind or the order of its init containers, which is not known, so requests and limits are lower bounds.",
		[]measure{measureNamespaceRequests}, nil,
	},
	shootmetrics.PodResources: {
		shootmetrics.JobTenantMetrics, "A pod may have pod-level resources, which kube-state-metrics does not export, so requests and limits are lower bounds.",
		[]measure{measureNamespaceRequests}, nil,
	},
}

func (c *causes) doubt(doubt shootmetrics.Doubt, coverage shootmetrics.Coverage, namespaces []string, measures ...measure) {
	if doubts[doubt].job != shootmetrics.JobTenantCadvisor { // only that has a target on each node
		coverage = shootmetrics.Coverage{}
	}
	cause := partial(doubts[doubt].job, coverage, doubts[doubt].message)
	cause.Namespaces = namespaces
	c.add(cause, measures...)
}

func (c *causes) otherInterfaces() {
	c.add(&organizationv1.Unavailable{
		Reason: reasonInexact.Enum(), Job: new(shootmetrics.JobTenantCadvisor),
		Message: new("Without a current extension, traffic is that of eth0 alone. It is too low if there is an eth1."),
	}, measureNetwork)
}

func (c *causes) oldExtension() {
	c.add(partial(shootmetrics.JobTenantMetrics, shootmetrics.Coverage{},
		"The cluster's extension is too old to report sidecars, init containers and overhead, so requests and limits are lower bounds."), measureNamespaceRequests)
}

func (c *causes) hostTraffic() {
	c.add(&organizationv1.Unavailable{
		Reason: reasonInexact.Enum(), Job: new(shootmetrics.JobTenantMetrics),
		Message: new("The job tenant-metrics does not tell which pods are on the host's network, so a namespace's traffic may include its nodes'."),
	}, measureNetwork)
}

func (c *causes) cutShort(m measure) {
	c.add(&organizationv1.Unavailable{
		Reason:  new(live.TooLarge),
		Message: new("The cluster is too large for this range, so its older samples are missing. Ask for a shorter range, or a larger step."),
	}, m)
}
