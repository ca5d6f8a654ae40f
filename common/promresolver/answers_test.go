package promresolver_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/common/promresolver"
	"github.com/fleetview-dev/fleetview/dev/landscape"
)

func read(ctx context.Context, resolver *promresolver.Resolver, shoot *landscape.Shoot, limit, requests int, decode func()) error {
	target, err := resolver.Resolve(ctx, uuid.MustParse(shoot.ClusterID))
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "/api/v1/query?query=up", nil)
	if err != nil {
		return err
	}
	return target.Read(ctx, limit, slices.Repeat([]*http.Request{request}, requests), func([][]byte) error {
		decode()
		return nil
	})
}

// answering has a shoot in that garden namespace. With TinySeries, its answer has just over 3 MiB.
func answering(namespace string, fault landscape.Fault) *landscape.Shoot {
	return &landscape.Shoot{ClusterID: uuid.NewString(), Namespace: namespace, Fault: fault}
}

func TestTheAnswersOfAReadingShareItsLimit(t *testing.T) {
	t.Parallel()
	shoot := answering("garden-a", landscape.TinySeries)
	resolver := landscape.New(t, shoot).Resolver(t, promresolver.Options{})
	for _, c := range []struct {
		limit, requests int
		want            promresolver.Kind
	}{
		{4 << 20, 1, ""}, {7 << 20, 2, ""},
		{100, 1, promresolver.KindBadResponse}, {3 << 20, 1, promresolver.KindBadResponse}, {4 << 20, 2, promresolver.KindBadResponse},
		{1 << 30, 6, promresolver.KindBadResponse},
	} {
		assert.Equal(t, c.want, promresolver.KindOf(read(t.Context(), resolver, shoot, c.limit, c.requests, func() {})), c)
	}
}

func TestOnlyAFewLargeAnswersAreInMemoryAtOnce(t *testing.T) {
	t.Parallel()
	var shoots []*landscape.Shoot
	for i := range 16 {
		shoots = append(shoots, answering(fmt.Sprint("garden-", i), landscape.TinySeries))
	}
	small := answering("garden-0", landscape.NoFault)
	resolver := landscape.New(t, append(shoots, small)...).Resolver(t, promresolver.Options{})

	// Each reading has two answers, so a second request shows that the first one is in memory. Six have a place, and six room among the idle ones.
	inMemory := func() (readings int) {
		for _, shoot := range shoots {
			readings += int(shoot.Queries() / 2)
		}
		return readings
	}
	var readers sync.WaitGroup
	proceed := make(chan struct{})
	for _, shoot := range shoots {
		readers.Go(func() { assert.NoError(t, read(t.Context(), resolver, shoot, 7<<20, 2, func() { <-proceed })) })
	}
	assert.Eventually(t, func() bool { return inMemory() >= 6 }, waitTimeout, poll)
	assert.NoError(t, read(t.Context(), resolver, small, 4<<20, 1, func() {}), "a small answer does not wait")
	assert.Never(t, func() bool { return inMemory() > 12 }, time.Second, poll)
	close(proceed)
	readers.Wait()
}

func TestAnswersThatStallHoldUpNoOtherProject(t *testing.T) {
	t.Parallel()
	const readers = 20
	stalling := answering("garden-a", landscape.Stalls)
	large := answering("garden-b", landscape.TinySeries)
	resolver := landscape.New(t, stalling, large).Resolver(t, promresolver.Options{})
	failures := make(chan error, readers)
	for range readers {
		go func() { failures <- read(t.Context(), resolver, stalling, 4<<20, 1, func() {}) }()
	}
	require.Eventually(t, func() bool { return stalling.Queries() == readers }, waitTimeout, poll)
	require.NoError(t, read(t.Context(), resolver, large, 4<<20, 1, func() {}))
	assert.Less(t, len(failures), readers-1, "it did not wait behind them")

	err := <-failures
	assert.Equal(t, promresolver.KindTimeout, promresolver.KindOf(err))
	assert.ErrorContains(t, err, "a large answer stopped halfway")
}
