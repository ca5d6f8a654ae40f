package shootmetrics

import "fmt"

// kube-state-metrics stays up and healthy when it stops hearing from the API server,
// so only other jobs can show that. A store that lacks them gives no such sign.

const (
	jobAPIServer      = "kube-apiserver"
	jobAPIServerProbe = "blackbox-apiserver"
)

// The kubelets count sandboxes, and so may differ from the API server by a few pods for good.
const (
	podSlack      = 3
	podSlackShare = 0.05
)

// lasting selects the series that are there now, and were three minutes ago, with values that pass the test.
func lasting(selector, test string) string {
	return fmt.Sprintf("(last_over_time(%[1]s[90s])%[2]s and last_over_time(%[1]s[90s] offset 3m)%[2]s)", selector, test)
}

func seenRecently(selector string) string { return fmt.Sprintf("last_over_time(%s[5m])", selector) }

func (s scope) apiServerParts() []part {
	best := func(selector string) string { return fmt.Sprintf("max(max_over_time(%s[3m]))", selector) }
	return []part{
		{"api_server", best(s.selector("up", jobAPIServer))},
		{"api_server_probe", best(s.selector("probe_success", jobAPIServerProbe))},
	}
}

// apiServerDown reports whether it has failed for three minutes. The probe goes through DNS and a load balancer, which
// kube-state-metrics does not. So it counts only if the API server is not scraped, and nor is a kubelet through it.
func (a *answer) apiServerDown() bool {
	if up, scraped := a.count("api_server", 1); scraped {
		return up == 0
	}
	success, probed := a.count("api_server_probe", 1)
	return probed && success == 0 && !a.has("kubelet_pods")
}

// kubeletPodsGroup has the least and the most pods that ran in the last three minutes. A kubelet
// that is new adds nothing to the first, and one that was down leaves the second unknown.
func (s scope) kubeletPodsGroup(z size) group {
	up := s.selector("up", JobKubelet)
	running := s.selector("kubelet_running_pods", JobKubelet)
	return groupOf(5*z.nodes(),
		part{"kubelet_pods_least", fmt.Sprintf("sum(min by(%s)(min_over_time(%s[3m]) and last_over_time(%[2]s[90s] offset 3m) and %[2]s))", kubeletLabels, running)},
		part{"kubelet_pods_most", fmt.Sprintf("sum(max by(%s)(max_over_time(%s[3m]))) and min(min_over_time(%s[3m]))==1", kubeletLabels, running, up)},
	)
}

// nodesDiffer has a value if one side has had more nodes for minutes than the other has seen
// at all. The two are scraped at different times, so any closer comparison would trip on scaling.
func (s scope) nodesDiffer() string {
	kubelets := s.selector("up", JobKubelet)
	known := fmt.Sprintf("(%s or vector(0))", countOf("node", seenRecently(s.selector("kube_node_info", JobKubeState))))
	// No kubelet means no node only in a store that has had some.
	discovered := fmt.Sprintf("(%s or 0*group(last_over_time(%s[1h])))", countOf(kubeletLabels, seenRecently(kubelets)), kubelets)
	// A node that has replaced another leaves the count as it was, and adds a name.
	names := fmt.Sprintf(`%s or label_replace(%s,%q,"$1","label_%[3]s","(.+)")`,
		lasting(s.selector("up", JobKubelet, hostnameLabel+`!=""`), ""), seenRecently(s.hostnames()), hostnameLabel)
	return fmt.Sprintf("%s>%s or %s>%[2]s or %[4]s>%s",
		countOf(kubeletLabels, lasting(kubelets, "")), known, countOf(hostnameLabel, names), countOf("node", lasting(s.readyNodes(), "==1")), discovered)
}

// runningByScrapes counts the pods that ran in the last five minutes, by the number of scrapes that saw them run.
func runningByScrapes(running string) string {
	return fmt.Sprintf(`max by(scrapes)(count_values by(instance)("scrapes",sum_over_time(%s[5m])>0))`, running)
}

// steadyPods returns how many pods ran, if a job has seen none start or stop for five minutes. Then all ran for as many scrapes.
func (a *answer) steadyPods(job string) (running int32, steady bool) {
	byScrapes := map[string]float64{} // which stays on the stack
	putValues(a, byScrapes, job+"_running_pods", "scrapes", maxPods)
	for scrapes, pods := range byScrapes {
		// With fewer, they may all have started just now.
		running = int32(pods)
		steady = len(byScrapes) == 1 && scrapes != "1" && scrapes != "2"
	}
	return running, steady
}

// podsDiffer reports whether a job's pods have stood still while the kubelets ran clearly more, or fewer.
func (a *answer) podsDiffer(job string, unfinished int32) bool {
	running, steady := a.steadyPods(job)
	least, _ := a.count("kubelet_pods_least", maxPods)
	most, bounded := a.count("kubelet_pods_most", maxPods)
	exceeds := func(more, fewer int32) bool { return float64(more-fewer) > max(podSlack, podSlackShare*float64(more)) }
	return steady && (exceeds(least, max(running, unfinished)) ||
		bounded && !a.kubeletCoverage().Partial() && exceeds(min(running, unfinished), most))
}
