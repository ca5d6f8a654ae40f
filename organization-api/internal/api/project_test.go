package api_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fleetview-dev/fleetview/dev/fundamentdb"
	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/internal/gardenconn"
)

func TestAProjectKeepsTheMeasuresThatItHas(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		change func(*landscape.Shoot)
		row    string
	}{
		{func(s *landscape.Shoot) { s.TenantCadvisor = landscape.Down }, "tnt-blog--api 2 - - 0.5 1 0.5 1 - -"},
		{func(s *landscape.Shoot) { s.TenantMetrics = landscape.Down }, "tnt-blog--api - 0.125 0.125 - - - - 0.02 0.01"},
		{func(s *landscape.Shoot) { stock(s); s.Unrestricted = true }, "tnt-blog--api 2 - - - - - - - -"},
	} {
		w := newWorld(t)
		c.change(w.shoots[0])
		project := w.start(gardenconn.PerShoot).get("GetProjectWorkloadMetrics", ids(w.web.ID, w.blog.ID))
		assert.Equal(t, []string{c.row}, project.rows("namespaces", namespaceFields...))
		assert.Equal(t, "true", project.field("metricsUnavailable"), "or the console would draw what is unset as 0")
	}
}

func TestAProjectWithoutNamespacesGetsAnEmptyAnswer(t *testing.T) {
	t.Parallel()
	w := newWorld(t).start(gardenconn.PerShoot)
	empty, body := answer{"metricsUnavailable": []byte("false")}, ids(w.web.ID, w.bare.ID)
	assert.Equal(t, empty, w.get("GetProjectWorkloadMetrics", body))
	assert.Equal(t, empty, w.get("GetProjectWorkloadTimeSeries", body))
	assert.Equal(t, empty, w.get("StreamProjectWorkloadMetrics", body).child("timeSeries"))
	assert.Zero(t, w.queries())
}

func TestANameThatFitsTwoNamespacesBelongsToNeither(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.blog.Namespaces = append(w.blog.Namespaces, &fundamentdb.Namespace{Name: "x--y"})
	w.bare.Name, w.bare.Namespaces = "blog--x", []*fundamentdb.Namespace{{Name: "y"}}
	w.shoots[0].Pods = append(w.shoots[0].Pods, landscape.NewPod("tnt-blog--x--y", "whose", "a"))
	w.start(gardenconn.PerShoot)

	for project, known := range map[*fundamentdb.Project][]string{w.blog: {"tnt-blog--api"}, w.bare: nil} {
		now := w.get("GetProjectWorkloadMetrics", ids(w.web.ID, project.ID))
		assert.Equal(t, known, now.rows("namespaces", "namespace"))
		assert.Empty(t, now.field("totals"))
		assert.Equal(t, "true", now.field("metricsUnavailable"))
		assert.Equal(t, []string{"AMBIGUOUS_NAMESPACE - [CPU,MEMORY,PODS]"}, reasons(now))
		assert.Equal(t, []string{"-", "-", "-", "-", "-"}, flat(t, w.get("GetProjectWorkloadTimeSeries", ids(w.web.ID, project.ID))))
	}
}
