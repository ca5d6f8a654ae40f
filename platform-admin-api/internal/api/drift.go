package api

import (
	"context"
	"strings"

	"connectrpc.com/connect"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
	fleetv1 "github.com/fleetview-dev/fleetview/proto/fleet/v1"
)

// The database spells a kind as the enum does, in lower case and without this.
const kindPrefix = "DRIFT_KIND_"

// ListDriftFindings returns a page of findings.
func (s Service) ListDriftFindings(
	ctx context.Context, request *connect.Request[fleetv1.ListDriftFindingsRequest],
) (*connect.Response[fleetv1.ListDriftFindingsResponse], error) {
	query := store.DriftQuery{IncludeResolved: request.Msg.GetIncludeResolved(), Organization: optionalID(request.Msg.GetOrganizationId())}
	query.Unowned = request.Msg.GetUnowned()
	query.Cluster = optionalID(request.Msg.GetClusterId())
	if kind := request.Msg.GetKind(); kind != fleetv1.DriftKind_DRIFT_KIND_UNSPECIFIED {
		query.Kind = fleet.DriftKind(strings.ToLower(strings.TrimPrefix(kind.String(), kindPrefix)))
	}
	return answer(ctx, s, func(ctx context.Context, r *store.Reader) (*fleetv1.ListDriftFindingsResponse, error) {
		found, at, err := r.Findings(ctx, query, pageOf(request.Msg))
		if err != nil {
			return nil, err
		}
		why, err := r.WhyNone(ctx, len(found), query.Organization, query.Cluster)
		if err != nil {
			return nil, err
		}
		_, unjudged, err := r.Unjudged(ctx, query, 1)
		return &fleetv1.ListDriftFindingsResponse{
			Findings: each(found, finding), NextPageToken: fleet.OrNil(at.Next), UnjudgedDifferences: narrow(r.OpenFindings(unjudged)),
			EmptyReason: fleet.OrNil(why.Reason),
		}, err
	})
}

func finding(f fleet.Finding) *fleetv1.DriftFinding {
	return &fleetv1.DriftFinding{
		Id: idText(&f.ID), Kind: new(fleetv1.DriftKind(fleetv1.DriftKind_value[kindPrefix+strings.ToUpper(string(f.Kind))])), Detail: &f.Detail,
		ClusterId: idText(f.ClusterID), ClusterName: f.ClusterName, OrganizationId: idText(f.OrganizationID), OrganizationName: f.OrganizationName,
		ShootName: f.ShootName, ShootNamespace: f.ShootNamespace,
		FirstDetected: timestamp(&f.FirstDetected), LastDetected: timestamp(&f.LastDetected), Resolved: timestamp(f.Resolved),
	}
}
