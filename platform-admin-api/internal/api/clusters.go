package api

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"connectrpc.com/connect"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetstore"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/columns"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
	fleetv1 "github.com/fleetview-dev/fleetview/proto/fleet/v1"
)

// enumParam returns an enum's value as the pages' URLs have it. That is empty for the default.
func enumParam[T ~string](value fmt.Stringer, prefix string, defaults ...string) T {
	name := strings.TrimPrefix(value.String(), prefix)
	if name == "UNSPECIFIED" || slices.Contains(defaults, name) {
		return ""
	}
	return T(strings.ToLower(name))
}

// ListClusters returns a page of live clusters.
func (s Service) ListClusters(
	ctx context.Context, request *connect.Request[fleetv1.ListClustersRequest],
) (*connect.Response[fleetv1.ListClustersResponse], error) {
	query := store.ClusterQuery{
		Organization: optionalID(request.Msg.GetOrganizationId()), Text: request.Msg.GetQuery(),
		Filter:  enumParam[store.Filter](request.Msg.GetFilter(), "CLUSTER_FILTER_", "ALL"),
		Sorting: store.Sorting{Order: enumParam[columns.Order](request.Msg.GetOrderBy(), "CLUSTER_ORDER_", "ORGANIZATION"), Reverse: request.Msg.GetReverse()},
	}
	return answer(ctx, s, func(ctx context.Context, r *store.Reader) (*fleetv1.ListClustersResponse, error) {
		selection, err := r.Select(ctx, query)
		if err != nil {
			return nil, err
		}
		page, err := selection.List(ctx, pageOf(request.Msg), nil)
		unsearched := page.Unsearched
		empty := page.Empty
		return &fleetv1.ListClustersResponse{
			Clusters:      each(page.Clusters, func(c fleetstore.ClusterState) *fleetv1.Cluster { return cluster(c, r.Now) }),
			NextPageToken: fleet.OrNil(page.Next), ClustersNamespacesUnsearched: narrow(&unsearched.Namespaces), ClustersUnsearched: narrow(&unsearched.Facts),
			ClustersVersionUnknown: narrow(&unsearched.Versions), EmptyReason: fleet.OrNil(empty.Reason), SuggestedQuery: fleet.OrNil(empty.Suggestion),
			SearchNotes: each(page.Notes, store.Note.Sentences),
		}, err
	})
}

func status(s fleet.Status) *fleetv1.ClusterStatus {
	return new(fleetv1.ClusterStatus(fleetv1.ClusterStatus_value["CLUSTER_STATUS_"+strings.ToUpper(string(s))]))
}

func cluster(c fleetstore.ClusterState, now time.Time) *fleetv1.Cluster {
	message := &fleetv1.Cluster{
		Id: idText(&c.ID), Name: &c.Name, OrganizationId: idText(&c.OrganizationID), OrganizationName: &c.OrganizationName,
		Region: c.Region, KubernetesVersion: c.ShootVersion, RequestedKubernetesVersion: c.RequestedVersion, Seed: c.Seed,
		Status: status(c.Status), StatusMessage: c.StatusMessage,
		NeedsAttention: new(c.NeedsAttention()), NeedsAttentionSince: timestamp(c.NeedsAttentionSince),
		Cause: fleet.OrNil(string(c.Cause)), Owner: fleet.OrNil(string(c.Cause.Owner())), CauseDetail: fleet.OrNil(c.Detail), Muted: &c.Muted,
		CauseSince: timestamp(c.CauseSince), Advice: fleet.OrNil(c.Advice()), SyncError: c.SyncError, SeedTrouble: fleet.OrNil(c.SeedTrouble.Detail),
		OtherKubeletVersions: each(c.OtherKubelets(), func(t fleet.Tally) string { return t.Value }), NextExpiry: timestamp(c.NextExpiry),
		Counted: &c.Counted, NotMonitored: new(c.NotMonitored()), Stale: c.KnownStale(), CollectionFailing: new(c.FailureKind() != ""),
		Projects: &c.Projects, Namespaces: c.Namespaces, Snapshot: snapshot(c, now), Load: load(c),
		Created: timestamp(&c.Created), Deleted: timestamp(c.Deleted),
		Provider: fleet.OrNil(c.Tags.Provider), Purpose: fleet.OrNil(c.Tags.Purpose), Labels: c.Tags.Labels, LabelsIncomplete: &c.Tags.LabelsIncomplete,
		Contact: fleet.OrNil(c.Tags.Contact), CostObject: fleet.OrNil(c.Tags.CostObject), HighAvailability: fleet.OrNil(fleet.OrZero(c.Shoot).HighAvailability),
	}
	if c.NodePools > 0 {
		message.AutoscaleMin = narrow(&c.AutoscaleMin)
		message.AutoscaleMax = narrow(&c.AutoscaleMax)
	}
	return message
}

func snapshot(c fleetstore.ClusterState, now time.Time) *fleetv1.ClusterSnapshot {
	if c.Attempted == nil {
		return nil
	}
	message := &fleetv1.ClusterSnapshot{
		Observed: timestamp(c.Observed), Nodes: c.Nodes, NodesReady: c.NodesReady, Pods: c.Pods, PodsSource: fleet.OrNil(string(c.PodsSource)),
		PodsAllocatable: c.PodsAllocatable, CpuAllocatableM: c.CPUAllocatableM, MemoryAllocatableMi: c.MemoryAllocatableMi,
		PodsSourceReason: fleet.OrNil(string(c.SourceReason)), PodsNodesCovered: c.PodsNodesCovered, CapacityUnknownReason: fleet.OrNil(c.WhyCapacityUnknown()),
		Attempted: timestamp(c.Attempted), LastError: c.LastError, LastErrorKind: fleet.OrNil(string(c.LastErrorKind)),
		LastErrorAt: timestamp(c.LastErrorAt), FailingSince: timestamp(c.FailingSince), NodeFacts: nodeFacts(c.NodeFacts),
	}
	if c.Observed != nil {
		message.AgeSeconds = narrow(new(int64(max(0, now.Sub(*c.Observed).Seconds()))))
	}
	return message
}
