package gardenersource

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/process"
)

func TestAProjectIsTakenOnAndLetGoByItsLabels(t *testing.T) {
	for name, namespaces := range map[string]string{"in the whole garden": "", "as a member": "garden-of-acme,garden-of-zoo"} {
		t.Run(name, func(t *testing.T) {
			cage := shoot("zoo", "cage", "lions")
			s := newSite(t, shoot("acme", "web"), cage)
			label := func(project, stage string) {
				s.PutProject(project, "garden-of-"+project, map[string]string{"stage": stage})
			}
			label("acme", "live")
			if namespaces != "" {
				s.Garden.SetFault(landscape.GardenForMembers)
			}
			process.Serve(t, "collector", s.env(collector, process.Env{
				"GARDEN_PROJECT_SELECTOR": "stage in (live, canary)", "GARDEN_NAMESPACES": namespaces, "CATALOG_INTERVAL": "1s", "INVENTORY_INTERVAL": "10s",
			}), "run")
			const measured = "SELECT name FROM fleetview.cluster_states WHERE live AND nodes = 2"
			s.await(measured, "web")
			assert.Zero(t, cage.Queries())

			label("zoo", "canary")
			label("acme", "test")
			s.await(measured, "cage")
			assert.Equal(t, []string{"zoo"}, s.rows("SELECT name FROM fleetview.organizations WHERE live"))
			label("acme", "live")
			s.await(measured, "cage", "web")
			assert.Equal(t, []string{"general", "general", "gpu", "gpu"}, s.rows("SELECT name FROM fleetview.node_pools WHERE deleted IS NULL"))
		})
	}
}

func TestAClusterThatReturnsIsUnmeasuredUntilItIsCollected(t *testing.T) {
	s := newSite(t, shoot("acme", "web"))
	s.once()
	process.Serve(t, "collector", s.env(collector, process.Env{"GARDEN_PROJECT_SELECTOR": "stage != gone", "CATALOG_INTERVAL": "1s"}), "sync")
	const states = "SELECT (live, nodes) FROM fleetview.cluster_states"
	s.await(states, "(t,2)")
	s.PutProject("acme", "garden-of-acme", map[string]string{"stage": "gone"})
	s.await(states, "(f,)")
	s.PutProject("acme", "garden-of-acme", nil)
	s.await(states, "(t,)")
}

func TestAMembersRightsAreEnoughWithNamespaces(t *testing.T) {
	s := newSite(t, shoot("acme", "web"), shoot("zoo", "cage"), shoot("other", "secret"))
	s.Garden.SetFault(landscape.GardenForMembers)
	for _, command := range []string{"once", "doctor"} {
		assert.Contains(t, run(t, 3, s.env(collector), command), "name your projects' namespaces in GARDEN_NAMESPACES")
	}

	member := s.env(collector, process.Env{"GARDEN_NAMESPACES": "garden-of-zoo, garden-of-acme, garden-of-zoo", "CATALOG_INTERVAL": "1s"})
	assert.Contains(t, run(t, 0, member, "once"), "2 collected")
	assert.Contains(t, run(t, 0, member, "doctor"), "2 Projects and 2 Shoots")

	process.Serve(t, "collector", member, "sync")
	require.NoError(t, s.Add(shoot("zoo", "pond"), shoot("other", "more")))
	s.await(liveClusters, "acme/web", "zoo/cage", "zoo/pond")
	s.Garden.SetFault(landscape.GardenForMembers) // ends the watches
	require.NoError(t, s.Add(shoot("acme", "api")))
	s.await(liveClusters, "acme/api", "acme/web", "zoo/cage", "zoo/pond")

	s.Garden.SetFault(landscape.GardenPermissive)
	assert.Contains(t, run(t, 3, member, "doctor"), "may, but should not: get secrets; list secrets", "no member has those")

	s.Garden.SetFault(landscape.GardenWorks)
	member["GARDEN_NAMESPACES"] = "garden-of-acme,garden-of-acne"
	assert.Contains(t, run(t, 3, member, "doctor"), "garden-of-acne is the namespace of no Project")
}

func TestBadSettingsAreNamed(t *testing.T) {
	s := newSite(t)
	for name, value := range map[string]string{"FLEET_SOURCE": "garden", "GARDEN_PROJECT_SELECTOR": "stage in live", "GARDEN_NAMESPACES": "garden/acme"} {
		env := s.env(collector, process.Env{name: value, "GARDEN_ACCESS_SUBJECTS": "fleetview/collector"})
		assert.Contains(t, run(t, 1, env, "once"), name)
		access := process.Exec(t, "garden-access", env)
		assert.Equal(t, 1, access.ExitCode)
		assert.Contains(t, access.Stderr, name)
	}
	ignored := s.env(collector, process.Env{"FLEET_SOURCE": "fundament", "GARDEN_PROJECT_SELECTOR": "stage=live"})
	assert.Contains(t, run(t, 1, ignored, "once"), "applies only with FLEET_SOURCE=gardener")
}
