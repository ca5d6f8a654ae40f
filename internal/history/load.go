package history

import "time"

const (
	// LoadWindow is how far back a cluster's peaks go.
	LoadWindow = 14 * 24 * time.Hour
	// LoadMaxAge is how old the last measured hour may be, for a cluster's use and capacity to count as today's.
	LoadMaxAge = 3 * time.Hour

	oversizedCoveragePercent = 90
	oversizedPeakPercent     = 30
)

// Load is how much of its capacity a cluster uses.
type Load struct {
	// Hour is the start of the last measured one, from which the next four are.
	Hour     time.Time
	Capacity Amounts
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
	var use Gauge
	var last Period
	for _, period := range periods {
		use = use.plus(period.Use)
		if period.Unit == Hour && period.Measured > 0 {
			last = period
		}
	}
	if last.Measured == 0 {
		return nil
	}
	load := &Load{Hour: last.Start, Capacity: last.Capacity, Peak: use.Peak, Minutes: use.Minutes}
	if minutes := last.Use.Minutes; minutes > 0 {
		load.Used = &Amounts{(last.Use.Sum.Millicores + minutes/2) / minutes, (last.Use.Sum.Mebibytes + minutes/2) / minutes}
	}
	if last.Requests != (Gauge{}) {
		load.Requests = &last.Requests.Peak
		load.RequestsAtLeast = last.Requests.Minutes == 0
	}
	return load
}

// Coverage is the share of the LoadWindow that Peak stands on, from 0 to 1.
func (l Load) Coverage() float64 { return float64(l.Minutes) / LoadWindow.Minutes() }

// Judged reports whether enough is known to say if the cluster is oversized.
func (l Load) Judged() bool {
	return 100*l.Minutes >= oversizedCoveragePercent*int64(LoadWindow/time.Minute)
}

// Oversized reports whether both peaks are known to have stayed far below today's capacity.
func (l Load) Oversized() bool {
	low := func(peak, capacity int64) bool { return 100*peak < oversizedPeakPercent*capacity }
	return l.Judged() && low(l.Peak.Millicores, l.Capacity.Millicores) && low(l.Peak.Mebibytes, l.Capacity.Mebibytes)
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
