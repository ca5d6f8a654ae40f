package main

import (
	"context"
	"errors"

	"github.com/google/uuid"
	"k8s.io/client-go/rest"

	"github.com/fleetview-dev/fleetview/common/garden"
	"github.com/fleetview-dev/fleetview/common/promresolver"
	"github.com/fleetview-dev/fleetview/dev/bench/listing/report"
	"github.com/fleetview-dev/fleetview/internal/shootmetrics"
)

// fromPrometheus reads a shoot as the collector does.
func fromPrometheus(ctx context.Context, config *rest.Config, cluster string) (reader, error) {
	id, err := uuid.Parse(cluster)
	if err != nil {
		return nil, err
	}
	client, err := garden.NewClient(config)
	if err != nil {
		return nil, err
	}
	resolver, err := promresolver.New(client, promresolver.Options{})
	if err != nil {
		return nil, err
	}
	go resolver.Run(ctx)

	return func(ctx context.Context) (report.Counts, int64, error) {
		target, err := resolver.Resolve(ctx, id)
		if err != nil {
			return report.Counts{}, 0, err
		}
		inventory, err := shootmetrics.ReadInventory(ctx, target)
		if err != nil {
			return report.Counts{}, 0, err
		}
		counts, err := countsOf(inventory)
		return counts, 0, err
	}, resolver.WaitForSync(ctx)
}

func countsOf(inventory shootmetrics.Inventory) (report.Counts, error) {
	if inventory.PodsAllocatable == nil || inventory.CPUAllocatableMillis == nil || inventory.MemoryAllocatableMiB == nil {
		return report.Counts{}, errors.New("the shoot's capacity is unknown")
	}
	counts := report.Counts{
		Nodes: int(inventory.Nodes.Total), NodesReady: int(inventory.Nodes.Ready), PoolNodes: map[string]int{}, Pods: map[string]int{},
		PodsAllocatable: int64(*inventory.PodsAllocatable), CPUAllocatableM: *inventory.CPUAllocatableMillis, MemoryAllocatableMi: *inventory.MemoryAllocatableMiB,
	}
	for pool, nodes := range inventory.Pools {
		counts.PoolNodes[pool] = int(nodes.Total)
	}
	for namespace, pods := range inventory.Pods.ByNamespace {
		if pods > 0 {
			counts.Pods[namespace] = int(pods)
		}
	}
	return counts, nil
}
