package shootmetrics

import "fmt"

// A pod may ask for any amount, so only a value that is no number is refused.
const anyAmount = 1e30

// The kinds of amounts that a reading sums, as patterns.
const (
	requestsOnly      = "(requests)"
	requestsAndLimits = "(requests|limits)"
)

const (
	perPod       = "namespace,pod,kind,resource"
	perContainer = "namespace,pod,container"
)

// reservations builds the parts on what pods reserve, as the scheduler counts it: the containers
// with the sidecars, or the largest init container if that is more, and then the overhead.
type reservations struct {
	scope
	app, inits, overheads string
	// unfinished selects the pods that count. A finished one keeps its series, but reserves nothing.
	unfinished string
}

// reservations takes two functions that select the series that count: of the amounts, and of the pods' phases.
// The first must heed staleness markers, because a pod can come back under its name with other containers.
func (s scope) reservations(kinds string, amounts, phases func(string) string) reservations {
	// named reads several metrics at once, and keeps the part of the name that tells them apart.
	named := func(pattern, label string) string {
		return fmt.Sprintf(`max by(%s,container)(label_replace(%s,%q,"$1","__name__",".+_%s"))`, perPod, amounts(s.reservationSelector(pattern)), label, pattern)
	}
	return reservations{
		scope:      s,
		app:        named(appMetrics(kinds), "kind"),
		inits:      named("init_"+appMetrics(kinds), "kind"),
		overheads:  named("overhead_(cpu|memory)_.+", "resource"),
		unfinished: phases(s.phases(JobTenantMetrics, unfinishedPhases)) + "==1",
	}
}

func appMetrics(kinds string) string { return "container_resource_" + kinds }

func (s scope) reservationSelector(pattern string) string {
	return s.selector("", JobTenantMetrics, fmt.Sprintf(`__name__=~"tenant_kube_pod_%s"`, pattern))
}

func (r reservations) startedInits(matchers ...string) string {
	return recent(r.selector("tenant_kube_pod_init_container_info", JobTenantMetrics, matchers...))
}

func (r reservations) isSidecar() string { return r.startedInits(`restart_policy="Always"`) }

func (r reservations) sidecars() string {
	return fmt.Sprintf("(%s and on(%s)%s)", r.inits, perContainer, r.isSidecar())
}

// reserved has the kind "unseen" for a pod whose containers ask for nothing, unless it is known to be
// BestEffort. Such a pod has resources of its own, for which kube-state-metrics has no series.
func (r reservations) reserved() part {
	bestEffort := recent(r.selector("tenant_kube_pod_status_qos_class", JobTenantMetrics, `qos_class="BestEffort"`)) + "==1"
	unseen := fmt.Sprintf(`label_replace(group by(namespace,pod)(%s unless on(namespace,pod)%s),"kind","unseen","","")`,
		recent(r.phases(JobTenantMetrics, `phase="Running"`)), bestEffort)
	return part{"reserved", fmt.Sprintf("max by(%[1]s)(sum by(%[1]s)(%s or %s) or %s) or on(namespace,pod)%s", perPod, r.app, r.sidecars(), r.inits, unseen)}
}

func (r reservations) overhead() part { return part{"overhead_requests", r.overheads} }

// overheadOfLimits leaves out a pod without a limit, which gets none from its overhead.
func (r reservations) overheadOfLimits() part {
	limits := recent(r.reservationSelector("(init_)?container_resource_limits"))
	return part{"overhead_limits", fmt.Sprintf("%s and on(namespace,pod,resource)%s>0", r.overheads, limits)}
}

// initOrder finds the pods whose sum is not known. An init container runs beside the sidecars that come before it. That matters
// only if it is larger than the pod's containers. Whether it is itself a sidecar shows only once a kubelet has reported on it.
func (r reservations) initOrder() part {
	return part{"init_order", fmt.Sprintf("(%[1]s unless on(%[2]s)%[3]s unless %[1]s<=on(%[4]s)group_left()sum by(%[4]s)(%[5]s)) and on(%[4]s)%[6]s"+
		" or %[1]s unless on(%[2]s)%[7]s", r.inits, perContainer, r.isSidecar(), perPod, r.app, r.sidecars(), r.startedInits())}
}

// sumBy sums some of the parts above over the unfinished pods, by some labels, kind and resource.
func (r reservations) sumBy(labels string, parts ...part) part {
	return part{expression: fmt.Sprintf("sum by(%s,kind,resource)((%s) and on(namespace,pod)%s)", labels, join(parts), r.unfinished)}
}

// readReserved fills in the requests and the limits.
func (a *answer) readReserved(n *NamespaceUsage) {
	a.splitBy("reserved", "kind")
	for _, name := range []string{"reserved/requests", "reserved/limits", "overhead_requests", "overhead_limits"} {
		a.splitBy(name, "resource")
	}
	reserved := func(kind, resource string) PerNamespace {
		values := a.valuesBy("reserved/"+kind+"/"+resource, "namespace", anyAmount)
		for namespace, overhead := range a.valuesBy("overhead_"+kind+"/"+resource, "namespace", anyAmount) {
			values[namespace] += overhead
		}
		return values
	}
	n.CoresRequested = reserved("requests", "cpu")
	n.CoresLimit = reserved("limits", "cpu")
	n.MemoryBytesRequested = reserved("requests", "memory")
	n.MemoryBytesLimit = reserved("limits", "memory")
	n.Doubts[InitOrder] = a.namesIn("init_order")
	n.Doubts[PodResources] = a.namesIn("reserved/unseen")
}
