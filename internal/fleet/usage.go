package fleet

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
)

// Usage is the time of some clusters within a range, in minutes.
type Usage struct {
	Measured, Hibernated, Unknown int64
	Machines                      []Machines
}

// Add adds another to it.
func (u *Usage) Add(other Usage) {
	u.Measured, u.Hibernated, u.Unknown = u.Measured+other.Measured, u.Hibernated+other.Hibernated, u.Unknown+other.Unknown
	u.Machines = addMachines(u.Machines, other.Machines...)
}

// Life counts the minutes of all three kinds.
func (u Usage) Life() int64 { return u.Measured + u.Hibernated + u.Unknown }

// AtLeast reports whether its figures are lower bounds.
func (u Usage) AtLeast() bool { return u.Unknown > 0 }

// Total is nil if nothing was measured, and something is unknown.
func (u Usage) Total() *Machines {
	if u.Measured == 0 && u.Unknown > 0 {
		return nil
	}
	return new(AllMachines(u.Machines))
}

// Hours converts minutes.
func Hours(minutes int64) float64 { return float64(minutes) / 60 }

// NodeHours is for a sum over minutes, as the next two are.
func (m Machines) NodeHours() float64 { return Hours(m.Nodes) }

// CoreHours counts the nodes' capacity.
func (m Machines) CoreHours() float64 { return Hours(m.Millicores) / 1000 }

// MemoryGiBHours counts the nodes' capacity.
func (m Machines) MemoryGiBHours() float64 { return Hours(m.Mebibytes) / 1024 }

// ClusterUsage is one cluster's row of a report.
type ClusterUsage struct {
	Of Life
	Usage
}

// OrganizationUsage is the sum of its clusters' rows.
type OrganizationUsage struct {
	ID       uuid.UUID
	Name     string
	Clusters int64
	Usage
}

// UsageReport accounts for every minute that some clusters lived within a range. Its rows are in the order of their names.
type UsageReport struct {
	Range         Span
	Totals        Usage
	Organizations []OrganizationUsage
	Clusters      []ClusterUsage
	// CanChange means that the range is not over, or has unknown time that may still be read.
	CanChange bool
	// KnownSince is set if the source has no record of the clusters that were deleted before it, and the range begins earlier.
	KnownSince *time.Time
}

// Roster has lives in the order of a report's rows.
type Roster []*Life

// NewRoster sorts the organizations, and then each one's clusters, which is several times faster than sorting all at once.
func NewRoster(lives []Life) Roster {
	byOrganization := map[uuid.UUID][]*Life{}
	for i := range lives {
		byOrganization[lives[i].OrganizationID] = append(byOrganization[lives[i].OrganizationID], &lives[i])
	}
	compare := func(a, b *Life) int { return a.key().Compare(b.key()) }
	organizations := slices.SortedFunc(maps.Values(byOrganization), func(a, b []*Life) int { return compare(a[0], b[0]) })
	for _, clusters := range organizations {
		slices.SortFunc(clusters, compare)
	}
	return slices.Concat(organizations...)
}

// Report takes what is stored for each cluster. The rest of its life is unknown.
func (lives Roster) Report(within Span, stored map[uuid.UUID]Usage, history History) UsageReport {
	report := UsageReport{Range: within, Clusters: make([]ClusterUsage, 0, len(lives)), CanChange: within.End.After(history.Now)}
	for _, life := range lives {
		usage := stored[life.ClusterID]
		if usage.Unknown = max(0, life.Past(history.Now).Within(within).Minutes()-usage.Life()); usage.Life() > 0 {
			report.Clusters = append(report.Clusters, ClusterUsage{*life, usage})
		}
	}
	for i := range report.Clusters {
		cluster := &report.Clusters[i]
		if n := len(report.Organizations); n == 0 || report.Organizations[n-1].ID != cluster.Of.OrganizationID {
			report.Organizations = append(report.Organizations, OrganizationUsage{ID: cluster.Of.OrganizationID, Name: cluster.Of.OrganizationName})
		}
		organization := &report.Organizations[len(report.Organizations)-1]
		organization.Clusters++
		organization.Add(cluster.Usage)
		if lived := cluster.Of.Whole().Within(within); cluster.AtLeast() && lived.End.After(history.Reach()) && lived.End.After(cluster.Of.Settled) {
			report.CanChange = true
		}
	}
	for _, organization := range report.Organizations {
		report.Totals.Add(organization.Usage)
	}
	report.KnownSince = history.KnownSince(within)
	return report
}

// UsageKey is a row's place in a report.
type UsageKey struct {
	Organization   string    `json:"o"`
	OrganizationID uuid.UUID `json:"p"`
	Name           string    `json:"n"`
	ID             uuid.UUID `json:"i"`
}

// Key returns the cluster's place in a report.
func (c ClusterUsage) Key() UsageKey { return c.Of.key() }

func (l *Life) key() UsageKey {
	return UsageKey{l.OrganizationName, l.OrganizationID, l.ClusterName, l.ClusterID}
}

// Key returns the organization's place in a report.
func (o OrganizationUsage) Key() UsageKey {
	return UsageKey{Organization: o.Name, OrganizationID: o.ID}
}

// Compare orders by organization, and then by name.
func (k UsageKey) Compare(other UsageKey) int {
	if k.OrganizationID != other.OrganizationID {
		return cmp.Or(strings.Compare(k.Organization, other.Organization), bytes.Compare(k.OrganizationID[:], other.OrganizationID[:]))
	}
	return cmp.Or(strings.Compare(k.Name, other.Name), bytes.Compare(k.ID[:], other.ID[:]))
}

// MonthLayout is how a month is written.
const MonthLayout = "2006-01"

// UsageRange returns the range that a request names: a month, or else a start and an end. With none, it is the running month.
func UsageRange(month string, start, end *time.Time, now time.Time) (Span, error) {
	switch {
	case month != "" && (start != nil || end != nil):
		return Span{}, errors.New("give a month, or a start and an end, but not both")
	case month != "":
		first, err := time.Parse(MonthLayout, month)
		if err != nil {
			return Span{}, fmt.Errorf("%.40q is no month; write one as %s", month, now.UTC().Format(MonthLayout))
		}
		return Month.Around(first), checkNotFuture(first, now)
	case start == nil && end == nil:
		return Month.Around(now), nil
	case start == nil || end == nil:
		return Span{}, errors.New("give both a start and an end, or a month")
	case !start.Before(*end):
		return Span{}, errors.New("the end must be after the start")
	}
	for _, edge := range []time.Time{start.UTC(), end.UTC()} {
		switch text := edge.Format(time.RFC3339Nano); {
		case !edge.Equal(Hour.Floor(edge)):
			return Span{}, fmt.Errorf("%s is not on a whole hour", text)
		case !edge.Equal(Day.Floor(edge)) && edge.Before(FirstHourKept(now)):
			return Span{}, fmt.Errorf("%s needs single hours, which are kept only from %s on; before that, ask for whole days in UTC",
				text, FirstHourKept(now).Format(time.DateOnly))
		}
	}
	return Span{start.UTC(), end.UTC()}, checkNotFuture(*start, now)
}

func checkNotFuture(start, now time.Time) error {
	if start.After(now) {
		return errors.New("the range has not begun yet")
	}
	return nil
}

// Piece is a run of whole hours, days or months.
type Piece struct {
	Unit Unit
	Span
}

// Pieces covers a range of whole hours with as few periods as it can, in their order.
func Pieces(within Span) []Piece { return pieces(within, Month, Day, Hour) }

func pieces(within Span, units ...Unit) []Piece {
	if within.Empty() || len(units) == 0 {
		return nil
	}
	inner := units[0].Inside(within)
	if inner.Empty() {
		return pieces(within, units[1:]...)
	}
	return slices.Concat(pieces(Span{within.Start, inner.Start}, units[1:]...), []Piece{{units[0], inner}}, pieces(Span{inner.End, within.End}, units[1:]...))
}
