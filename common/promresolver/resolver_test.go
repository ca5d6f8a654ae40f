package promresolver_test

import (
	"context"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	promv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/fleetview-dev/fleetview/common/promresolver"
	"github.com/fleetview-dev/fleetview/dev/landscape"
)

const waitTimeout, poll = time.Minute, 10 * time.Millisecond

func newShoot() *landscape.Shoot { return &landscape.Shoot{ClusterID: uuid.NewString()} }

func query(ctx context.Context, resolver *promresolver.Resolver, shoot *landscape.Shoot) error {
	target, err := resolver.Resolve(ctx, uuid.MustParse(shoot.ClusterID))
	if err == nil {
		_, _, _, err = target.API.Query(ctx, "up", time.Time{})
	}
	return err
}

func eventuallyKind(t *testing.T, resolver *promresolver.Resolver, shoot *landscape.Shoot, want promresolver.Kind) {
	t.Helper()
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		err := query(t.Context(), resolver, shoot)
		assert.Equal(c, want, promresolver.KindOf(err), err)
	}, waitTimeout, poll)
}

func TestSteadyStateMakesNoGardenRequestAndFewSockets(t *testing.T) {
	t.Parallel()
	shoots := make([]*landscape.Shoot, 200)
	for i := range shoots {
		shoots[i] = newShoot()
	}
	l := landscape.New(t, shoots...)
	l.Garden.LimitPages(70)
	resolver := l.Resolver(t, promresolver.Options{})
	round := func(callersPerShoot int) {
		var group errgroup.Group
		group.SetLimit(16)
		for _, shoot := range shoots {
			for range callersPerShoot {
				group.Go(func() error { return query(t.Context(), resolver, shoot) })
			}
		}
		require.NoError(t, group.Wait())
	}

	round(2)
	round(1)
	assert.EqualValues(t, 2*len(shoots), l.Garden.Reads(), "one secret and one CA each, however many callers")
	assert.EqualValues(t, 3, l.Garden.Lists(), "the pages of one list")
	assert.EventuallyWithT(t, func(c *assert.CollectT) {
		connected := 0
		for _, shoot := range shoots {
			connected += min(1, int(shoot.Connections()))
		}
		assert.LessOrEqual(c, connected, 128)
	}, 20*time.Second, poll) // sooner than idle connections time out by themselves
}

func TestRangeQuery(t *testing.T) {
	t.Parallel()
	shoot := newShoot()
	target, err := landscape.New(t, shoot).Resolver(t, promresolver.Options{}).Resolve(t.Context(), uuid.MustParse(shoot.ClusterID))
	require.NoError(t, err)
	end := time.Now().Truncate(time.Second)
	value, _, _, err := target.API.QueryRange(t.Context(), `up{job="kube-state-metrics"}`, promv1.Range{Start: end.Add(-time.Hour), End: end, Step: time.Minute})
	require.NoError(t, err)
	assert.Len(t, value.(model.Matrix)[0].Values, 61)
}

func TestRotationsHealWithinOneQuery(t *testing.T) {
	t.Parallel()
	password, ca := newShoot(), newShoot()
	l := landscape.New(t, password, ca)
	resolver := l.Resolver(t, promresolver.Options{})
	require.NoError(t, query(t.Context(), resolver, password))
	require.NoError(t, query(t.Context(), resolver, ca))

	l.RotatePassword(password)
	require.NoError(t, l.RotateCA(ca))
	require.NoError(t, query(t.Context(), resolver, password))
	require.NoError(t, query(t.Context(), resolver, ca))
	assert.EqualValues(t, 8, l.Garden.Reads())
}

func TestAMovedPrometheusIsFoundAgain(t *testing.T) {
	t.Parallel()
	oldHome := &landscape.Shoot{Fault: landscape.Unreachable}
	l := landscape.New(t, oldHome)
	shoot := newShoot()
	shoot.SecretURL = oldHome.URL()
	require.NoError(t, l.Add(shoot))
	resolver := l.Resolver(t, promresolver.Options{})
	target, err := resolver.Resolve(t.Context(), uuid.MustParse(shoot.ClusterID))
	require.NoError(t, err)
	_, err = target.Endpoint(t.Context())
	require.NoError(t, err)

	l.Update(shoot, func(s *landscape.Shoot) { s.SecretURL = "" })
	require.NoError(t, query(t.Context(), resolver, shoot))
}

func TestFollowsShootsAsTheyComeAndGo(t *testing.T) {
	t.Parallel()
	l := landscape.New(t)
	resolver := l.Resolver(t, promresolver.Options{})
	first := newShoot()
	eventuallyKind(t, resolver, first, promresolver.KindNoShoot)
	require.NoError(t, l.Add(first))
	eventuallyKind(t, resolver, first, "")
	held, err := resolver.Resolve(t.Context(), uuid.MustParse(first.ClusterID))
	require.NoError(t, err)

	second := &landscape.Shoot{ClusterID: strings.ToUpper(first.ClusterID)}
	require.NoError(t, l.Add(second))
	eventuallyKind(t, resolver, first, promresolver.KindAmbiguousShoot)

	require.Positive(t, first.Connections())
	l.Remove(first)
	require.Eventually(t, func() bool { return first.Connections() == 0 }, 20*time.Second, poll)
	_, _, _, err = held.API.Query(t.Context(), "up", time.Time{})
	assert.Equal(t, promresolver.KindNoShoot, promresolver.KindOf(err))
	eventuallyKind(t, resolver, second, "")

	// The same name with a new UID, as after a deletion that the watch missed.
	old, err := resolver.Resolve(t.Context(), uuid.MustParse(second.ClusterID))
	require.NoError(t, err)
	replacement := &landscape.Shoot{Name: second.Name, ClusterID: second.ClusterID}
	require.NoError(t, l.Add(replacement))
	require.Eventually(t, func() bool {
		_, err := old.Endpoint(t.Context())
		return promresolver.KindOf(err) == promresolver.KindNoShoot
	}, waitTimeout, poll)
	require.NoError(t, query(t.Context(), resolver, replacement))
}

func TestTheGardenGoesAwayAndComesBack(t *testing.T) {
	t.Parallel()
	known, unread := newShoot(), newShoot()
	l := landscape.New(t, known, unread)
	l.Garden.SetFault(landscape.GardenDown)
	resolver := l.Resolver(t, promresolver.Options{})
	assert.Equal(t, promresolver.KindGarden, promresolver.KindOf(query(t.Context(), resolver, known)), "not no_shoot: nothing is known yet")

	l.Garden.SetFault(landscape.GardenWorks)
	eventuallyKind(t, resolver, known, "")
	for _, fault := range []landscape.GardenFault{landscape.GardenDown, landscape.GardenForbidden} {
		l.Garden.SetFault(fault)
		require.NoError(t, query(t.Context(), resolver, known))
		assert.Equal(t, promresolver.KindGarden, promresolver.KindOf(query(t.Context(), resolver, unread)))
	}
	l.Garden.SetFault(landscape.GardenWorks)
	eventuallyKind(t, resolver, unread, "")
}

type oneNamespace struct{ removed atomic.Bool }

func (*oneNamespace) WaitForSync(context.Context) error { return nil }
func (n *oneNamespace) Contains(name string) bool       { return name == "garden-acme" && !n.removed.Load() }

func TestAStrangerCannotClaimACluster(t *testing.T) {
	t.Parallel()
	ours := newShoot()
	stranger := &landscape.Shoot{Namespace: "garden-stranger", ClusterID: ours.ClusterID}
	namespaces := &oneNamespace{}
	resolver := landscape.New(t, ours, stranger).Resolver(t, promresolver.Options{Namespaces: namespaces})
	require.NoError(t, query(t.Context(), resolver, ours))

	namespaces.removed.Store(true)
	resolver.ForgetNamespace("garden-acme")
	assert.Equal(t, promresolver.KindNoShoot, promresolver.KindOf(query(t.Context(), resolver, ours)))
	require.Eventually(t, func() bool { return ours.Connections() == 0 }, 20*time.Second, poll)
	assert.Zero(t, stranger.Queries())
}

func TestImportsNoDatabaseQueueOrProto(t *testing.T) {
	t.Parallel()
	output, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	require.NoError(t, err)
	require.Contains(t, string(output), "client_golang/api")
	for _, unwanted := range []string{"jackc/pgx", "riverqueue", "fleetview/proto", "fleetview/dev", "k8s.io/client-go/kubernetes\n"} {
		assert.NotContains(t, string(output), unwanted)
	}
}
