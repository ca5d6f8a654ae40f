package shootmetrics

import "fmt"

// JobState says whether the series of a kube-state-metrics job can be trusted.
type JobState int

// A job is JobUp only if all its targets are up: the series of the others would be a part passed off as the whole.
const (
	JobAbsent JobState = iota
	JobDown
	JobTooOld
	// JobEmpty is up but exports nothing, while another job shows that there is
	// something to export. kube-state-metrics does this until its first list is in.
	JobEmpty
	JobUp
	// JobCutOff is up while the API server is not. kube-state-metrics then goes on serving its cache.
	JobCutOff
	// JobFrozen is up, and has disagreed with the kubelets for minutes.
	JobFrozen
)

// String completes the sentence "The job is".
func (s JobState) String() string {
	return [...]string{
		"absent", "down", "last scraped over 3 minutes ago", "up but exports nothing, though pods are running", "up",
		"up but may serve old data, since the API server has not answered for 3 minutes",
		"up but frozen: it has disagreed with the kubelets for minutes",
	}[s]
}

// Jobs is the state of the jobs behind a reading.
type Jobs struct {
	KubeState, TenantMetrics JobState
	// KubeletsReport is true if some kubelet that is up reports its running pods.
	KubeletsReport bool
}

// jobPart is 0 if no target was scraped recently, 1 if one is down, and 2 if all are up.
func (s scope) jobPart(job string) part {
	up := s.selector("up", job)
	return part{job, fmt.Sprintf("1+min(%s) or 0*min(%s)", fresh(up), up)}
}

func (a *answer) jobState(job string) JobState {
	switch scraped, present := a.count(job, 2); {
	case !present:
		return JobAbsent
	case scraped == 0:
		return JobTooOld
	case scraped == 1:
		return JobDown
	case a.apiServerDown():
		return JobCutOff
	}
	return JobUp
}

// kubeStateGroup tells whether the stock job's nodes can be trusted. It opens no pod's series.
func (s scope) kubeStateGroup(z size) group {
	return groupOf(16*z.nodes(), append(s.apiServerParts(),
		s.jobPart(JobKubeState),
		part{"nodes", countOf("node", s.nodes())},
		part{"nodes_differ", s.nodesDiffer()},
		part{"kubelet_pods", sum(s.kubeletPods())},
	)...)
}

// kubeState reads kubeStateGroup.
func (a *answer) kubeState() JobState {
	state := a.jobState(JobKubeState)
	running, _ := a.count("kubelet_pods", maxPods)
	switch {
	case state != JobUp:
		return state
	case !a.has("nodes") && running > 0:
		return JobEmpty
	case a.has("nodes_differ"):
		return JobFrozen
	}
	return JobUp
}
