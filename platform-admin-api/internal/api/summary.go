package api

import (
	"context"

	"connectrpc.com/connect"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetstore"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
	fleetv1 "github.com/fleetview-dev/fleetview/proto/fleet/v1"
)

// GetFleetSummary sums up all live clusters.
func (s Service) GetFleetSummary(
	ctx context.Context, _ *connect.Request[fleetv1.GetFleetSummaryRequest],
) (*connect.Response[fleetv1.GetFleetSummaryResponse], error) {
	return answer(ctx, s, func(ctx context.Context, r *store.Reader) (*fleetv1.GetFleetSummaryResponse, error) {
		sum, err := r.Summary(ctx)
		if err != nil {
			return nil, err
		}
		upgrades, err := r.CountUpgrades(ctx, fleet.SoonUpgradeDays, nil)
		if err != nil {
			return nil, err
		}
		message := summary(sum)
		message.ForcedUpgrades = upgradeCount(upgrades)
		message.GardenGaps = r.Gaps()
		message.Organizations = narrow(&sum.Organizations)
		message.GeneratedAt = timestamp(&r.Now)
		message.InventoryHeartbeat = heartbeat(r.Inventory)
		message.ReconcileHeartbeat = heartbeat(r.Reconcile)
		message.CatalogHeartbeat = heartbeat(r.Catalog)
		if sum.OpenFindings != nil {
			message.OpenFindingsUnowned = narrow(&sum.UnownedFindings)
		}
		return &fleetv1.GetFleetSummaryResponse{Summary: message}, nil
	})
}

// summary fills the fields that an organization has too.
func summary(s fleetstore.Summary) *fleetv1.FleetSummary {
	return &fleetv1.FleetSummary{
		Clusters:                  narrow(&s.Clusters),
		ClustersNeedingAttention:  narrow(&s.NeedingAttention),
		ClustersMuted:             narrow(&s.Muted),
		ClustersStale:             narrow(s.KnownStale()),
		ClustersCollectionFailing: narrow(&s.Failing),
		ClustersUnmeasured:        narrow(new(s.Nodes.Missing())),
		ClustersNotMonitored:      narrow(&s.NotMonitored),
		ClustersPodsUnknown:       narrow(new(s.Pods.Missing())),
		ClustersCapacityUnknown:   narrow(new(s.CapacityMissing())),
		Projects:                  narrow(&s.Projects),
		Namespaces:                narrow(s.Namespaces.Value()),
		ClustersNamespacesUnknown: narrow(new(s.Namespaces.Missing())),
		Nodes:                     narrow(s.Nodes.Value()),
		NodesReady:                narrow(s.NodesReady.Value()),
		Pods:                      narrow(s.Pods.Value()),
		PodsAllocatable:           narrow(s.PodsAllocatable.Value()),
		CpuAllocatableM:           s.CPUMillicores.Value(),
		MemoryAllocatableMi:       s.MemoryMebibytes.Value(),
		OldestObserved:            timestamp(s.OldestObserved),
		OpenFindings:              narrow(s.OpenFindings),
		UnjudgedDifferences:       narrow(s.Unjudged),
		ClustersByStatus:          each(s.ByStatus, statusCount),
		ClustersByVersion:         each(s.ByVersion, versionCount),
		ClustersByPodSource:       each(s.ByPodSource, podSourceCount),
		CapacityByRegion:          each(s.ByRegion, regionCapacity),
		CollectionFailures:        each(s.Failures, collectionFailure),
		Causes:                    each(s.Problems, causeCount),
	}
}

func statusCount(s fleetstore.Slice[fleet.Status]) *fleetv1.StatusCount {
	return &fleetv1.StatusCount{
		Status: status(s.Key), Clusters: narrow(&s.Clusters), ClustersStale: narrow(s.KnownStale()), ClustersCollectionFailing: narrow(&s.Failing),
	}
}

func versionCount(s fleetstore.Slice[string]) *fleetv1.VersionCount {
	return &fleetv1.VersionCount{KubernetesVersion: fleet.OrNil(s.Key), Clusters: narrow(&s.Clusters)}
}

func podSourceCount(s fleetstore.Slice[fleet.PodSource]) *fleetv1.PodSourceCount {
	count := &fleetv1.PodSourceCount{
		PodsSource: fleet.OrNil(string(s.Key)), Exact: new(s.Key.Exact()),
		Clusters: narrow(&s.Clusters), ClustersStale: narrow(s.KnownStale()), Pods: narrow(s.Pods.Value()),
	}
	if count.Pods != nil && count.ClustersStale != nil {
		count.PodsStale = narrow(&s.StalePods)
	}
	return count
}

func regionCapacity(s fleetstore.Slice[string]) *fleetv1.RegionCapacity {
	return &fleetv1.RegionCapacity{
		Region: &s.Key, Clusters: narrow(&s.Clusters), Nodes: narrow(s.Nodes.Value()), NodesReady: narrow(s.NodesReady.Value()),
		Pods: narrow(s.Pods.Value()), PodsAllocatable: narrow(s.PodsAllocatable.Value()),
		CpuAllocatableM: s.CPUMillicores.Value(), MemoryAllocatableMi: s.MemoryMebibytes.Value(),
		ClustersUnmeasured: narrow(new(s.Nodes.Missing())), ClustersPodsUnknown: narrow(new(s.Pods.Missing())), ClustersCapacityUnknown: narrow(new(s.CapacityMissing())),
	}
}

func collectionFailure(f fleetstore.Failure) *fleetv1.CollectionFailure {
	return &fleetv1.CollectionFailure{
		Kind: new(string(f.Kind)), Seed: fleet.OrNil(f.Seed), Clusters: narrow(&f.Clusters), Since: timestamp(f.Since), Example: fleet.OrNil(f.Example),
	}
}

func causeCount(p fleetstore.Problem) *fleetv1.CauseCount {
	return &fleetv1.CauseCount{
		Cause: new(string(p.Cause)), Owner: new(string(p.Cause.Owner())), Seed: fleet.OrNil(p.Seed),
		Clusters: narrow(&p.Clusters), ClustersMuted: narrow(&p.Muted), Since: timestamp(p.Since), Example: fleet.OrNil(p.Example),
		ClustersOnSeed: narrow(fleet.OrNil(p.OnSeed)),
	}
}

func heartbeat(h fleet.Heartbeat) *fleetv1.Heartbeat {
	if !h.Expected() {
		return nil
	}
	return &fleetv1.Heartbeat{Beat: timestamp(h.Beat), IntervalSeconds: fleet.OrNil(int32(h.Interval.Seconds())), Overdue: &h.Overdue, Mock: &h.Mock, Fault: fleet.OrNil(h.Fault)}
}
