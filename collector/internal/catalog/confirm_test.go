package catalog_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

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

func TestMostClustersAreGoneOnlyWhenThatLasts(t *testing.T) {
	w := newWorld(t)
	var lacking bool
	w.syncer.Source = forgetful{w.syncer.Source, func() bool { return lacking }}
	liveAfter := func(lacks bool, elapsed string) string {
		w.exec("UPDATE fleetview.keeper SET loss_seen = loss_seen - interval '" + elapsed + "'")
		lacking = lacks
		_, err := w.syncer.Sync(t.Context())
		return fmt.Sprint(w.rows("SELECT count(*) FROM fleetview.clusters WHERE live")[0], " ", err != nil)
	}
	assert.Equal(t, "(4) true", liveAfter(true, "0"))
	assert.Equal(t, "(4) true", liveAfter(true, "1 minute"))
	assert.Equal(t, "(4) false", liveAfter(false, "50 seconds"))
	assert.Equal(t, "(4) true", liveAfter(true, "1 hour"), "the time starts afresh")
	assert.Equal(t, "(0) false", liveAfter(true, "2 minutes"))
}
