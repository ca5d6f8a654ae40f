package catalog_test

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/collector/internal/catalog"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// forgetful lacks all clusters in the reads for which lacks says so.
type forgetful struct {
	catalog.Source
	lacks func() bool
}

func (f forgetful) Read(ctx context.Context, shoots fleet.Shoots) ([]fleet.Organization, []fleet.Cluster, error) {
	organizations, clusters, err := f.Source.Read(ctx, shoots)
	if f.lacks() {
		clusters = nil
	}
	return organizations, clusters, err
}

func TestMostClustersAreGoneOnlyWhenASecondSyncAgrees(t *testing.T) {
	w := newWorld(t)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	script, liveBefore := []bool{true, false, true, true, true}, []string{}
	w.syncer.Interval, w.syncer.Source = time.Millisecond, forgetful{w.syncer.Source, func() bool {
		if liveBefore = append(liveBefore, w.rows("SELECT count(*) FROM fleetview.clusters WHERE live")...); len(liveBefore) == len(script) {
			stop()
		}
		return script[len(liveBefore)-1]
	}}
	require.NoError(t, w.syncer.Worker(slog.New(slog.DiscardHandler), prometheus.NewRegistry())(ctx))
	assert.Equal(t, []string{"(4)", "(4)", "(4)", "(4)", "(0)"}, liveBefore)
}
