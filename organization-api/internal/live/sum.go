package live

import (
	"maps"
	"math/big"
	"slices"
	"sync"
	"time"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/shootmetrics"
)

// Line is one measure of a time series.
type Line int

// The lines, and their number.
const (
	CPU Line = iota
	Memory
	Pods
	Receive
	Transmit
	Lines
)

// of returns a line's part of a moment.
func (l Line) of(m *shootmetrics.Moment) (value *float64, coverage shootmetrics.Coverage) {
	switch l {
	case CPU:
		return m.Cores, m.Gaps.Cores
	case Memory:
		return m.MemoryBytes, m.Gaps.MemoryBytes
	case Pods:
		return m.Pods, m.Gaps.Pods
	case Receive:
		return m.ReceiveBytesPerSecond, m.Gaps.Network
	}
	return m.TransmitBytesPerSecond, m.Gaps.Network
}

// lowering has the doubts that make each line a lower bound.
var lowering = [Lines][]shootmetrics.Doubt{
	CPU:      {shootmetrics.Young, shootmetrics.Sandboxed},
	Memory:   {shootmetrics.Sandboxed},
	Receive:  {shootmetrics.Young},
	Transmit: {shootmetrics.Young},
}

// Point is the sum over the clusters that knew a measure at one moment.
type Point struct {
	// UnixMilli has Prometheus's resolution.
	UnixMilli int64
	Value     float64
	// Partial means that it lacks a part, and is a lower bound.
	Partial bool
}

// Contribution says what one cluster has added to a time series. With a Reason, that is nothing.
type Contribution struct {
	Cluster Cluster
	Reason  Reason
	// Jobs is their state at the last moment.
	Jobs shootmetrics.Jobs
	// These are as in Gaps, at any moment.
	HostTraffic, OtherInterfaces bool
	// CutShort means that there was time for its newest moments only.
	CutShort bool
	Lines    [Lines]LineContribution
}

// LineContribution is one line of a Contribution. Each field is about any of its moments.
type LineContribution struct {
	Known   bool
	Doubted [shootmetrics.Doubts]bool
	// LeftOut means that others knew the measure while this cluster existed and did not.
	LeftOut bool
	Worst   shootmetrics.Coverage
}

// Series is the state of a Sum at one time.
type Series struct {
	// Points has no entry for a moment at which no cluster knew the measure.
	Points        [Lines][]Point
	PodSources    []fleet.PodSource
	Contributions []Contribution
}

// Sum adds up the histories of some clusters as they arrive. It keeps one number for each
// line and step, and one bit for each cluster, line and step. It is safe for concurrent use.
type Sum struct {
	Range shootmetrics.Range
	begun time.Time

	mutex sync.Mutex
	// steps has room for one more before and after the range, where a caching proxy may move it.
	steps         []step
	contributions []Contribution
	// known has, for each cluster and line, a bit for each step.
	known      [][Lines]big.Int
	podSources map[fleet.PodSource]bool
}

type step struct {
	unixMilli      int64
	values         [Lines]float64
	known, partial [Lines]bool
}

// NewSum returns a Sum in which all clusters are Pending.
func NewSum(over shootmetrics.Range, clusters []Cluster) *Sum {
	s := &Sum{
		Range: over, begun: time.Now(), steps: make([]step, over.Points()+2), known: make([][Lines]big.Int, len(clusters)),
		contributions: make([]Contribution, len(clusters)), podSources: map[fleet.PodSource]bool{},
	}
	for i, cluster := range clusters {
		s.contributions[i] = Contribution{Cluster: cluster, Reason: Pending}
	}
	return s
}

// Fail records why the cluster with this index adds nothing.
func (s *Sum) Fail(cluster int, reason Reason) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.contributions[cluster].Reason = reason
}

// Add adds the history of the cluster with this index. Each moment goes to the nearest step, so no answer can add steps.
func (s *Sum) Add(cluster int, moments []shootmetrics.Moment) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	c := &s.contributions[cluster]
	last := -1
	c.Reason = None
	for i := range moments {
		m := &moments[i]
		index := int((m.At.Sub(s.Range.Start) + s.Range.Step*3/2) / s.Range.Step)
		if index <= last || index >= len(s.steps) {
			continue
		}
		last = index
		c.Jobs = m.Jobs
		c.HostTraffic = c.HostTraffic || (m.Gaps.HostTraffic && m.ReceiveBytesPerSecond != nil)
		c.OtherInterfaces = c.OtherInterfaces || (m.Gaps.OtherInterfaces && m.ReceiveBytesPerSecond != nil)
		if m.Pods != nil {
			s.podSources[m.PodSource] = true
		}
		s.addMoment(cluster, index, m)
	}
}

// AddCutShort is Add for a history that lacks its older moments.
func (s *Sum) AddCutShort(cluster int, moments []shootmetrics.Moment) {
	s.mutex.Lock()
	s.contributions[cluster].CutShort = true
	s.mutex.Unlock()
	s.Add(cluster, moments)
}

func (s *Sum) addMoment(cluster, index int, m *shootmetrics.Moment) {
	sums := &s.steps[index]
	if sums.unixMilli == 0 {
		sums.unixMilli = m.At.UnixMilli()
	}
	for l := range Lines {
		value, coverage := l.of(m)
		own := &s.contributions[cluster].Lines[l]
		known := &s.known[cluster][l]
		lowerBound := coverage.Partial()
		for _, doubt := range lowering[l] {
			if m.Gaps.Doubted[doubt] {
				own.Doubted[doubt] = true
				lowerBound = true
			}
		}
		if coverage.Covered > 0 && coverage.Nodes-coverage.Covered > own.Worst.Nodes-own.Worst.Covered {
			own.Worst = coverage
		}
		if value != nil {
			own.Known = true
			sums.known[l] = true
			sums.values[l] += *value
			sums.partial[l] = sums.partial[l] || lowerBound
			known.SetBit(known, index, 1)
		}
	}
}

// Series returns what has been added so far.
func (s *Sum) Series() Series {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	series := Series{PodSources: slices.Sorted(maps.Keys(s.podSources)), Contributions: slices.Clone(s.contributions)}
	created := make([]int64, len(s.contributions))
	for i, c := range s.contributions {
		created[i] = c.Cluster.Created.UnixMilli()
	}
	for l := range Lines {
		series.Points[l] = make([]Point, 0, len(s.steps))
		for index, sums := range s.steps {
			if !sums.known[l] {
				continue
			}
			point := Point{UnixMilli: sums.unixMilli, Value: sums.values[l], Partial: sums.partial[l]}
			for i := range created {
				if s.known[i][l].Bit(index) == 0 && sums.unixMilli >= created[i] {
					point.Partial = true
					series.Contributions[i].Lines[l].LeftOut = true
				}
			}
			series.Points[l] = append(series.Points[l], point)
		}
	}
	return series
}

// outdated reports whether reading the range again, as it is now, could change the sum.
// A failure waits like an answer: the range itself may be what overloads that Prometheus.
func (s *Sum) outdated(over shootmetrics.Range, maxAge time.Duration) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	failed := func(c Contribution) bool { return c.Reason == Unreachable || c.Reason == Hibernated }
	return time.Since(s.begun) >= maxAge && (over.End.After(s.begun) || slices.ContainsFunc(s.contributions, failed))
}
