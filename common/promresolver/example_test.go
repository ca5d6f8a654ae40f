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
	kubeconfig, stop := simulatedGarden(&landscape.Shoot{ClusterID: clusterID.String()})
	defer stop()

	config, err := garden.LoadConfig(kubeconfig)
	if err != nil {
		log.Fatal(err)
	}
	client, err := garden.NewClient(config)
	if err != nil {
		log.Fatal(err)
	}
	resolver, err := promresolver.New(client, promresolver.Options{})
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

// On a plain Gardener, a Shoot is found by its UID. A project member's rights are enough for this.
func Example_plainGardener() {
	kubeconfig, stop := simulatedGarden(&landscape.Shoot{Project: "acme", Namespace: "garden-acme"})
	defer stop()

	config, err := garden.LoadConfig(kubeconfig)
	if err != nil {
		log.Fatal(err)
	}
	client, err := garden.NewClient(config)
	if err != nil {
		log.Fatal(err)
	}
	// Leave this out to follow the whole garden.
	client, err = client.Within(garden.Scope{Namespaces: []string{"garden-acme"}})
	if err != nil {
		log.Fatal(err)
	}
	resolver, err := promresolver.New(client, promresolver.Options{ByShootUID: true})
	if err != nil {
		log.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	go resolver.Run(ctx)

	shoots, err := resolver.Shoots(ctx)
	if err != nil {
		log.Fatal(err)
	}
	for _, shoot := range shoots {
		target, err := resolver.Resolve(ctx, uuid.MustParse(shoot.UID))
		if err != nil {
			log.Fatal(err)
		}
		nodes, _, _, err := target.API.Query(ctx, `count(kube_node_info{job="kube-state-metrics",`+target.Matcher+`})`, time.Time{})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(shoot, "has", nodes.(model.Vector)[0].Value, "nodes")
	}
	// Output: garden-acme/web has 2 nodes
}

func simulatedGarden(shoot *landscape.Shoot) (kubeconfig string, stop func()) {
	shoot.Name, shoot.Nodes = "web", []landscape.Node{{Name: "a"}, {Name: "b"}}
	simulation, err := landscape.Start(landscape.Options{})
	if err == nil {
		err = simulation.Add(shoot)
	}
	if err != nil {
		log.Fatal(err)
	}
	return simulation.Kubeconfig, func() { _ = simulation.Close() }
}
