package usageapi

import (
	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/history"
	usagev1 "github.com/fleetview-dev/fleetview/proto/usage/v1"
)

// TargetSetting is the same in both APIs.
type TargetSetting struct {
	Target history.Target `env:"AVAILABILITY_TARGET" envDefault:"99.95" help:"the share of the time that an API server should be up, in percent, such as 99.95"`
}

// AvailableClusters is Clusters for an availability report.
func AvailableClusters[Filters any](report history.AvailabilityReport, filters Filters, request Request) ([]*usagev1.Availability, *string, error) {
	clusters, next, err := pageOf(report.Clusters, report.Range, filters, request)
	return AvailabilityRows(clusters...), next, err
}

// AvailabilityRows takes rows of any kind.
func AvailabilityRows(rows ...history.AvailabilityRow) []*usagev1.Availability {
	messages := make([]*usagev1.Availability, len(rows))
	for i, r := range rows {
		m := &usagev1.Availability{
			OrganizationId: optionalID(r.OrganizationID), OrganizationName: fleet.OrNil(r.Organization),
			ClusterId: optionalID(r.ID), ClusterName: fleet.OrNil(r.Name), Seed: fleet.OrNil(r.Seed),
			UpMinutes: new(float64(r.Up)), DownMinutes: new(float64(r.Down)),
			HibernatedMinutes: new(float64(r.Hibernated)), UnknownMinutes: new(float64(r.Unknown)),
			Availability: r.Share(), WorstCase: r.WorstCase(),
		}
		if r.IsCluster() {
			m.Verdict = new(string(r.Verdict()))
			m.UnknownReason = fleet.OrNil(r.WhyUnknown())
		} else {
			m.ClustersMet = new(int32(r.Met))
			m.ClustersMissed = new(int32(r.Missed))
			m.ClustersUndecided = new(int32(r.Undecided))
		}
		messages[i] = m
	}
	return messages
}

// AvailabilityTotals returns a report's.
func AvailabilityTotals(report history.AvailabilityReport) *usagev1.Availability {
	return AvailabilityRows(history.AvailabilityRow{Availability: report.Totals})[0]
}

func optionalID(id uuid.UUID) *string {
	if id == uuid.Nil {
		return nil
	}
	return new(id.String())
}

// Outages translates them.
func Outages(outages []history.ClusterOutage) []*usagev1.Outage {
	messages := make([]*usagev1.Outage, len(outages))
	for i, o := range outages {
		messages[i] = &usagev1.Outage{
			ClusterId: optionalID(o.ClusterID), ClusterName: &o.ClusterName, OrganizationId: optionalID(o.OrganizationID), OrganizationName: &o.OrganizationName,
			Seed: fleet.OrNil(o.Seed), Start: timestamppb.New(o.Start), End: timestamppb.New(o.End), Minutes: new(int32(o.Down)),
		}
	}
	return messages
}
