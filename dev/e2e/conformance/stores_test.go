//go:build e2e

// Package conformance loads scenes into real stores, and compares what internal/shootmetrics reads there with the truth.
package conformance

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/prometheus/client_golang/api"
	"github.com/prometheus/prometheus/prompb"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/common/promresolver"
	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/realstack"
	"github.com/fleetview-dev/fleetview/dev/shootseries"
)

// loaded is a scene in a store.
type loaded struct {
	shootseries.Scene
	store  string
	end    time.Time
	target promresolver.Target
}

// onEachStore loads the scenes as the shoots of one central store, so each has the others as neighbours.
func onEachStore(t *testing.T, scenes []shootseries.Scene, test func(*testing.T, []loaded)) {
	t.Helper()
	// VictoriaMetrics does not evaluate the last half minute. The end is no multiple of a step, to which it might move a range.
	end := time.Now().Add(-time.Minute).Truncate(step).Add(-7 * time.Second)
	shoots, batches := make([]*landscape.Shoot, len(scenes)), make([][]prompb.TimeSeries, len(scenes))
	for i := range scenes {
		shoots[i] = &landscape.Shoot{ClusterID: uuid.NewString(), Namespace: "garden-ab", Name: fmt.Sprintf("the-longest-%03d", i)}
		batches[i] = scenes[i].Series(shoots[i].TechnicalID(), end)
	}
	garden, batches := landscape.New(t, shoots...), oldestFirst(batches, end)

	for _, kind := range []string{realstack.Prometheus3, realstack.Prometheus2, realstack.VictoriaMetrics} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			store, err := realstack.StartStore(t.Context(), kind, t.TempDir())
			require.NoError(t, err)
			t.Cleanup(store.Kill)
			require.NoError(t, store.Write(t.Context(), batches...))

			resolver, all := garden.Resolver(t, promresolver.Options{Central: &promresolver.Central{URL: store.URL}}), make([]loaded, len(scenes))
			for i, shoot := range shoots {
				target, err := resolver.Resolve(t.Context(), uuid.MustParse(shoot.ClusterID))
				require.NoError(t, err)
				all[i] = loaded{scenes[i], kind, end, target}
			}
			test(t, all)
		})
	}
}

// oldestFirst cuts long scenes into parts, since Prometheus takes no sample that is an hour older than its newest.
func oldestFirst(scenes [][]prompb.TimeSeries, end time.Time) (batches [][]prompb.TimeSeries) {
	const part = 40 * time.Minute
	for from := end.Add(-4 * part); from.Before(end); from = from.Add(part) {
		for _, all := range scenes {
			var batch []prompb.TimeSeries
			for _, series := range all {
				if series.Samples = slices.DeleteFunc(slices.Clone(series.Samples), func(s prompb.Sample) bool {
					return s.Timestamp <= from.UnixMilli() || s.Timestamp > from.Add(part).UnixMilli()
				}); len(series.Samples) > 0 {
					batch = append(batch, series)
				}
			}
			if batch != nil {
				batches = append(batches, batch)
			}
		}
	}
	return batches
}

// at returns the target as it would answer an instant query that long before the scene's end.
func (l loaded) at(ago time.Duration) promresolver.Target {
	target := l.target
	target.Client = stoppedClock{target.Client, l.end.Add(-ago)}
	return target
}

type stoppedClock struct {
	api.Client
	now time.Time
}

func (c stoppedClock) Do(ctx context.Context, request *http.Request) (*http.Response, []byte, error) {
	request.URL.RawQuery = url.Values{"time": {c.now.Format(time.RFC3339)}}.Encode()
	return c.Client.Do(ctx, request)
}
