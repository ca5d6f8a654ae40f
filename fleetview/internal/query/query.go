// Package query sends one PromQL query to the Prometheus of every shoot.
package query

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/prometheus/common/model"

	"github.com/fleetview-dev/fleetview/common/garden"
	"github.com/fleetview-dev/fleetview/common/promresolver"
	"github.com/fleetview-dev/fleetview/fleetview/internal/target"
	"github.com/fleetview-dev/fleetview/internal/budget"
	"github.com/fleetview-dev/fleetview/internal/gardenconn"
	"github.com/fleetview-dev/fleetview/internal/shoots"
)

// Each request costs a seed's ingress a bcrypt check, so only a few are begun at once. One that is
// slow gives up its turn, or a dead seed would cost the whole timeout for every few shoots.
const (
	turnsInAll   = 128
	turnsPerSeed = 8
	longestTurn  = time.Second
)

// Query is what to ask, and of whom.
type Query struct {
	Expression Expression
	// Selector is for the Shoots' labels.
	Selector string
	// Limit and Timeout bound each shoot's series, and its time.
	Limit    int
	Timeout  time.Duration
	Progress func(done, total int)
}

// Run fails only if the garden does, or ctx ends.
func (q Query) Run(ctx context.Context, in target.Target, options promresolver.Options) (Report, error) {
	chosen, err := in.Client.ListShoots(ctx, q.Selector)
	if err != nil {
		return Report{}, err
	}
	options.ByShootUID = true
	options.Shoots = listed(chosen)
	options.Logger = slog.New(slog.DiscardHandler)
	resolver, err := promresolver.New(in.Client, options)
	if err != nil {
		return Report{}, err
	}
	running, stop := context.WithCancel(ctx)
	defer stop()
	go resolver.Run(running)

	projects := gardenconn.ByNamespace(in.Projects)
	turns := budget.New[string](turnsInAll, turnsPerSeed)
	var report Report
	var mutex sync.Mutex
	var asking sync.WaitGroup
	for _, shoot := range chosen {
		asking.Go(func() {
			series, err := q.askInTurn(ctx, resolver, turns, shoot)
			mutex.Lock()
			defer mutex.Unlock()
			report.add(Place{Project: cmp.Or(projects[shoot.Namespace].Name, shoot.Namespace), Shoot: shoot.Name}, series, err)
			q.Progress(report.shoots(), len(chosen))
		})
	}
	asking.Wait()
	report.sort()
	return report, ctx.Err()
}

var errCreating = errors.New("the shoot is being created")

func (q Query) askInTurn(ctx context.Context, resolver *promresolver.Resolver, turns *budget.Budget[string], shoot garden.Shoot) (model.Vector, error) {
	if err := shoots.WhyNotAsked(shoot); err != nil && shoot.Undecodable == "" {
		return nil, err
	}
	id, err := uuid.Parse(shoot.UID)
	if err != nil {
		return nil, err
	}
	found, err := resolver.Resolve(ctx, id)
	if err != nil {
		return nil, err
	}
	release, err := turns.Take(ctx, shoot.Seed, 1)
	if err != nil {
		return nil, err
	}
	release = sync.OnceFunc(release)
	defer release()
	defer time.AfterFunc(longestTurn, release).Stop()

	series, err := q.ask(ctx, found)
	kind := promresolver.KindOf(err)
	// A creation that has come far enough has a Prometheus.
	if shoot.Creating && (kind == promresolver.KindNoMonitoring || kind == promresolver.KindUnreachable) {
		return nil, errCreating
	}
	return series, shoots.UnlessDrowsy(found, err)
}
