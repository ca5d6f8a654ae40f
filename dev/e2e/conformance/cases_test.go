//go:build e2e

package conformance

import (
	"cmp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"

	"github.com/fleetview-dev/fleetview/dev/shootseries"
	"github.com/fleetview-dev/fleetview/internal/shootmetrics"
)

type values = map[string]float64

// testCase changes the small scene. All its numbers must be true or flagged, now and in its history.
type testCase struct {
	name   string
	change func(*shootseries.Scene)
	// want has values at the scene's end, to within 10% for rates. One that is flagged is the lower bound.
	want values
	// flagged lists all numbers that are flagged at the end.
	flagged string
	// steady has the values that each step of the history must have, unflagged.
	steady values
	// stock and ours are the states of the two kube-state-metrics jobs, unless that is up.
	stock, ours string
}

const (
	webUse      = "web cores, web memory, web receive, web transmit"
	webRates    = "web cores, web receive, web transmit"
	webReserved = "web limits, web memory requests, web requests"
	noStock     = "a nodes, allocatable, capacity, nodes, ready nodes"
	noOurs      = "pods, web limits, web memory requests, web pods, web receive, web requests, web transmit"
	neither     = "a nodes, allocatable, capacity, nodes, pods, ready nodes, web limits, web memory requests, web pods, web receive, web requests, web transmit"
)

var (
	frozen, cutOff = shootmetrics.JobFrozen.String(), shootmetrics.JobCutOff.String()
	bothFrozen     = spans{"kube-state-metrics": since(12 * minute), "tenant-metrics": since(12 * minute)}
)

func withInit(containers ...corev1.Container) func(*shootseries.Scene) {
	return func(s *shootseries.Scene) { s.Pods[1].Spec.InitContainers = containers }
}

var cases = []testCase{
	{name: "nothing is wrong", change: func(*shootseries.Scene) {},
		want:   values{"nodes": 2, "ready nodes": 2, "a nodes": 2, "allocatable": 8, "capacity": 8, "pods": 2, "web requests": 0.25, "web limits": 0.5},
		steady: values{"cores": 2, "memory": 8 * gib, "pods": 2, "receive": 10e6, "transmit": 5e6, "web cores": 0.5, "web memory": gib, "web pods": 1, "web receive": 10e6}},
	{name: "every exporter runs twice", change: func(s *shootseries.Scene) { s.Doubled = true },
		want: values{"nodes": 2, "allocatable": 8, "pods": 2, "web requests": 0.25}, steady: values{"cores": 2, "memory": 8 * gib, "web pods": 1}},
	{name: "stock Gardener", change: func(s *shootseries.Scene) { s.Lacks = []string{"tenant-metrics", "tenant-cadvisor"} }, ours: "absent",
		want: values{"pods": 2}, steady: values{"cores": 2},
		flagged: "pods, web cores, web limits, web memory, web memory requests, web pods, web receive, web requests, web transmit"},
	{name: "the last node has gone", change: func(s *shootseries.Scene) {
		s.Nodes[0].Life, s.Nodes[1].Life, s.Pods[0].Life, s.Pods[1].Life = until(9*minute), until(9*minute), until(9*minute), until(9*minute)
	}, want: values{"nodes": 0, "pods": 0, "cores": 0, "web cores": 0}},

	// A sum that lacks a part.
	{name: "a project's only pod is on a node whose cAdvisor is down", flagged: webUse,
		change: func(s *shootseries.Scene) { s.Nodes[1].Down = spans{"tenant-cadvisor": since(10 * minute)} }},
	{name: "that cAdvisor is up and shows nothing", change: func(s *shootseries.Scene) { s.Nodes[1].Blind = since(10 * minute) }, flagged: webUse},
	{name: "it does so in a store without kubelets", flagged: webUse,
		change: func(s *shootseries.Scene) { s.Nodes[1].Blind, s.Lacks = since(10*minute), []string{"kube-kubelet"} }},
	{name: "only cAdvisor knows a new node, and another's is down", change: func(s *shootseries.Scene) {
		s.Lacks, s.Frozen = []string{"kube-kubelet"}, spans{"kube-state-metrics": since(4 * minute)}
		s.Nodes[1].Down = spans{"cadvisor": since(10 * minute)}
		addDaemon(s, addNode(s, since(3*minute)), since(3*minute))
	}},
	{name: "a node runs no pod", change: func(s *shootseries.Scene) { addNode(s, shootseries.Always) }, steady: values{"web cores": 0.5}},
	{name: "the store drops the nodes' conditions", change: func(s *shootseries.Scene) { s.Lacks = []string{"kube_node_status_condition"} },
		flagged: "a nodes, allocatable, nodes, ready nodes"},
	{name: "one of two node-exporters is down", change: func(s *shootseries.Scene) { s.Nodes[1].Down = spans{"node-exporter": since(10 * minute)} },
		want: values{"cores": 1, "memory": 4 * gib, "capacity": 8}, flagged: "cores, memory"},
	{name: "so is kube-state-metrics", stock: "down", flagged: "a nodes, allocatable, capacity, cores, memory, nodes, ready nodes", change: func(s *shootseries.Scene) {
		s.Nodes[1].Down, s.Down = spans{"node-exporter": since(10 * minute)}, spans{"kube-state-metrics": since(10 * minute)}
	}},
	{name: "a node's own traffic is missing", change: func(s *shootseries.Scene) { s.Nodes[1].Down = spans{"cadvisor": since(10 * minute)} }},
	{name: "a node has no capacity yet", change: func(s *shootseries.Scene) { s.Nodes[1].NoStatus = true }, want: values{"nodes": 2}, flagged: "allocatable, capacity"},

	// A source that is up but blind.
	{name: "both are frozen, and 2 nodes and 10 pods came", stock: frozen, ours: frozen, want: values{"pods": 12}, flagged: neither, change: func(s *shootseries.Scene) {
		s.Frozen = bothFrozen
		addPods(s, 5, addNode(s, since(10*minute)), since(9*minute))
		addPods(s, 5, addNode(s, since(10*minute)), since(9*minute))
	}},
	{name: "the stock one is frozen, and a node went", stock: frozen, flagged: "a nodes, allocatable, capacity, cores, memory, nodes, ready nodes, " + webUse, change: func(s *shootseries.Scene) {
		s.Frozen = spans{"kube-state-metrics": since(12 * minute)}
		addNode(s, until(10*minute))
	}},
	{name: "the stock one is frozen, and a node was replaced", stock: frozen, flagged: noStock, change: func(s *shootseries.Scene) {
		s.Frozen = spans{"kube-state-metrics": since(12 * minute)}
		addNode(s, until(10*minute))
		addNode(s, since(10*minute))
	}},
	{name: "the stock one is frozen, and the last node went", stock: frozen, change: func(s *shootseries.Scene) {
		s.Frozen = spans{"kube-state-metrics": since(12 * minute)}
		s.Nodes[0].Life, s.Nodes[1].Life, s.Pods[0].Life, s.Pods[1].Life = until(9*minute), until(9*minute), until(9*minute), until(9*minute)
	}, flagged: "a nodes, allocatable, capacity, cores, memory, nodes, ready nodes, web cores, web limits, web memory, web memory requests, web receive, web requests, web transmit"},
	{name: "it has never seen a node, and no kubelet answers", stock: frozen, change: func(s *shootseries.Scene) {
		s.Frozen, s.Nodes[0].Life, s.Nodes[1].Life = spans{"kube-state-metrics": since(12 * minute)}, since(10*minute), since(10*minute)
		s.Pods[0].Life, s.Pods[1].Life = since(10*minute), since(10*minute)
		s.Nodes[0].Down, s.Nodes[1].Down = spans{"kube-kubelet": shootseries.Always}, spans{"kube-kubelet": shootseries.Always}
	}, flagged: noStock},
	{name: "an unrestricted one is frozen, and pods came", stock: frozen, want: values{"pods": 12}, flagged: noStock, change: func(s *shootseries.Scene) {
		s.Frozen, s.Unrestricted = spans{"kube-state-metrics": since(12 * minute)}, true
		addPods(s, 10, "node-0", since(9*minute))
	}},
	{name: "ours is frozen, and pods came", ours: frozen, want: values{"pods": 12}, flagged: noOurs, change: func(s *shootseries.Scene) {
		s.Frozen = spans{"tenant-metrics": since(12 * minute)}
		addPods(s, 10, "node-0", since(9*minute))
	}},
	{name: "ours is frozen, and pods went", ours: frozen, want: values{"pods": 2}, flagged: noOurs, change: func(s *shootseries.Scene) {
		s.Frozen = spans{"tenant-metrics": since(12 * minute)}
		addPods(s, 10, "node-0", until(9*minute))
	}},
	{name: "the API server is down", stock: cutOff, ours: cutOff, flagged: neither, change: func(s *shootseries.Scene) { s.APIServerDown = since(5 * minute) }},
	{name: "it has failed twice", change: func(s *shootseries.Scene) { s.APIServerDown = since(2 * minute) }},
	{name: "only its probe fails", change: func(s *shootseries.Scene) { s.ProbeFails = shootseries.Always }, want: values{"nodes": 2}, steady: values{"pods": 2}},
	{name: "that, where only kubelets are scraped through it", want: values{"nodes": 2}, steady: values{"pods": 2},
		change: func(s *shootseries.Scene) { s.ProbeFails, s.Lacks = shootseries.Always, []string{"kube-apiserver"} }},
	{name: "that, where nothing else vouches for it", stock: cutOff, ours: cutOff, flagged: neither,
		change: func(s *shootseries.Scene) {
			s.ProbeFails, s.Lacks = since(5*minute), []string{"kube-apiserver", "kube-kubelet"}
		}},
	{name: "a node and 8 pods come each minute", want: values{"nodes": 14, "pods": 98}, change: func(s *shootseries.Scene) {
		s.Seed = 1
		for ago := 3 * minute; ago < 15*minute; ago += minute {
			addPods(s, 8, addNode(s, since(ago)), since(ago))
		}
	}},
	{name: "a node with 10 pods is dead", want: values{"nodes": 3, "ready nodes": 2, "pods": 12}, steady: values{"pods": 12}, flagged: "cores, memory, " + webUse,
		change: func(s *shootseries.Scene) {
			addPods(s, 10, addNode(s, shootseries.Always), shootseries.Always)
			s.Nodes[2].Dead = since(15 * minute)
		}},
	{name: "10 pods wait for a node", change: func(s *shootseries.Scene) { addPods(s, 10, "", shootseries.Always) }, steady: values{"pods": 12}},
	{name: "the store has no kubelets and no probes", want: values{"nodes": 2}, steady: values{"pods": 2, "cores": 2, "web cores": 0.5},
		change: func(s *shootseries.Scene) { s.Lacks = []string{"kube-kubelet", "kube-apiserver", "blackbox-apiserver"} }},

	// Samples that outlive their object.
	{name: "a node and a pod ended without a marker 215 s ago", want: values{"nodes": 2, "a nodes": 2, "allocatable": 8, "pods": 2, "cores": 2, "web memory": gib, "web requests": 0.25},
		change: endedInRestart},
	{name: "so did their kubelet", ours: "absent", want: values{"pods": 2}, flagged: noOurs,
		change: func(s *shootseries.Scene) { endedInRestart(s); s.Lacks = []string{"tenant-metrics"} }},
	{name: "three nodes became two 100 s ago", want: values{"nodes": 2, "a nodes": 2, "cores": 2}, change: func(s *shootseries.Scene) { addNode(s, until(100*second)) }},
	{name: "nothing has been scraped for 4 minutes", change: func(s *shootseries.Scene) { s.Restart = since(4 * minute) },
		stock: shootmetrics.JobTooOld.String(), ours: shootmetrics.JobTooOld.String(), flagged: "a nodes, allocatable, capacity, cores, memory, nodes, pods, ready nodes, " +
			"web cores, web limits, web memory, web memory requests, web pods, web receive, web requests, web transmit"},

	// Requests.
	{name: "a native sidecar", change: withInit(sidecar("proxy", 1000)), want: values{"web requests": 1.25, "web limits": 2.5}},
	{name: "a large init container", change: withInit(container("small", 100), container("migrate", 2000)), want: values{"web requests": 2}},
	{name: "a small one beside a sidecar", change: withInit(sidecar("proxy", 1000), container("setup", 250)), want: values{"web requests": 1.25}},
	{name: "a large one after a sidecar", change: withInit(sidecar("proxy", 1000), container("migrate", 2000)), want: values{"web requests": 2}, flagged: webReserved},
	{name: "a sidecar that no kubelet has seen", change: func(s *shootseries.Scene) { withInit(sidecar("proxy", 1000))(s); s.Pods[1].Node = "" }, flagged: webReserved},
	{name: "overhead", change: func(s *shootseries.Scene) { s.Pods[1].Spec.Overhead = amounts(100) }, want: values{"web requests": 0.35, "web limits": 0.6}},
	{name: "overhead without a limit", want: values{"web requests": 0.35, "web limits": 0},
		change: func(s *shootseries.Scene) {
			s.Pods[1].Spec.Overhead, s.Pods[1].Spec.Containers[0].Resources.Limits = amounts(100), nil
		}},
	{name: "only pod-level resources", flagged: webReserved, change: func(s *shootseries.Scene) {
		s.Pods[1].Spec.Resources, s.Pods[1].Spec.Containers[0].Resources = &corev1.ResourceRequirements{Requests: amounts(500)}, corev1.ResourceRequirements{}
	}},
	{name: "no resources at all", change: func(s *shootseries.Scene) { s.Pods[1].Spec.Containers = nil }, want: values{"web requests": 0}},
	{name: "that, with the second release's extension", change: func(s *shootseries.Scene) { s.Pods[1].Spec.Containers, s.SecondExtension = nil, true },
		flagged: "web limits, web memory requests, web receive, web requests, web transmit"},
	{name: "a finished pod", change: func(s *shootseries.Scene) { addPods(s, 1, "node-0", shootseries.Always).Finished = 5 * minute }, want: values{"pods": 2, "web requests": 0.25}},
	{name: "the first release's extension", change: func(s *shootseries.Scene) { withInit(sidecar("proxy", 1000))(s); s.OldExtension = true },
		want: values{"web requests": 0.25, "web receive": 10e6}, steady: values{"pods": 2, "web cores": 0.5},
		flagged: "web limits, web memory requests, web receive, web requests, web transmit"},
	{name: "that, while the stock job is down", stock: "down", change: func(s *shootseries.Scene) {
		s.OldExtension, s.Down = true, spans{"kube-state-metrics": since(10 * minute)}
	}, flagged: noStock + ", web limits, web memory requests, web receive, web requests, web transmit"},
	{name: "a pod comes back under its name with another container", want: values{"web requests": 0.25}, change: func(s *shootseries.Scene) {
		s.Pods[1].Life = until(150 * second)
		pod := addPods(s, 1, "node-0", since(150*second))
		pod.Name, pod.Spec.Containers[0].Name = s.Pods[1].Name, "renamed"
	}},

	// What Gardener's own jobs drop.
	{name: "a gVisor pod beside another", change: func(s *shootseries.Scene) { addPods(s, 1, "node-0", shootseries.Always).Sandboxed = true },
		want: values{"web cores": 1, "web memory": 2 * gib}, steady: values{"web cores": 1, "web memory": 2 * gib}},
	{name: "a gVisor pod with the second release's extension", flagged: webUse, change: func(s *shootseries.Scene) {
		addPods(s, 1, "node-0", shootseries.Always).Sandboxed, s.SecondExtension = true, true
	}},
	{name: "half of the traffic is on eth1 and net1", change: twoInterfaces, want: values{"web receive": 10e6}, steady: values{"receive": 10e6, "web receive": 10e6}},
	{name: "eth1 with the second release's extension", change: func(s *shootseries.Scene) { twoInterfaces(s); s.SecondExtension = true }, flagged: "web receive, web transmit"},
	{name: "eth1 without the job tenant-cadvisor", change: func(s *shootseries.Scene) { twoInterfaces(s); s.Lacks = []string{"tenant-cadvisor"} }, flagged: webUse},
	{name: "no eth0, and no such job", flagged: webUse, steady: values{"receive": 10e6}, change: func(s *shootseries.Scene) {
		s.Nodes[0].Interfaces, s.Nodes[1].Interfaces, s.Lacks = values{"ens5": 1}, values{"ens5": 0.5, "ens6": 0.5}, []string{"tenant-cadvisor"}
	}},

	// Traffic and rates.
	{name: "eth0 has a virtual function", change: func(s *shootseries.Scene) { s.Nodes[1].Interfaces = values{"eth0": 1, "enP7s1": 1} }, steady: values{"receive": 10e6}},
	{name: "such a name is the only one", change: func(s *shootseries.Scene) { s.Nodes[1].Interfaces = values{"enP7s1": 1} }, steady: values{"receive": 10e6}},
	{name: "pods come onto the host's network", steady: values{"web receive": 10e6}, change: func(s *shootseries.Scene) {
		s.Seed = 2
		for ago := 4 * minute; ago < 20*minute; ago += 70 * second {
			pod := addPods(s, 1, "node-1", since(ago))
			pod.Spec.HostNetwork, pod.ReceiveBytesPerSecond = true, 0
		}
	}},
	{name: "the load doubled 6 minutes ago", change: func(s *shootseries.Scene) { s.Pods[1].Busy = since(6 * minute) }, want: values{"web cores": 1}},
	{name: "three idle pods on the host's network", want: values{"web receive": 10e6}, steady: values{"receive": 10e6, "web receive": 10e6}, change: func(s *shootseries.Scene) {
		for range 3 {
			pod := addPods(s, 1, "node-1", shootseries.Always)
			pod.Spec.HostNetwork, pod.ReceiveBytesPerSecond = true, 0
		}
	}},
	{name: "only pods on the host's network", change: func(s *shootseries.Scene) { s.Pods[1].Spec.HostNetwork = true }, steady: values{"receive": 10e6, "web receive": 0}},
	{name: "a counter is served 14 s late, and then on time", want: values{"web cores": 0.5}, steady: values{"web cores": 0.5}, change: func(s *shootseries.Scene) {
		s.CacheAge = func(ago time.Duration) time.Duration {
			return map[time.Duration]time.Duration{90 * second: 14 * second}[ago]
		}
	}},
	{name: "a pod has been scraped once", change: func(s *shootseries.Scene) { s.Pods[1].Life = since(50 * second) }, want: values{"web memory": gib}, flagged: webRates},
	{name: "a pod has been scraped twice", change: func(s *shootseries.Scene) { s.Pods[1].Life = since(110 * second) }, want: values{"web cores": 0.5}},
	{name: "a pod is replaced by another", steady: values{"web cores": 0.5, "web receive": 10e6, "web pods": 1},
		change: func(s *shootseries.Scene) {
			s.Pods[1].Life = until(10 * minute)
			addPods(s, 1, "node-1", since(10*minute))
		}},
	{name: "a container restarts", change: func(s *shootseries.Scene) { s.Pods[1].Restarted = 10 * minute }, steady: values{"web cores": 0.5, "web memory": gib}},
	{name: "a counter goes back to 0", change: func(s *shootseries.Scene) { s.Pods[1].Restarted, s.Pods[1].SameSeries = 3*minute, true }, want: values{"web cores": 0.5}},
	{name: "a node reboots", change: func(s *shootseries.Scene) { s.Nodes[0].Rebooted = 3 * minute }, want: values{"cores": 1}, flagged: "cores"},
}

func twoInterfaces(s *shootseries.Scene) {
	s.Nodes[1].Interfaces, s.Pods[1].Multihomed = values{"eth0": 0.5, "eth1": 0.5, "bond0": 1}, true
}

func endedInRestart(s *shootseries.Scene) {
	s.Restart = span{Since: 205 * second, Until: 160 * second}
	addPods(s, 1, addNode(s, until(200*second)), until(200*second))
}

func TestCases(t *testing.T) {
	scenes := make([]shootseries.Scene, len(cases))
	for i, c := range cases {
		scenes[i] = small()
		c.change(&scenes[i])
	}
	onEachStore(t, scenes, func(t *testing.T, all []loaded) {
		for i, c := range cases {
			t.Run(c.name, func(t *testing.T) { c.check(t, all[i]) })
		}
	})
}

func (c testCase) check(t *testing.T, l loaded) {
	now, jobs := l.now(t, 0)
	l.assertTrueOrFlagged(t, now, 0, current)
	assert.Equal(t, c.flagged, now.flagged())
	assert.Equal(t, []string{cmp.Or(c.stock, "up"), cmp.Or(c.ours, "up")}, []string{jobs.KubeState.String(), jobs.TenantMetrics.String()})
	assertValues(t, c.want, now, 0)

	// On VictoriaMetrics, how far a selector looks back depends on the step.
	for _, step := range []time.Duration{step, 10 * minute} {
		for ago, past := range l.history(t, step) {
			l.assertTrueOrFlagged(t, past, ago, inHistory)
			assertValues(t, c.steady, past, ago)
			for name := range c.steady {
				assert.False(t, past[name].flagged(), "%s, %s ago", name, ago)
			}
		}
	}
}

func assertValues(t *testing.T, want values, got reading, ago time.Duration) {
	t.Helper()
	for name, value := range want {
		tolerance := 1e-9
		if isRate(name) {
			tolerance += value / 10
		}
		if assert.NotNil(t, got[name].value, "%s, %s ago", name, ago) {
			assert.InDelta(t, value, *got[name].value, tolerance, "%s, %s ago", name, ago)
		}
	}
}

func isRate(name string) bool {
	return strings.HasSuffix(name, "cores") || strings.HasSuffix(name, "receive") || strings.HasSuffix(name, "transmit")
}
