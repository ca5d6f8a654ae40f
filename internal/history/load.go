package history

import (
	"cmp"
	"slices"
	"time"
)

const (
	// LoadWindow is how far back a cluster's peaks go.
	LoadWindow = 14 * 24 * time.Hour
	// LoadMaxAge is how old the last measured hour may be, for a cluster's use and capacity to count as today's.
	LoadMaxAge = 3 * time.Hour

	oversizedCoveragePercent = 90
	oversizedPeakPercent     = 30
	// The autoscaler by default keeps a node of which half is requested.
	neededPercent = 50
)

// Need is what explains a cluster's nodes, other than their use. It is spelled as in the API.
type Need string

// The needs.
const (
	NeedAccelerators Need = "accelerators"
	NeedPodSlots     Need = "pod_slots"
	NeedRequests     Need = "requests"
)

// Load is how much of its capacity a cluster uses.
type Load struct {
	// Capacity is its usual one within the LoadWindow, or its present one if that is less.
	Capacity Amounts
	// Need is empty if we see none.
	Need Need

	// Hour is the start of the last measured one, from which the next three are.
	Hour time.Time
	// Used is the mean, and Requests the peak. Each is nil if it is unknown.
	Used, Requests  *Amounts
	RequestsAtLeast bool

	// Peak is the highest use within the LoadWindow, and Minutes counts those in which the use of all nodes is known.
	Peak    Amounts
	Minutes int64
}

// LoadPieces returns the finished time that a cluster's Load is made from. Its last hours stand alone.
func LoadPieces(now time.Time) []Piece {
	end := Hour.Floor(now)
	recent := end.Add(-LoadMaxAge)
	return append(pieces(Span{end.Add(-LoadWindow), recent}, Day, Hour), Piece{Hour, Span{recent, end}})
}

// NewLoad takes the periods of the LoadPieces in order. It returns nil if they have no measured hour.
func NewLoad(periods []Period) *Load {
	var all Figures
	var last Period
	for _, period := range periods {
		all.add(period.Figures)
		if period.Unit == Hour && period.Measured > 0 {
			last = period
		}
	}
	if last.Measured == 0 {
		return nil
	}
	load := &Load{Hour: last.Start, Peak: all.Use.Peak, Minutes: all.Use.Minutes}
	load.Capacity.Millicores = min(last.Capacity.Millicores, usual(periods, func(p Period) int64 { return AllMachines(p.Machines).Millicores }))
	load.Capacity.Mebibytes = min(last.Capacity.Mebibytes, usual(periods, func(p Period) int64 { return AllMachines(p.Machines).Mebibytes }))
	slots := min(last.PodSlots/last.Measured, usual(periods, func(p Period) int64 { return p.PodSlots }))
	load.Need = needOf(all, load.Capacity, slots)
	if minutes := last.Use.Minutes; minutes > 0 {
		load.Used = &Amounts{(last.Use.Sum.Millicores + minutes/2) / minutes, (last.Use.Sum.Mebibytes + minutes/2) / minutes}
	}
	if last.Requests != (Gauge{}) {
		load.Requests = &last.Requests.Peak
		load.RequestsAtLeast = last.Requests.Minutes == 0
	}
	return load
}

// usual returns the median over the measured minutes, of which each has its period's mean. It leaves out the periods that have none.
func usual(periods []Period, sum func(Period) int64) int64 {
	periods = slices.DeleteFunc(slices.Clone(periods), func(p Period) bool { return p.Measured == 0 || sum(p) == 0 })
	mean := func(p Period) int64 { return sum(p) / p.Measured }
	slices.SortFunc(periods, func(a, b Period) int { return cmp.Compare(mean(a), mean(b)) })
	var above, below int64
	for _, p := range periods {
		above += p.Measured
	}
	for _, p := range periods {
		above -= p.Measured
		below += p.Measured
		if below >= above {
			return mean(p)
		}
	}
	return 0
}

// needOf takes no capacity for an unknown one.
func needOf(all Figures, capacity Amounts, podSlots int64) Need {
	fills := func(peak, room int64) bool { return room > 0 && 100*peak >= neededPercent*room }
	switch {
	case all.Accelerators > 0:
		return NeedAccelerators
	case fills(all.Pods.Peak, podSlots):
		return NeedPodSlots
	case fills(all.Requests.Peak.Millicores, capacity.Millicores), fills(all.Requests.Peak.Mebibytes, capacity.Mebibytes):
		return NeedRequests
	}
	return ""
}

// Coverage is the share of the LoadWindow that Peak stands on, from 0 to 1.
func (l Load) Coverage() float64 { return float64(l.Minutes) / LoadWindow.Minutes() }

// Judged reports whether enough is known to say if the cluster is oversized.
func (l Load) Judged() bool {
	return 100*l.Minutes >= oversizedCoveragePercent*int64(LoadWindow/time.Minute)
}

// Oversized reports whether both peaks are known to have stayed far below the capacity, and we see no other need for it.
func (l Load) Oversized() bool {
	low := func(peak, capacity int64) bool { return 100*peak < oversizedPeakPercent*capacity }
	return l.Judged() && l.Need == "" && low(l.Peak.Millicores, l.Capacity.Millicores) && low(l.Peak.Mebibytes, l.Capacity.Mebibytes)
}

// Verdict is Oversized, or nil unless the cluster is Judged.
func (l Load) Verdict() *bool {
	if !l.Judged() {
		return nil
	}
	return new(l.Oversized())
}

// KnownPeak is nil if its use was never known.
func (l Load) KnownPeak() *Amounts {
	if l.Minutes == 0 {
		return nil
	}
	return &l.Peak
}

// Idle is the capacity that it did not use even at its KnownPeak.
func (l Load) Idle() *Amounts {
	if l.KnownPeak() == nil {
		return nil
	}
	return &Amounts{max(0, l.Capacity.Millicores-l.Peak.Millicores), max(0, l.Capacity.Mebibytes-l.Peak.Mebibytes)}
}
