// Package usageapi translates the parts of the reports on usage and availability that the staff API and the organization API have in common.
package usageapi

import (
	"errors"
	"fmt"
	"time"

	"connectrpc.com/connect"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/history"
	"github.com/fleetview-dev/fleetview/internal/paging"
	usagev1 "github.com/fleetview-dev/fleetview/proto/usage/v1"
)

// Request is either API's.
type Request interface {
	GetMonth() string
	GetStart() *timestamppb.Timestamp
	GetEnd() *timestamppb.Timestamp
	GetPageSize() int32
	GetPageToken() string
}

// Range returns what a request asks for, or an error for its caller.
func Range(request Request, now time.Time) (history.Span, error) {
	start, end, err := Times(request.GetStart(), request.GetEnd())
	if err != nil {
		return history.Span{}, err
	}
	within, err := history.UsageRange(request.GetMonth(), start, end, now)
	if err != nil {
		return within, connect.NewError(connect.CodeInvalidArgument, err)
	}
	return within, nil
}

// Times returns nil for a time that is unset.
func Times(start, end *timestamppb.Timestamp) (from, to *time.Time, err error) {
	convert := func(stamp *timestamppb.Timestamp) *time.Time {
		if stamp == nil {
			return nil
		}
		if !stamp.IsValid() {
			err = connect.NewError(connect.CodeInvalidArgument, errors.New("the start or the end is no valid time"))
		}
		return new(stamp.AsTime())
	}
	from = convert(start)
	to = convert(end)
	return from, to, err
}

// pageOf returns the requested page of a report's clusters, and the next page's token. filters is all else that chose them.
func pageOf[Row interface{ Key() history.UsageKey }, Filters any](rows []Row, within history.Span, filters Filters, request Request) ([]Row, *string, error) {
	query := struct {
		Range   history.Span
		Filters Filters
	}{within, filters}
	pager, err := paging.NewKeyset[history.UsageKey](query, paging.Page{Size: request.GetPageSize(), Token: request.GetPageToken()})
	if err != nil {
		return nil, nil, connect.NewError(connect.CodeInvalidArgument, fmt.Errorf("page_token: %w", err))
	}
	rows, at, err := paging.CutSorted(pager, rows, Row.Key)
	return rows, fleet.OrNil(at.Next), err
}

// Clusters returns a page of a usage report's, and the next page's token. filters is all but the range that chose them.
func Clusters[Filters any](report history.UsageReport, filters Filters, request Request) ([]*usagev1.Usage, *string, error) {
	clusters, next, err := pageOf(report.Clusters, report.Range, filters, request)
	rows := make([]*usagev1.Usage, len(clusters))
	for i, c := range clusters {
		rows[i] = Row(c.Usage)
		rows[i].OrganizationId = new(c.Of.OrganizationID.String())
		rows[i].OrganizationName = &c.Of.OrganizationName
		rows[i].ClusterId = new(c.Of.ClusterID.String())
		rows[i].ClusterName = &c.Of.ClusterName
		rows[i].CostObject = fleet.OrNil(c.CostObject)
	}
	return rows, next, err
}

// Row returns the figures, without saying whose they are.
func Row(u history.Usage) *usagev1.Usage {
	plane := u.ControlPlaneHours()
	row := &usagev1.Usage{
		MeasuredHours: new(history.Hours(u.Measured)), HibernatedHours: new(history.Hours(u.Hibernated)), UnknownHours: new(history.Hours(u.Unknown)),
		AtLeast: new(u.AtLeast()),

		ControlPlaneCoreHours: plane.Cores, ControlPlaneMemoryGibHours: plane.MemoryGiB, ControlPlaneVolumeGibHours: plane.VolumeGiB,
		ControlPlaneMeasuredHours: new(history.Hours(plane.Measured)), ControlPlaneUnknownHours: new(history.Hours(plane.Unknown)),
		ControlPlaneAtLeast: &plane.AtLeast, ControlPlaneVolumeAtLeast: &plane.VolumeAtLeast,
	}
	if total := u.Total(); total != nil {
		row.NodeHours = new(total.NodeHours())
		row.CoreHours = new(total.CoreHours())
		row.MemoryGibHours = new(total.MemoryGiBHours())
	}
	if apart := u.Unmanaged; apart.Nodes > 0 {
		row.UnmanagedNodeHours = new(apart.NodeHours())
		row.UnmanagedCoreHours = new(apart.CoreHours())
		row.UnmanagedMemoryGibHours = new(apart.MemoryGiBHours())
	}
	for _, m := range u.Machines {
		row.MachineTypes = append(row.MachineTypes, &usagev1.MachineTypeUsage{
			MachineType: &m.Type, NodeHours: new(m.NodeHours()), CoreHours: new(m.CoreHours()), MemoryGibHours: new(m.MemoryGiBHours()),
		})
	}
	return row
}
