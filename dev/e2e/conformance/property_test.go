//go:build e2e

package conformance

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"

	"github.com/fleetview-dev/fleetview/dev/shootseries"
	"github.com/fleetview-dev/fleetview/internal/shootmetrics"
)

const randomScenes = 60

// dice draws the parts of a scene.
type dice struct{ *rand.Rand }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

// within returns a time in a span, and in the part of it that a history covers.
func (d dice) within(s span) time.Duration {
	latest := min(s.Since, historyLength+2*minute)
	return s.Until + time.Duration(1+d.Int64N(max(1, (latest-s.Until).Milliseconds()-1)))*time.Millisecond
}

// life begins and ends with its parent's, or in between.
func (d dice) life(parent span) span {
	if d.oneIn(2) {
		parent.Since = d.within(parent)
	}
	if d.oneIn(3) {
		parent.Until = d.within(parent)
	}
	return parent
}

func (d dice) outage(in span) span {
	start := d.within(in)
	return span{Since: start, Until: max(in.Until, start-time.Duration(10+d.IntN(600))*second)}
}

// randomScene has churn in any case. Those with an even seed have faults too.
func randomScene(seed uint64) shootseries.Scene {
	d, s := dice{rand.New(rand.NewPCG(seed, 0))}, small()
	s.Seed, s.Doubled, s.Unrestricted = seed, d.oneIn(3), d.oneIn(4)
	if d.oneIn(2) {
		s.CacheAge = func(ago time.Duration) time.Duration {
			return time.Duration(rand.New(rand.NewPCG(seed, uint64(ago))).IntN(15_000)) * time.Millisecond
		}
	}
	for range d.IntN(4) {
		// As on Gardener, each node runs a system pod.
		life := d.life(shootseries.Always)
		addDaemon(&s, addNode(&s, life), life)
	}
	for range d.IntN(5) {
		node := s.Nodes[d.IntN(len(s.Nodes))]
		life, finishes, waits := d.life(node.Life), d.oneIn(4), d.oneIn(6)
		for range 1 + d.IntN(8) {
			pod := addPods(&s, 1, node.Name, life)
			pod.Cores, pod.Spec.HostNetwork = 0.1+d.Float64(), d.oneIn(8)
			switch {
			case waits:
				pod.Node = ""
			case finishes:
				pod.Life.Until, pod.Finished = node.Life.Until, life.Until
			case d.oneIn(4):
				pod.Spec.InitContainers, pod.Spec.Overhead = []corev1.Container{sidecar("proxy", 1+d.Int64N(999)), container("setup", 100)}, amounts(50)
			case d.oneIn(4):
				pod.Spec.InitContainers = []corev1.Container{container("setup", 1+d.Int64N(999))}
			case d.oneIn(4):
				pod.Restarted = d.within(life)
			case d.oneIn(3):
				pod.Busy = d.outage(life)
			}
		}
	}
	if seed%2 == 0 {
		d.addFaults(&s)
	}
	return s
}

func (d dice) addFaults(s *shootseries.Scene) {
	if d.oneIn(2) {
		s.Restart = d.outage(shootseries.Always)
	}
	if d.oneIn(3) {
		s.Down = spans{[]string{"kube-state-metrics", "tenant-metrics"}[d.IntN(2)]: d.outage(shootseries.Always)}
	}
	for i, node := range s.Nodes {
		if job := []string{"node-exporter", "kube-kubelet", "cadvisor", "tenant-cadvisor"}[d.IntN(4)]; d.oneIn(2) {
			s.Nodes[i].Down = spans{job: d.outage(node.Life)}
		} else if d.oneIn(2) {
			s.Nodes[i].Dead = d.outage(node.Life)
		}
	}
}

// settling reports whether something is so new, or so short-lived, that it may lack the two scrapes that a rate needs.
func settling(s shootseries.Scene, ago time.Duration) bool {
	lately := func(event time.Duration) bool { return event > 0 && event >= ago && event <= ago+2*minute }
	return slices.ContainsFunc(s.Nodes, func(n shootseries.Node) bool { return lately(n.Life.Since) || lately(n.Life.Until) }) ||
		slices.ContainsFunc(s.Pods, func(p shootseries.Pod) bool { return lately(p.Life.Since) || lately(p.Restarted) })
}

func TestRandomScenesAreTrueOrFlagged(t *testing.T) {
	scenes := make([]shootseries.Scene, randomScenes)
	for i := range scenes {
		scenes[i] = randomScene(uint64(i + 1))
	}
	onEachStore(t, scenes, func(t *testing.T, all []loaded) {
		for _, l := range all {
			t.Run(fmt.Sprint("seed ", l.Seed), func(t *testing.T) {
				check := func(r reading, ago time.Duration, what string) {
					l.assertTrueOrFlagged(t, r, ago, what)
					if l.Seed%2 == 1 && !settling(l.Scene, ago) {
						assert.Empty(t, r.flagged(), "%s, %s ago", what, ago)
					}
				}
				for ago, past := range l.history(t, step) {
					check(past, ago, inHistory)
					if l.Seed%2 == 1 {
						assert.False(t, past["pods"].flagged(), "churn raises no alarm, %s ago", ago)
					}
				}
				for ago := time.Duration(0); ago < historyLength; ago += 170 * second {
					now, jobs := l.now(t, ago)
					check(now, ago, current)
					assert.NotContains(t, []shootmetrics.JobState{jobs.KubeState, jobs.TenantMetrics}, shootmetrics.JobFrozen, "%s ago", ago)
				}
			})
		}
	})
}
