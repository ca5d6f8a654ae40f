package shootmetrics

import (
	"context"
	"fmt"
	"time"

	"github.com/fleetview-dev/fleetview/common/promresolver"
)

// Moment is one step of a history. A nil field was unknown at the time.
type Moment struct {
	At time.Time
	Resources
	ReceiveBytesPerSecond, TransmitBytesPerSecond *float64
	PodSource                                     PodSource
	Gaps                                          Gaps
	Jobs                                          Jobs
}

// ReadHistory returns what a whole shoot used over a range, oldest first. Its network
// is that of its nodes. It makes one request, or none for a workerless shoot.
func ReadHistory(ctx context.Context, target promresolver.Target, r Range) ([]Moment, error) {
	s := scope(target.Matcher)
	queries := pack(append(s.clusterParts(),
		part{"receive", sum(s.nodeTraffic("receive", past))},
		part{"transmit", sum(s.nodeTraffic("transmit", past))},
		part{"network_targets", countOf("instance", fresh(s.selector("up", JobCadvisor)))},
		part{"network_nodes", countOf("instance", s.nodeTraffic("receive", past))},
	))
	return readHistory(ctx, target, queries, r, historyLimits(r, 0), (*answer).clusterMoment)
}

// clusterParts are a whole shoot's CPU, memory and pods over a range.
func (s scope) clusterParts() []part {
	return append(s.commonParts(systemAndOthers), s.exporterPart(),
		part{"cpu", sum(s.nodeCPU(past))},
		part{"cpu_nodes", countOf("node", s.ratedExporters(past))},
		part{"memory", sum(s.nodeMemory())},
		part{"memory_nodes", countOf("node", s.nodeMemory())},
	)
}

func (a *answer) clusterMoment() Moment {
	pods, jobs := a.pods()
	moment := Moment{
		Resources:             Resources{Cores: a.optional("cpu", maxCores), MemoryBytes: a.optional("memory", maxMemoryBytes)},
		ReceiveBytesPerSecond: a.optional("receive", maxBytesPerSecond), TransmitBytesPerSecond: a.optional("transmit", maxBytesPerSecond),
		Gaps: Gaps{
			Cores: a.coverageOf("cpu_nodes", "exporters"), MemoryBytes: a.coverageOf("memory_nodes", "exporters"),
			Network: a.coverageOf("network_nodes", "network_targets"), Pods: pods.Coverage,
		},
	}
	if moment.MemoryBytes == nil && a.withoutNodes(jobs) {
		moment = idle()
	} else if !a.knowsNodes() {
		moment = Moment{}
	}
	moment.Pods, moment.PodSource, moment.Jobs = pods.total(), pods.Source, jobs
	return moment
}

// systemAndOthers sums a value per namespace into two. That is all that the pod rule
// tells apart, and a series for each namespace would make a long range's answer too large.
func systemAndOthers(perNamespace string) string {
	return fmt.Sprintf(`label_replace(sum by(group)(label_replace(label_replace(%s,"group","OTHERS","namespace",".+"),`+
		`"group","$1","namespace","(kube-system)")),"namespace","$1","group","(.*)")`, perNamespace)
}

func readHistory(ctx context.Context, target promresolver.Target, queries []string, r Range, within limits, decode func(*answer) Moment) (history []Moment, _ error) {
	if target.Shoot.Workerless {
		return workerlessHistory(target.Shoot.Created, r), nil
	}
	err := r.read(ctx, target, queries, within, func(at time.Time, a *answer) {
		if history == nil { // not sooner, or each request that waits would hold a megabyte
			history = make([]Moment, 0, r.maxMoments())
		}
		moment := decode(a)
		moment.At = at
		history = append(history, moment)
	})
	if err != nil {
		return nil, err
	}
	return history, nil
}

// workerlessHistory can answer for the past because Gardener never lets a shoot become workerless.
func workerlessHistory(created time.Time, r Range) []Moment {
	var history []Moment
	for at := range r.Past() {
		if !at.Before(created) {
			moment := idle()
			moment.At, moment.PodSource = at, noPods().Source
			history = append(history, moment)
		}
	}
	return history
}

func idle() Moment {
	return Moment{Resources: nothing(), ReceiveBytesPerSecond: new(0.0), TransmitBytesPerSecond: new(0.0)}
}
