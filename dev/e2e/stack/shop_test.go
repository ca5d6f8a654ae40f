//go:build e2e

package stack

import (
	"fmt"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/fleetview-dev/fleetview/dev/fundamentdb"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/realstack"
	"github.com/fleetview-dev/fleetview/internal/kubename"
)

const gardenNamespace = "garden-acme"

// shop is one cluster, as the host's database has it and as it runs.
type shop struct {
	db           *pgtest.DB
	organization *fundamentdb.Organization
	cluster      *fundamentdb.Cluster
	workload     realstack.Workload
	// onCluster gives each namespace's name on the cluster, by its name in the database.
	onCluster map[string]string
}

func newShop(t *testing.T) *shop { return newShopIn(t, pgtest.New(t)) }

// newShopIn has nodes in every state and pods in every phase, under both naming schemes.
func newShopIn(t *testing.T, db *pgtest.DB) *shop {
	t.Helper()
	project := &fundamentdb.Project{ID: uuid.New(), Name: "webshop", Namespaces: []*fundamentdb.Namespace{
		{Name: "frontend"}, {Name: "api"}, {Name: "finished"}, {Name: "empty"},
	}}
	s := &shop{db: db, onCluster: map[string]string{}, cluster: &fundamentdb.Cluster{
		Name:     "shop",
		Pools:    []*fundamentdb.Pool{{Name: "general", Max: 3}, {Name: "High Memory", Max: 3}, {Name: "gpu", Max: 3}},
		Projects: []*fundamentdb.Project{project},
	}}
	s.organization = &fundamentdb.Organization{Name: "acme", Clusters: []*fundamentdb.Cluster{s.cluster}}
	require.NoError(t, fundamentdb.Insert(t.Context(), s.db.Admin, s.organization))
	for _, namespace := range project.Namespaces {
		s.onCluster[namespace.Name] = kubename.Namespace{Name: namespace.Name, Project: project.Name}.Readable()
	}
	s.onCluster["api"] = kubename.Namespace{Name: "api", Project: project.Name, ProjectID: project.ID}.Hashed()

	general, highMemory := kubename.Worker("general"), kubename.Worker("High Memory")
	s.workload.Nodes = []realstack.Node{
		{Name: "ready-1", Pool: general},
		{Name: "ready-2", Pool: highMemory},
		{Name: "not-ready", Pool: general, Ready: corev1.ConditionFalse},
		{Name: "dead", Pool: general, Ready: corev1.ConditionUnknown},
		{Name: "no-pool"},
	}
	s.addPods("kube-system", "ready-1", corev1.PodRunning, 3)
	s.addPods("kube-system", "ready-2", corev1.PodSucceeded, 1)
	s.addPods(s.onCluster["frontend"], "ready-1", corev1.PodRunning, 4)
	s.addPods(s.onCluster["frontend"], "dead", corev1.PodRunning, 1)
	s.addPods(s.onCluster["frontend"], "dead", corev1.PodUnknown, 2)
	s.addPods(s.onCluster["frontend"], "", corev1.PodPending, 2)
	s.addPods(s.onCluster["frontend"], "ready-2", corev1.PodFailed, 3)
	s.addPods(s.onCluster["api"], "not-ready", corev1.PodRunning, 2)
	s.addPods(s.onCluster["api"], "ready-2", corev1.PodSucceeded, 5)
	s.addPods(s.onCluster["finished"], "ready-2", corev1.PodSucceeded, 2)
	s.addPods("frontend", "no-pool", corev1.PodRunning, 6) // a stranger's, with the bare name
	return s
}

func (s *shop) addPods(namespace, node string, phase corev1.PodPhase, count int) {
	for range count {
		name := fmt.Sprintf("pod-%d", len(s.workload.Pods))
		s.workload.Pods = append(s.workload.Pods, realstack.Pod{Namespace: namespace, Name: name, Node: node, Phase: phase})
	}
}

// publish puts the shop's Project and Shoot in the garden.
func (s *shop) publish(t *testing.T, api *realstack.APIServer, monitoring *realstack.Monitoring) {
	t.Helper()
	require.NoError(t, api.CreateProject(t.Context(), gardenNamespace, s.organization.ID.String()))
	shoot := realstack.Shoot{Namespace: gardenNamespace, Name: "shop", ClusterID: s.cluster.ID.String()}
	require.NoError(t, api.CreateShoot(t.Context(), shoot, monitoring))
}

// run starts the shop on real components, and returns what the API server lists of it.
func (s *shop) run(t *testing.T, options realstack.MonitoringOptions) (*realstack.APIServer, *realstack.Monitoring, realstack.Census) {
	t.Helper()
	api := startAPIServer(t)
	require.NoError(t, api.Populate(t.Context(), s.workload))
	monitoring := startMonitoring(t, api, options)
	s.publish(t, api, monitoring)
	census, err := api.Census(t.Context())
	require.NoError(t, err)
	require.Equal(t, 20, census.Pods, "the fixture's unfinished pods")
	return api, monitoring, census
}
