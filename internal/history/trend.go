package history

import (
	"errors"
	"math"
	"time"
)

// Level is what some clusters add to a point of a trend. Each adds its mean over the measured minutes,
// times the minutes in which it lived and was not seen asleep. So a gap in its data does not lower the point.
type Level struct {
	// Capacity is about Nodes and Amounts.
	Capacity, Use, Pods Basis
	Nodes, PodCount     int64
	Amounts, Used       Amounts
	// Approximate counts the clusters whose pods are.
	Approximate int64
	// These are plain minutes.
	Up, Down, Hibernated int64
}

// Basis says what a measure stands on, in minutes.
type Basis struct {
	// Known is the time for which it is known, and Life all the time of the clusters that have any.
	Known, Life int64
}

// Level returns what the period adds.
func (p Period) Level() Level {
	l := Level{Up: p.Up, Down: p.Down, Hibernated: p.Hibernated}
	if p.Known() == 0 {
		return l
	}
	// over returns how to scale a sum over some of the measured minutes.
	over := func(minutes int64) (Basis, func(int64) int64) {
		// A sleep says nothing about the size of a cluster that is awake.
		awake := p.Life - p.Hibernated
		if minutes == 0 && awake > 0 {
			return Basis{}, func(int64) int64 { return 0 }
		}
		factor := float64(awake) / float64(max(1, minutes))
		return Basis{minutes + p.Hibernated, p.Life}, func(sum int64) int64 { return int64(math.Round(float64(sum) * factor)) }
	}
	var scale func(int64) int64
	all := AllMachines(p.Machines)
	l.Capacity, scale = over(p.Measured)
	l.Nodes = scale(all.Nodes)
	l.Amounts = Amounts{scale(all.Millicores), scale(all.Mebibytes)}
	l.Use, scale = over(p.Use.Minutes)
	l.Used = Amounts{scale(p.Use.Sum.Millicores), scale(p.Use.Sum.Mebibytes)}
	l.Pods, scale = over(p.Pods.Minutes)
	l.PodCount = scale(p.Pods.Sum)
	if p.Pods.Minutes > 0 && !p.Pods.Source.Exact() {
		l.Approximate = 1
	}
	return l
}

// Add adds another level that many times. With -1 it takes it away.
func (l *Level) Add(other Level, times int64) {
	from := other.Numbers()
	for i, number := range l.Numbers() {
		*number += times * *from[i]
	}
}

// Numbers returns all its fields, in the order in which they are stored.
func (l *Level) Numbers() [16]*int64 {
	return [...]*int64{
		&l.Capacity.Known, &l.Capacity.Life, &l.Use.Known, &l.Use.Life, &l.Pods.Known, &l.Pods.Life, &l.Nodes, &l.PodCount,
		&l.Amounts.Millicores, &l.Amounts.Mebibytes, &l.Used.Millicores, &l.Used.Mebibytes, &l.Approximate, &l.Up, &l.Down, &l.Hibernated,
	}
}

// Point is an hour or a day of a trend.
type Point struct {
	Span
	// Life is the minutes that all the clusters lived in it. NotMonitored is the part of those that have no Prometheus.
	Life, NotMonitored int64
	Level
}

// AddLife adds minutes that some clusters lived in it.
func (p *Point) AddLife(minutes int64, monitored bool) {
	p.Life += minutes
	if !monitored {
		p.NotMonitored += minutes
	}
}

// Availability has no verdicts.
func (p Point) Availability() Availability {
	return Availability{Up: p.Up, Down: p.Down, Hibernated: p.Hibernated, Unknown: max(0, p.Life-p.Up-p.Down-p.Hibernated)}
}

// Mean is a measure's mean over a point.
type Mean struct {
	// Value is nil if no cluster has one.
	Value *float64
	// Coverage is the share of the clusters' time that is known, from 0 to 1.
	Coverage float64
	// Lacking is the share of the clusters that add nothing to Value, which is then a lower bound.
	Lacking float64
	// LacksMonitored means that one of those has a Prometheus, so that the next point may have it.
	LacksMonitored bool
}

func (p Point) mean(sum int64, perUnit float64, basis Basis) Mean {
	life := float64(max(p.Life, basis.Life))
	m := Mean{Coverage: float64(basis.Known) / life, Lacking: 1 - float64(basis.Life)/life}
	m.LacksMonitored = basis.Life < p.Life-p.NotMonitored
	if basis.Life > 0 {
		m.Value = new(float64(sum) / perUnit / float64(p.Minutes()))
	}
	return m
}

// MeanNodes counts nodes.
func (p Point) MeanNodes() Mean { return p.mean(p.Nodes, 1, p.Capacity) }

// MeanCores is the nodes' capacity.
func (p Point) MeanCores() Mean { return p.mean(p.Amounts.Millicores, 1000, p.Capacity) }

// MeanMemory is the nodes' capacity, in GiB.
func (p Point) MeanMemory() Mean { return p.mean(p.Amounts.Mebibytes, 1024, p.Capacity) }

// MeanCoresUsed is what the nodes use.
func (p Point) MeanCoresUsed() Mean { return p.mean(p.Used.Millicores, 1000, p.Use) }

// MeanMemoryUsed is what the nodes use, in GiB.
func (p Point) MeanMemoryUsed() Mean { return p.mean(p.Used.Mebibytes, 1024, p.Use) }

// MeanPods counts pods.
func (p Point) MeanPods() Mean { return p.mean(p.PodCount, 1, p.Pods) }

// Trend has a point for each hour or day of its range in which one of its clusters lived.
type Trend struct {
	Piece
	Points []Point
	// KnownSince is as in UsageReport.
	KnownSince *time.Time
}

const (
	// DefaultTrend is the length of a trend that has no start.
	DefaultTrend = 30 * 24 * time.Hour
	// One of up to hourlyTrend has hours, while they are kept.
	hourlyTrend  = 8 * 24 * time.Hour
	longestTrend = 10 * 366 * 24 * time.Hour
)

// TrendRange returns the finished hours or days that a range touches. It ends now, unless an end is given.
func TrendRange(start, end *time.Time, now time.Time) (Piece, error) {
	asked := Span{End: now}
	if end != nil {
		asked.End = *end
	}
	asked.Start = asked.End.Add(-DefaultTrend)
	if start != nil {
		asked.Start = *start
	}
	unit := Day
	length := asked.End.Sub(asked.Start)
	switch {
	case length <= 0:
		return Piece{}, errors.New("the end must be after the start")
	case length > longestTrend:
		return Piece{}, errors.New("the range is longer than 10 years")
	case length <= hourlyTrend && !asked.Start.Before(FirstHourKept(now)):
		unit = Hour
	}
	return Piece{unit, unit.Covering(asked).Within(Span{End: unit.Floor(now)})}, checkNotFuture(asked.Start, now)
}
