package live

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"

	"github.com/fleetview-dev/fleetview/internal/shootmetrics"
	"github.com/fleetview-dev/fleetview/internal/shoots"
)

// scripted is a shoots.Reader whose clusters act as they are named. Any other answers after a second.
type scripted struct {
	shoots.Reader
	requests atomic.Int32
}

// names holds the clusters' names by id, which is all that a shoots.Reader is told.
var names sync.Map

func (s *scripted) answer(ctx context.Context, cluster shoots.Cluster) error {
	s.requests.Add(1)
	takes := time.Second
	name, _ := names.Load(cluster.ID)
	switch name {
	case "fails":
		return errors.New("failed")
	case "hangs":
		takes = time.Hour
	}
	select {
	case <-time.After(takes):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

var crowd = sync.OnceValue(func() shootmetrics.Pods {
	pods := shootmetrics.Pods{Total: 5000, ByNamespace: map[string]int32{}}
	for i := range pods.Total {
		pods.ByNamespace[fmt.Sprintf("%063d", i)] = 1
	}
	return pods
})

func (s *scripted) Usage(ctx context.Context, cluster shoots.Cluster) (shootmetrics.Usage, error) {
	var usage shootmetrics.Usage
	if name, _ := names.Load(cluster.ID); name == "crowded" {
		usage.Pods = crowd()
	}
	return usage, s.answer(ctx, cluster)
}

func (s *scripted) History(ctx context.Context, cluster shoots.Cluster, _ []string, r shootmetrics.Range) ([]shootmetrics.Moment, error) {
	return []shootmetrics.Moment{{At: r.End, Resources: shootmetrics.Resources{Pods: new(1.0)}}}, s.answer(ctx, cluster)
}

func withReader(t *testing.T, test func(*testing.T, *Reader, *scripted)) {
	synctest.Test(t, func(t *testing.T) {
		source := &scripted{}
		test(t, NewReader(source, false, slog.New(slog.DiscardHandler)), source)
		time.Sleep(time.Minute) // for the requests that outlive their viewers
	})
}

func named(name string) Cluster {
	cluster := Cluster{Cluster: shoots.Cluster{ID: uuid.New()}, Name: name, Ready: true}
	names.Store(cluster.ID, name)
	return cluster
}

func scopeOf(copies int, names ...string) Scope {
	scope := Scope{Organization: uuid.New()}
	for range copies {
		for _, name := range names {
			scope.Clusters = append(scope.Clusters, named(name))
		}
	}
	return scope
}

func TestViewersShareOneRequestThatSurvivesTheFirst(t *testing.T) {
	withReader(t, func(t *testing.T, reader *Reader, source *scripted) {
		scope := scopeOf(1, "fine")
		impatient, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		assert.Equal(t, Unreachable, reader.Current(impatient, scope)[0].Reason)

		var viewers sync.WaitGroup
		for range 100 {
			viewers.Go(func() { assert.Equal(t, None, reader.Current(t.Context(), scope)[0].Reason) })
			time.Sleep(shareFor / 100)
		}
		viewers.Wait()
		assert.EqualValues(t, 1, source.requests.Load())

		time.Sleep(2 * time.Second)
		synctest.Wait()
		assert.Empty(t, reader.readings, "nothing is kept of a cluster that nobody views")
		assert.Equal(t, time.Now(), reader.Current(t.Context(), scope)[0].Observed)
	})
}

func TestAFailureIsNotRemembered(t *testing.T) {
	withReader(t, func(t *testing.T, reader *Reader, _ *scripted) {
		scope := scopeOf(1, "fails")
		assert.Equal(t, Unreachable, reader.Current(t.Context(), scope)[0].Reason)
		names.Store(scope.Clusters[0].ID, "mended")
		assert.Equal(t, None, reader.Current(t.Context(), scope)[0].Reason)
	})
}

func TestHangingClustersStarveNoHealthyOne(t *testing.T) {
	hangingFirst := func(hanging, healthy int) Scope {
		scope := scopeOf(hanging, "hangs")
		scope.Clusters = append(scope.Clusters, scopeOf(healthy, "fine").Clusters...)
		return scope
	}
	for name, c := range map[string]struct {
		scope   Scope
		healthy int
		// tries is how many calls it may take to serve them all.
		tries int
	}{
		"some misbehave":              {scopeOf(5, "hangs", "fails", "fine"), 5, 1},
		"96 of 150 hang":              {hangingFirst(96, 54), 54, 1},
		"300 hang":                    {hangingFirst(300, 20), 20, 1},
		"more hang than may be asked": {hangingFirst(1000, 20), 20, 3},
	} {
		withReader(t, func(t *testing.T, reader *Reader, _ *scripted) {
			var answered, summed int
			for range c.tries {
				start := time.Now()
				answered, summed = 0, pods(read(t, reader, c.scope, lastHour))
				for i, current := range reader.Current(t.Context(), c.scope) {
					if assert.Equal(t, c.scope.Clusters[i].ID, current.Cluster.ID); current.Reason == None {
						answered++
					}
				}
				assert.LessOrEqual(t, time.Since(start), 2*ScopeTimeout, name)
			}
			assert.Equal(t, []int{c.healthy, c.healthy}, []int{answered, summed}, name)
		})
	}
}

func TestAnOrganizationOfHangingClustersHoldsUpNoOther(t *testing.T) {
	withReader(t, func(t *testing.T, reader *Reader, source *scripted) {
		go reader.Current(t.Context(), scopeOf(2000, "hangs"))
		time.Sleep(currentTimeout - 2*time.Second)
		assert.EqualValues(t, openRequests.organization, source.requests.Load())
		start := time.Now()
		assert.Equal(t, None, reader.Current(t.Context(), scopeOf(1, "fine"))[0].Reason)
		assert.Equal(t, time.Second, time.Since(start))
	})
}

func TestACentralStoreIsAskedAboutFewClustersAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		source, start := &scripted{}, time.Now()
		NewReader(source, true, slog.New(slog.DiscardHandler)).Current(t.Context(), scopeOf(2*maxConcurrent+1, "fine"))
		assert.Equal(t, 3*time.Second, time.Since(start))
	})
}

func TestAViewerWhoWillAskAgainIsToldWhatIsPending(t *testing.T) {
	withReader(t, func(t *testing.T, reader *Reader, _ *scripted) {
		currents := reader.CurrentWithin(t.Context(), scopeOf(1, "hangs", "fine", "fails"), 3*time.Second)
		assert.Equal(t, []Reason{Pending, None, Unreachable}, []Reason{currents[0].Reason, currents[1].Reason, currents[2].Reason})
	})
}

func TestNamespacesThatFindNoRoomAreLeftOutAndTheirClusterAloneHasThem(t *testing.T) {
	withReader(t, func(t *testing.T, reader *Reader, _ *scripted) {
		scope, whole := scopeOf(30, "crowded"), 0
		for _, current := range reader.Current(t.Context(), scope) {
			assert.EqualValues(t, 5000, current.Usage.Pods.Total)
			if assert.Equal(t, current.Abridged, current.Usage.Pods.ByNamespace == nil); !current.Abridged {
				whole++
			}
		}
		assert.Equal(t, 4, whole)

		for _, cluster := range scope.Clusters[20:] {
			alone := reader.Current(t.Context(), Scope{Organization: scope.Organization, Clusters: []Cluster{cluster}})[0]
			assert.Len(t, alone.Usage.Pods.ByNamespace, 5000)
		}
		time.Sleep(time.Minute)
		assert.Equal(t, keptBytes.organization, reader.keptForMany.Room(scope.Organization))
	})
}
