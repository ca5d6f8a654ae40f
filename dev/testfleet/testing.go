package testfleet

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/process"
)

// WaitTimeout bounds a wait for something that should happen. It is no measure of speed.
const WaitTimeout = 3 * time.Minute

// Test is a Fleet whose methods fail a test.
type Test struct {
	*Fleet
	t testing.TB
}

// NewTest builds a fleet of that many clusters in db.
func NewTest(t testing.TB, db *pgtest.DB, clusters int) Test {
	t.Helper()
	simulation, err := landscape.Start(landscape.Options{ReuseAnswers: true})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, simulation.Close()) })
	f := &Fleet{Database: db.Database, Admin: db.Admin, Landscape: simulation}
	require.NoError(t, f.Populate(t.Context(), clusters))
	return Test{f, t}
}

// ShareAnswers has one evaluation answer for all shoots. Under the race detector, many at once
// take seconds, and the collector would rightly treat the healthy shoots as slow.
func (f Test) ShareAnswers() {
	for _, shoot := range f.Shoots {
		f.Landscape.Update(shoot, func(s *landscape.Shoot) { s.Twin = f.Shoots[0] })
	}
}

// Break gives the i-th shoot a fault.
func (f Test) Break(i int, fault landscape.Fault) {
	f.Landscape.Update(f.Shoots[i], func(s *landscape.Shoot) { s.Fault = fault })
}

// Count returns the number that a query selects.
func (f Test) Count(query string, args ...any) (count int) {
	f.t.Helper()
	require.NoError(f.t, f.Admin.QueryRow(f.t.Context(), query, args...).Scan(&count))
	return count
}

// Await waits until a query selects true.
func (f Test) Await(query string, args ...any) {
	f.t.Helper()
	require.EventuallyWithT(f.t, func(c *assert.CollectT) {
		var holds bool
		require.NoError(c, f.Admin.QueryRow(f.t.Context(), query, args...).Scan(&holds))
		assert.True(c, holds, query)
	}, WaitTimeout, 50*time.Millisecond)
}

// AwaitRound waits until that many clusters have a snapshot from now on.
func (f Test) AwaitRound(clusters int) {
	f.t.Helper()
	f.Await("SELECT count(*) = $1 FROM fleetview.cluster_snapshots WHERE observed > $2", clusters, time.Now())
}

// Metrics scrapes a service. The keys are names with labels, such as `a_total{outcome="collected"}`.
func Metrics(t require.TestingT, service *process.Process) map[string]float64 {
	request, err := http.NewRequestWithContext(context.Background(), http.MethodGet, service.MetricsURL, nil)
	require.NoError(t, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(response.Body)
	require.NoError(t, err)
	samples, err := expfmt.ExtractSamples(&expfmt.DecodeOptions{}, slices.Collect(maps.Values(families))...)
	require.NoError(t, err)
	values := make(map[string]float64, len(samples))
	for _, sample := range samples {
		values[sample.Metric.String()] = float64(sample.Value)
	}
	return values
}
