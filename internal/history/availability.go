package history

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"
)

// Target is the availability that clusters should have, in billionths.
type Target int64

const wholeTarget = 1_000_000_000

// UnmarshalText takes a percentage. It refuses a low one, which is most likely a share such as 0.999.
func (t *Target) UnmarshalText(text []byte) error {
	percent, err := strconv.ParseFloat(strings.TrimSuffix(string(text), "%"), 64)
	if valid := err == nil && percent > 1 && percent <= 100; !valid {
		return fmt.Errorf("%q is no percentage above 1 and up to 100", text)
	}
	*t = Target(math.Round(percent * wholeTarget / 100))
	return nil
}

// Percent returns it as it was given.
func (t Target) Percent() float64 { return float64(t) / (wholeTarget / 100) }

// metBy compares whole numbers, so that a month that is exactly on target meets it.
func (t Target) metBy(up, all int64) bool { return up*wholeTarget >= int64(t)*all }

// Verdict says how a cluster has done against a Target.
type Verdict string

// The verdicts.
const (
	Met       Verdict = "met"
	Missed    Verdict = "missed"
	Undecided Verdict = "undecided"
)

// Availability gives each minute of some clusters' lives its one kind.
type Availability struct {
	Up, Down, Hibernated, Unknown int64
	// Unproven is a part of Unknown.
	Unproven int64
	// These count the clusters by their verdicts.
	Met, Missed, Undecided int64
}

// Availability is for one cluster's usage.
func (u Usage) Availability(target Target) Availability {
	a := Availability{Up: u.Up, Down: u.Down, Hibernated: u.Hibernated, Unproven: u.Unproven}
	a.Unknown = max(0, u.Life()-u.Up-u.Down-u.Hibernated)
	switch awake := a.awake(); {
	case awake > 0 && target.metBy(a.Up, awake):
		a.Met = 1
	case !target.metBy(a.Up+a.Unknown, awake):
		a.Missed = 1
	default:
		a.Undecided = 1
	}
	return a
}

// Availability is for one cluster's period.
func (p Period) Availability(target Target) Availability {
	return Usage{Hibernated: p.Hibernated, Unknown: max(0, p.Life-p.Hibernated), Serving: p.Serving}.Availability(target)
}

// Add adds other clusters.
func (a *Availability) Add(other Availability) {
	a.Up += other.Up
	a.Down += other.Down
	a.Hibernated += other.Hibernated
	a.Unknown += other.Unknown
	a.Unproven += other.Unproven
	a.Met += other.Met
	a.Missed += other.Missed
	a.Undecided += other.Undecided
}

func (a Availability) awake() int64 { return a.Up + a.Down + a.Unknown }

// Share is that of the known minutes that were up, and nil if there are none.
func (a Availability) Share() *float64 { return share(a.Up, a.Up+a.Down) }

// WorstCase counts the unknown minutes as down. It is nil if all were hibernated.
func (a Availability) WorstCase() *float64 { return share(a.Up, a.awake()) }

func share(part, whole int64) *float64 {
	if whole == 0 {
		return nil
	}
	return new(float64(part) / float64(whole))
}

// RoundDown cuts a share to some decimals. It allows for the error of the division that made it.
func RoundDown(share float64, decimals int) float64 {
	unit := math.Pow10(decimals)
	return math.Floor(share*unit+1e-7) / unit
}

// Verdict is for a single cluster.
func (a Availability) Verdict() Verdict {
	switch {
	case a.Missed > 0:
		return Missed
	case a.Undecided > 0:
		return Undecided
	}
	return Met
}

// WhyUnknown is for a single cluster. It is empty if no minute is.
func (a Availability) WhyUnknown() string {
	switch {
	case a.Unproven > 0 && a.Unproven < a.Unknown:
		return "For a part of that time, the probe had never succeeded, while the API server was well. For the rest, no probe counts."
	case a.Unproven > 0:
		return "The probe had never succeeded, while the API server was well. A private load balancer can cause that."
	case a.Unknown > 0:
		return "No probe is on record for that time, or the Shoot was being created, deleted, put to sleep or woken."
	}
	return ""
}

// CompareWorstFirst goes by the known minutes, and then by the unknown ones.
func (a Availability) CompareWorstFirst(b Availability) int {
	orWhole := func(share *float64) float64 { return *cmp.Or(share, new(1.0)) }
	return cmp.Or(cmp.Compare(orWhole(a.Share()), orWhole(b.Share())), cmp.Compare(orWhole(a.WorstCase()), orWhole(b.WorstCase())))
}

// AvailabilityRow is a cluster's, an organization's or a seed's. What it is not about is zero.
type AvailabilityRow struct {
	UsageKey
	// Seed is a cluster's last in the range, and empty if that is unknown.
	Seed string
	Availability
}

// Key returns its place among the clusters.
func (r AvailabilityRow) Key() UsageKey { return r.UsageKey }

// IsCluster tells it from a sum.
func (r AvailabilityRow) IsCluster() bool { return r.ID != uuid.Nil }

// AvailabilityReport has its rows in the order of their names.
type AvailabilityReport struct {
	Range                          Span
	Target                         Target
	Totals                         Availability
	Organizations, Seeds, Clusters []AvailabilityRow
	// These two are as in UsageReport.
	CanChange       bool
	MissingClusters string
}

// NewAvailabilityReport has no seeds yet.
func NewAvailabilityReport(usage UsageReport, target Target) AvailabilityReport {
	report := AvailabilityReport{Range: usage.Range, Target: target, CanChange: usage.CanChange, MissingClusters: usage.MissingClusters}
	report.Clusters = make([]AvailabilityRow, 0, len(usage.Clusters))
	for _, cluster := range usage.Clusters {
		row := AvailabilityRow{UsageKey: cluster.Key(), Availability: cluster.Availability(target)}
		if n := len(report.Organizations); n == 0 || report.Organizations[n-1].OrganizationID != row.OrganizationID {
			report.Organizations = append(report.Organizations, AvailabilityRow{UsageKey: UsageKey{Organization: row.Organization, OrganizationID: row.OrganizationID}})
		}
		report.Clusters = append(report.Clusters, row)
		report.Organizations[len(report.Organizations)-1].Add(row.Availability)
		report.Totals.Add(row.Availability)
	}
	return report
}

// AddToSeed adds a cluster's time on one.
func (r *AvailabilityReport) AddToSeed(seed string, part Availability) {
	i, found := slices.BinarySearchFunc(r.Seeds, seed, func(row AvailabilityRow, seed string) int { return cmp.Compare(row.Seed, seed) })
	if !found {
		r.Seeds = slices.Insert(r.Seeds, i, AvailabilityRow{Seed: seed})
	}
	r.Seeds[i].Add(part)
}
