package promresolver_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/google/uuid"
	"github.com/prometheus/common/model"

	"github.com/fleetview-dev/fleetview/common/garden"
	"github.com/fleetview-dev/fleetview/common/promresolver"
	"github.com/fleetview-dev/fleetview/dev/landscape"
)

func Example() {
	clusterID := uuid.MustParse("019b4000-2000-7000-8000-000000000001")
	kubeconfig, stop := simulatedGarden(clusterID)
	defer stop()

	config, err := garden.LoadConfig(kubeconfig)
	if err != nil {
		log.Fatal(err)
	}
	client, err := garden.NewClient(config)
	if err != nil {
		log.Fatal(err)
	}
	resolver, err := promresolver.New(client, promresolver.Options{AllowedHosts: []string{"127.0.0.1"}})
	if err != nil {
		log.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	go resolver.Run(ctx) // once, for the life of the program

	target, err := resolver.Resolve(ctx, clusterID)
	if err != nil {
		log.Fatal(err)
	}
	// The matcher is empty here, and keeps the query right for a central store too.
	query := `count(kube_node_info{job="kube-state-metrics",` + target.Matcher + `})`
	nodes, _, _, err := target.API.Query(ctx, query, time.Time{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(target.Shoot, "has", nodes.(model.Vector)[0].Value, "nodes")

	_, err = resolver.Resolve(ctx, uuid.New())
	fmt.Println(promresolver.KindOf(err))
	// Output:
	// garden-acme/web has 2 nodes
	// no_shoot
}

func simulatedGarden(clusterID uuid.UUID) (kubeconfig string, stop func()) {
	simulation, err := landscape.Start(landscape.Options{})
	if err == nil {
		err = simulation.Add(&landscape.Shoot{Name: "web", ClusterID: clusterID.String(), Nodes: []landscape.Node{{Name: "a"}, {Name: "b"}}})
	}
	if err != nil {
		log.Fatal(err)
	}
	return simulation.Kubeconfig, func() { _ = simulation.Close() }
}
