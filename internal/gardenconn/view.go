package gardenconn

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/fleetview-dev/fleetview/common/garden"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/text"
)

// The first sync waits firstWait for the first lists. A later one, which holds up the others, waits viewWait for a watch to catch up.
const (
	firstWait = 10 * time.Second
	viewWait  = 3 * time.Second
)

// Facts follows the Shoots, Seeds and cloud profiles. A resource that cannot be read spoils nothing else.
type Facts struct {
	client   *garden.Client
	projects *Projects
	shoots   garden.ShootWatch[fleet.ShootFacts]
	seeds    *garden.Watch[fleet.Seed]
	profiles map[fleet.Resource]*garden.Watch[*Profile]
	awaited  sync.Once
	// identity is the last that was read. It stands while the garden does not answer.
	identity atomic.Pointer[string]
}

func newFacts(client *garden.Client, projects *Projects, logger *slog.Logger) *Facts {
	// The pages and doctor say what fails with these. A right that is left out on purpose must not fill the log.
	quiet := slog.New(slog.DiscardHandler)
	f := &Facts{
		client:   client,
		projects: projects,
		shoots:   garden.WatchShoots(client, logger, readShoot),
		seeds:    garden.Seeds(client, readSeed).Watch(quiet),
		profiles: map[fleet.Resource]*garden.Watch[*Profile]{},
	}
	for name, resource := range profileResources(client) {
		f.profiles[name] = resource.Watch(quiet)
	}
	return f
}

// run leaves the Shoots to the resolver.
func (f *Facts) run(ctx context.Context) {
	var watches sync.WaitGroup
	watches.Go(func() { f.seeds.Run(ctx) })
	for _, watch := range f.profiles {
		watches.Go(func() { watch.Run(ctx) })
	}
	watches.Wait()
}

// Await returns when the first lists are in, have failed, or have had their time. View reports what has failed.
func (f *Facts) Await(ctx context.Context) {
	f.awaited.Do(func() {
		ctx, cancel := context.WithTimeout(ctx, firstWait)
		defer cancel()
		_ = f.shoots.Wait(ctx)
		_ = f.projects.WaitForSync(ctx)
		_ = f.seeds.Wait(ctx)
		for _, watch := range f.profiles {
			_ = watch.Wait(ctx)
		}
	})
}

// Shoots returns those in our namespaces, and never nil. It fails while the watch is down.
func (f *Facts) Shoots(ctx context.Context) ([]fleet.ShootFacts, error) {
	if err := f.shoots.Current(ctx); err != nil {
		return nil, err
	}
	if err := f.projects.WaitForSync(ctx); err != nil {
		return nil, err
	}
	all := f.shoots.All()
	ours := make([]fleet.ShootFacts, 0, len(all))
	for _, shoot := range all {
		if f.projects.Contains(shoot.Namespace) {
			ours = append(ours, shoot.Details)
		}
	}
	f.AddProjects(ours)
	return ours, nil
}

// AddProjects gives each Shoot the last known facts of its Project.
func (f *Facts) AddProjects(shoots []fleet.ShootFacts) {
	owners := ByNamespace(f.projects.watch.All())
	for i := range shoots {
		shoots[i].Project = owners[shoots[i].Namespace].Facts
	}
}

// View is the garden at one moment. What could not be read is nil.
type View struct {
	// Identity is nil until it has been read, and so is all else.
	Identity *string
	Shoots   []fleet.ShootFacts
	Seeds    map[string]fleet.Seed
	Profiles map[string]*Profile
	Readings fleet.Readings
}

// View asks the garden only for its identity, since another may have taken its address.
func (f *Facts) View(ctx context.Context) View {
	f.Await(ctx)
	identity, err := f.client.Identity(ctx)
	if err == nil {
		f.identity.Store(&identity)
	}
	view := View{Identity: f.identity.Load(), Profiles: map[string]*Profile{}, Readings: fleet.Readings{}}
	if view.Identity == nil {
		for _, resource := range fleet.Resources() {
			view.Readings[resource] = ReadingOf(err)
		}
		return view
	}

	ctx, cancel := context.WithTimeout(ctx, viewWait)
	defer cancel()
	view.Shoots, err = f.Shoots(ctx)
	// Without the Shoots nothing can be predicted, so even a refusal leaves the last state.
	view.Readings[fleet.ResourceShoots] = fleet.Reading{Error: ReadingOf(err).Error}

	seeds := ReadingOf(f.seeds.Current(ctx))
	view.Readings[fleet.ResourceSeeds] = seeds
	if seeds.Error == "" {
		view.Seeds = f.seedsByName(ctx, f.seeds.All())
	} else if seeds.Denied {
		view.Seeds = map[string]fleet.Seed{}
	}

	for resource, watch := range f.profiles {
		err := watch.Current(ctx)
		view.Readings[resource] = ReadingOf(err)
		if err != nil {
			continue
		}
		for _, profile := range watch.All() {
			view.Profiles[profile.Name] = profile
		}
	}
	return view
}

// ReadingOf takes a resource that an older Gardener lacks for one that is denied.
func ReadingOf(err error) fleet.Reading {
	if err == nil {
		return fleet.Reading{}
	}
	return fleet.Reading{Error: text.Line(err.Error(), 300), Denied: apierrors.IsForbidden(err) || apierrors.IsNotFound(err)}
}
