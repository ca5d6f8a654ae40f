package shootmetrics

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/fleetview-dev/fleetview/common/promresolver"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// Moment is one step of a history. A nil field was unknown at the time.
type Moment struct {
	At time.Time
	Resources
	ReceiveBytesPerSecond, TransmitBytesPerSecond *float64
	PodSource                                     fleet.PodSource
	Gaps                                          Gaps
	Jobs                                          Jobs
}

// ErrCutShort comes with the newest moments of a history, if any, when the shoot answered and there was no time left for the others.
var ErrCutShort = errors.New("the range is too large to be read in time")

// ReadHistory returns what a whole shoot used over a range, oldest first. Its network
// is that of its nodes. It asks as a Past does, and asks nothing of a workerless shoot.
func ReadHistory(ctx context.Context, target promresolver.Target, r Range) ([]Moment, error) {
	return readHistory(ctx, target, r, scope(target.Matcher).clusterHistory())
}

// historyReading is one kind of history.
type historyReading struct {
	families families
	// plan returns what to ask of a shoot of some size, and into how many batches that shares namespaces out.
	plan   func(size) (groups []group, batches int)
	decode func(a *answer, batches int) Moment
}

func (s scope) clusterHistory() historyReading {
	f := s.nodeAndPodFamilies()
	f[cores] = s.eachCore()
	f[hostInterfaces] = s.hostCounter("receive", ownInterfaces)
	plan := func(z size) ([]group, int) {
		traffic := 7 * z[hostInterfaces]
		return slices.Concat(s.nodeStateGroups(z), s.podGroups(z), s.useGroups(z), []group{
			groupOf(traffic, part{"receive", sum(s.nodeTraffic("receive", past))}),
			groupOf(traffic, part{"transmit", sum(s.nodeTraffic("transmit", past))}),
			groupOf(traffic, part{"network_nodes", countOf("instance", s.nodeTraffic("receive", past))}),
			groupOf(5*z.nodes(), part{"network_targets", countOf("instance", fresh(s.selector("up", JobCadvisor)))}, part{"unseen_interfaces", s.unseenInterfaces()}),
		}), 0
	}
	return historyReading{f, plan, func(a *answer, _ int) Moment { return a.clusterMoment() }}
}

func (a *answer) clusterMoment() Moment {
	pods, jobs := a.pods()
	moment := Moment{
		Resources:             Resources{Cores: sumOf(a.valuesBy("cpu", "kind", maxCores)), MemoryBytes: a.optional("memory", maxMemoryBytes)},
		ReceiveBytesPerSecond: a.optional("receive", maxBytesPerSecond), TransmitBytesPerSecond: a.optional("transmit", maxBytesPerSecond),
		Gaps: Gaps{
			Cores: a.coverageOf("cpu_nodes", "exporters"), MemoryBytes: a.coverageOf("memory_nodes", "exporters"),
			Network: a.coverageOf("network_nodes", "network_targets"), Pods: pods.Coverage,
			OtherInterfaces: a.has("unseen_interfaces"),
		},
	}
	if moment.MemoryBytes == nil && a.withoutNodes(jobs) {
		moment = idle()
	} else if !a.knowsNodes() {
		moment = Moment{}
	}
	moment.Pods = pods.total()
	moment.PodSource = pods.Source
	moment.Jobs = jobs
	return moment
}

// readHistory reads the newest moments first, so that those are there if time runs out.
func readHistory(ctx context.Context, target promresolver.Target, r Range, reading historyReading) ([]Moment, error) {
	if target.Shoot.Workerless {
		return workerlessHistory(target.Shoot.Created, r), nil
	}
	p := &Past{Target: target}
	var history []Moment
	for left := r.Points(); left > 0; {
		older, points, err := p.newestMoments(ctx, r.slice(0, left), reading)
		if err != nil && p.Requests > 1 && errors.Is(ctx.Err(), context.DeadlineExceeded) {
			return history, ErrCutShort
		}
		if err != nil {
			return nil, err
		}
		history = append(older, history...)
		left -= points
	}
	return history, nil
}

// newestMoments reads as much of a range as should be read at once, and says how many points that is.
func (p *Past) newestMoments(ctx context.Context, r Range, reading historyReading) (moments []Moment, points int, _ error) {
	pointsIn := func(length time.Duration) int { return int(length/r.Step) + 1 }
	length, z, err := p.survey(ctx, reading.families, r.End, r.End.Sub(r.Start), func(length time.Duration, z size) bool {
		groups, _ := reading.plan(z)
		return pointsThatFit(groups...) >= pointsIn(length)
	})
	if err != nil {
		return nil, 0, err
	}
	r = r.slice(r.Points()-pointsIn(length), r.Points())
	groups, batches := reading.plan(z)
	within := func(piece Range) limits { return historyLimits(piece, batches) }
	err = p.read(ctx, r, p.requests(r, groups), within, func(at time.Time, a *answer) {
		if moments == nil { // not sooner, or each request that waits would hold a megabyte
			moments = make([]Moment, 0, r.maxMoments())
		}
		moment := reading.decode(a, batches)
		moment.At = at
		moments = append(moments, moment)
	})
	return moments, r.Points(), err
}

// workerlessHistory can answer for the past because Gardener never lets a shoot become workerless.
func workerlessHistory(created time.Time, r Range) []Moment {
	var history []Moment
	for at := range r.Past() {
		if !at.Before(created) {
			moment := idle()
			moment.At = at
			moment.PodSource = noPods().Source
			history = append(history, moment)
		}
	}
	return history
}

func idle() Moment {
	return Moment{Resources: nothing(), ReceiveBytesPerSecond: new(0.0), TransmitBytesPerSecond: new(0.0)}
}
