package shootmetrics

import "fmt"

// A pod may ask for any amount, so only a value that is no number is refused.
const anyAmount = 1e30

// reservedParts sums requests, and limits if asked to, by some labels, kind and resource, as the scheduler
// counts them: the containers with the sidecars, or the largest init container if that is
// more, and then the overhead. A finished pod keeps its series but reserves nothing.
// current selects the series that count. Only those of a fresh pod are summed in any case.
func (s scope) reservedParts(by string, withLimits bool, current func(string) string) part {
	const (
		pod       = "namespace,pod,kind,resource"
		container = "namespace,pod,container"
	)
	// named reads several metrics at once, and keeps the part of the name that tells them apart.
	// It heeds staleness markers, because a pod can come back under its name with other containers.
	named := func(pattern, label string) string {
		selector := s.selector("", JobTenantMetrics, fmt.Sprintf(`__name__=~"tenant_kube_pod_%s"`, pattern))
		return fmt.Sprintf(`max by(%s,container)(label_replace(%s,%q,"$1","__name__",".+_%s"))`, pod, current(selector), label, pattern)
	}
	kinds := "(requests)"
	if withLimits {
		kinds = "(requests|limits)"
	}
	app, inits := named("container_resource_"+kinds, "kind"), named("init_container_resource_"+kinds, "kind")
	overhead := named("overhead_(cpu|memory)_.+", "resource")
	started := func(matchers ...string) string {
		return recent(s.selector("tenant_kube_pod_init_container_info", JobTenantMetrics, matchers...))
	}
	isSidecar := started(`restart_policy="Always"`)
	sidecars := fmt.Sprintf("(%s and on(%s)%s)", inits, container, isSidecar)

	perPod := []part{
		{"reserved", fmt.Sprintf("max by(%[1]s)(sum by(%[1]s)(%s or %s) or %s)", pod, app, sidecars, inits)},
		{"overhead_requests", overhead},
		// An init container runs beside the sidecars that come before it. That matters only if it is larger than
		// the pod's containers. Whether it is itself a sidecar shows only once a kubelet has reported on it.
		{"init_order", fmt.Sprintf("(%[1]s unless on(%[2]s)%[3]s unless %[1]s<=on(%[4]s)group_left()sum by(%[4]s)(%[5]s)) and on(%[4]s)%[6]s"+
			" or %[1]s unless on(%[2]s)%[7]s", inits, container, isSidecar, pod, app, sidecars, started())},
	}
	if withLimits {
		// A pod without a limit gets none from its overhead.
		limits := recent(s.selector("", JobTenantMetrics, `__name__=~"tenant_kube_pod_(init_)?container_resource_limits"`))
		perPod = append(perPod, part{"overhead_limits", fmt.Sprintf("%s and on(namespace,pod,resource)%s>0", overhead, limits)})
	}
	unfinished := fresh(s.phases(JobTenantMetrics, unfinishedPhases)) + "==1"
	return part{expression: fmt.Sprintf("sum by(%s,kind,resource)((%s) and on(namespace,pod)%s)", by, join(perPod), unfinished)}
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
	n.CoresRequested, n.CoresLimit = reserved("requests", "cpu"), reserved("limits", "cpu")
	n.MemoryBytesRequested, n.MemoryBytesLimit = reserved("requests", "memory"), reserved("limits", "memory")
	n.InitOrder = a.namesIn("init_order")
}
