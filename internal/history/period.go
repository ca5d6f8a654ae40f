package history

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// HoursKept is how long history has single hours. After that it has days.
const HoursKept = 35 * 24 * time.Hour

// FirstHourKept returns the start of the oldest day whose hours are all kept.
func FirstHourKept(now time.Time) time.Time { return Day.Floor(now.Add(-HoursKept)) }

// Amounts is CPU and memory. A sum over time holds them times minutes, so that it stays a whole number.
type Amounts struct{ Millicores, Mebibytes int64 }

// Parts returns nil for both if the amounts are nil.
func (a *Amounts) Parts() (millicores, mebibytes *int64) {
	if a == nil {
		return nil, nil
	}
	return &a.Millicores, &a.Mebibytes
}

func (a Amounts) plus(b Amounts) Amounts {
	return Amounts{a.Millicores + b.Millicores, a.Mebibytes + b.Mebibytes}
}

func (a Amounts) atLeast(b Amounts) Amounts {
	return Amounts{max(a.Millicores, b.Millicores), max(a.Mebibytes, b.Mebibytes)}
}

// Machines is the nodes of one machine type, and their capacity.
type Machines struct {
	Type  string
	Nodes int64
	Amounts
}

const (
	// UnknownMachineType is that of the nodes that have no such label.
	UnknownMachineType = "unknown"
	// OtherMachineTypes stands for the rarest of a period that has over maxMachineTypes. A cluster's users choose the labels.
	OtherMachineTypes = "other"
	maxMachineTypes   = 30
)

// addMachines keeps a list in the order of the types.
func addMachines(list []Machines, more ...Machines) []Machines {
	for _, m := range more {
		i, found := sort.Find(len(list), func(i int) int { return strings.Compare(m.Type, list[i].Type) })
		if found {
			list[i].Nodes += m.Nodes
			list[i].Amounts = list[i].plus(m.Amounts)
		} else {
			list = slices.Insert(list, i, m)
		}
	}
	return list
}

// AllMachines sums over the types.
func AllMachines(list []Machines) (all Machines) {
	for _, m := range list {
		all.Nodes += m.Nodes
		all.Amounts = all.plus(m.Amounts)
	}
	return all
}

// Gauge sums up the CPU and memory of some minutes.
type Gauge struct {
	// Minutes counts those in Sum. One that lacks a part, such as a node, can only raise Peak.
	Minutes   int64
	Sum, Peak Amounts
}

// GaugeOf returns that of one minute.
func GaugeOf(value Amounts, complete bool) Gauge {
	if !complete {
		return Gauge{Peak: value}
	}
	return Gauge{Minutes: 1, Sum: value, Peak: value}
}

func (g Gauge) plus(other Gauge) Gauge {
	return Gauge{g.Minutes + other.Minutes, g.Sum.plus(other.Sum), g.Peak.atLeast(other.Peak)}
}

// PodGauge is a Gauge of pods.
type PodGauge struct {
	Minutes, Sum, Peak int64
	// Source is that of Peak.
	Source fleet.PodSource
}

func (g PodGauge) plus(other PodGauge) PodGauge {
	if other.Peak > g.Peak || g.Source == fleet.PodsUnknown {
		g.Peak = other.Peak
		g.Source = other.Source
	}
	g.Minutes += other.Minutes
	g.Sum += other.Sum
	return g
}

// Details is what some minutes add up to, beside their nodes. It is read after them, and is no part of a bill.
type Details struct {
	Use, Requests Gauge
	Pods          PodGauge
}

// better reports whether it knows more minutes than another, or peaks where that knows nothing.
func (d Details) better(than Details) bool {
	minutes := func(d Details) int64 { return d.Use.Minutes + d.Requests.Minutes + d.Pods.Minutes }
	return minutes(d) > minutes(than) || than == Details{} && d != than
}

// Figures is what some measured minutes add up to.
type Figures struct {
	Machines []Machines
	// PodSlots and Accelerators are the rest of the Machines' capacity. Earlier releases stored neither.
	PodSlots, Accelerators int64
	// Unmanaged has the Nodes that are none of the Shoot's machines, such as a virtual kubelet's. They are not billed.
	Unmanaged Machines
	Details
}

func (f *Figures) add(other Figures) {
	f.Machines = addMachines(f.Machines, other.Machines...)
	f.PodSlots += other.PodSlots
	f.Accelerators += other.Accelerators
	f.Unmanaged = AllMachines([]Machines{f.Unmanaged, other.Unmanaged})
	f.Use = f.Use.plus(other.Use)
	f.Requests = f.Requests.plus(other.Requests)
	f.Pods = f.Pods.plus(other.Pods)
}

// Minute is a measured minute of one cluster.
type Minute struct {
	Start time.Time
	Figures
}

// Period is an hour, a day or a month of one cluster.
type Period struct {
	Unit  Unit
	Start time.Time
	// Life counts the minutes in which the cluster exists. Those that are neither Measured nor Hibernated are unknown.
	Life, Measured, Hibernated int64
	// An earlier release stored neither. The hours of its moves have gained the second.
	MeasuredBits, HibernatedBits MinuteBits
	Figures
	Serving
	// Capacity is that of the last measured minute.
	Capacity Amounts
}

// Span returns the time that it stands for.
func (p Period) Span() Span { return p.Unit.Around(p.Start) }

// Known counts the minutes that are not unknown.
func (p Period) Known() int64 { return p.Measured + p.Hibernated }

// Blank reports whether it says nothing that is worth storing.
func (p Period) Blank() bool { return p.Known() == 0 && p.Serving == Serving{} }

// NewHour gives each minute of an hour of a life its one kind. The measured minutes must be in order.
func NewHour(start time.Time, life Span, sleeps []Span, measured []Minute) Period {
	lived := Hour.Around(start).Within(life)
	hour := Period{Unit: Hour, Start: start, Life: lived.Minutes()}
	sleeps = slices.DeleteFunc(slices.Clone(sleeps), func(s Span) bool { return s.Within(lived).Empty() })
	for at := range lived.EachMinute() {
		asleep := asleepAt(at, sleeps)
		i, found := slices.BinarySearchFunc(measured, at, func(m Minute, at time.Time) int { return m.Start.Compare(at) })
		switch {
		// Nodes that were measured ran, whatever the Shoot said.
		case found && (!asleep || len(measured[i].Machines) > 0):
			hour.Measured++
			hour.MeasuredBits |= bitOf(at)
			hour.Capacity = AllMachines(measured[i].Machines).Amounts
			hour.add(measured[i].Figures)
		case asleep:
			hour.Hibernated++
			hour.HibernatedBits |= bitOf(at)
		}
	}
	hour.Machines = foldRareTypes(hour.Machines)
	return hour
}

// foldRareTypes sums the rarest types as one.
func foldRareTypes(machines []Machines) []Machines {
	if len(machines) <= maxMachineTypes {
		return machines
	}
	slices.SortStableFunc(machines, func(a, b Machines) int { return cmp.Compare(b.Nodes, a.Nodes) })
	rest := AllMachines(machines[maxMachineTypes:])
	rest.Type = OtherMachineTypes
	return addMachines(addMachines(nil, machines[:maxMachineTypes]...), rest)
}

// Better reports whether a reading knows more of its time than another does. Only then may it replace that one.
func (p Period) Better(than Period) bool {
	if p.Measured < than.Measured || p.Known() < than.Known() {
		return false
	}
	return p.knowsMoreTime(than) || p.better(than.Details)
}

func (p Period) knowsMoreTime(than Period) bool {
	if p.Measured < than.Measured || p.Known() < than.Known() {
		return false
	}
	// An earlier release billed unmanaged nodes as machines.
	correctsBill := p.Unmanaged.Nodes > 0 && than.Unmanaged.Nodes == 0
	return p.Measured > than.Measured || p.Known() > than.Known() || correctsBill
}

// OnlyDetails returns a reading that says nothing about the period's time.
func (p Period) OnlyDetails() Period {
	return Period{Unit: p.Unit, Start: p.Start, Figures: Figures{Details: p.Details}}
}

// WithoutBill returns what a reading may add to a stored period in a final month: the details, and the uptime if that has none.
func (p Period) WithoutBill(stored Period) Period {
	rest := p.OnlyDetails()
	rest.Life = p.Life
	if stored.Probed() == 0 {
		rest.Uptime = p.Uptime
	}
	return rest
}

// Improved takes the time from a newer reading if that knows more of it, and likewise the details and the Serving.
func (p Period) Improved(newer Period) Period {
	details := p.Details
	serving := p.improved(newer.Serving)
	if newer.knowsMoreTime(p) || p.Blank() {
		p = newer
	}
	p.Serving = serving
	if p.Measured > 0 && newer.better(details) {
		details = newer.Details
	}
	p.Details = details
	return p
}

// Fold adds up the hours of a day, or the days of a month. They must be in order.
func Fold(unit Unit, start time.Time, life Span, parts []Period) Period {
	whole := Period{Unit: unit, Start: start, Life: unit.Around(start).Within(life).Minutes()}
	for _, part := range parts {
		whole.Measured += part.Measured
		whole.Hibernated += part.Hibernated
		whole.add(part.Figures)
		whole.Serving = whole.plus(part.Serving)
		if part.Measured > 0 {
			whole.Capacity = part.Capacity
		}
	}
	whole.Machines = foldRareTypes(whole.Machines)
	return whole
}
