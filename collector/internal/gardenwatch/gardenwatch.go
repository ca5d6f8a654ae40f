// Package gardenwatch gives a sync the garden as the watches have it now: Shoots, Seeds and cloud profiles.
// A resource that cannot be read spoils nothing else.
package gardenwatch

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/cache"

	"github.com/fleetview-dev/fleetview/common/garden"
	"github.com/fleetview-dev/fleetview/common/promsource"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/text"
)

// The first sync waits firstWait for the first lists. A later one, which holds up the others, waits viewWait for a watch to catch up.
const firstWait, viewWait = 10 * time.Second, 3 * time.Second

// View is the garden at one moment. What could not be read is nil.
type View struct {
	// Identity is nil until it has been read, and so is all else.
	Identity *string
	// Shoots are those in our namespaces.
	Shoots   []garden.Shoot
	Seeds    map[string]fleet.Seed
	Profiles map[string]*garden.Profile
	Readings fleet.Readings
}

// Watcher follows one garden.
type Watcher struct {
	source  *promsource.Source
	watches map[fleet.Resource]watch
	start   func()
	// identity is the last that was read. It stands while the garden does not answer.
	identity atomic.Pointer[string]
}

type watch struct {
	informer cache.SharedIndexInformer
	synced   *garden.SyncWaiter
}

// New takes a source that is running. Its own watches begin with the first Await, and end with ctx.
func New(ctx context.Context, source *promsource.Source) (*Watcher, error) {
	w := &Watcher{source: source, watches: map[fleet.Resource]watch{}}
	for resource, informer := range map[fleet.Resource]cache.SharedIndexInformer{
		fleet.ResourceSeeds: source.Garden.SeedInformer(), fleet.ResourceProfiles: source.Garden.ProfileInformer(),
		fleet.ResourceNamespacedProfiles: source.Garden.NamespacedProfileInformer(),
	} {
		// The pages and doctor say what fails here. A right that is left out on purpose must not fill the log.
		synced, err := garden.NewSyncWaiter(informer, slog.New(slog.DiscardHandler))
		if err != nil {
			return nil, err
		}
		w.watches[resource] = watch{informer, synced}
	}
	w.start = sync.OnceFunc(func() {
		for _, each := range w.watches {
			go each.informer.RunWithContext(ctx)
		}
		ctx, cancel := context.WithTimeout(ctx, firstWait)
		defer cancel()
		// View reports what has failed.
		_, _ = source.Resolver.WaitForSync(ctx), source.Projects.WaitForSync(ctx)
		for _, each := range w.watches {
			_ = each.synced.Wait(ctx)
		}
	})
	return w, nil
}

// Await returns when the first lists are in, have failed, or have had their time.
func (w *Watcher) Await() { w.start() }

// View asks the garden only for its identity, since another may have taken its address.
func (w *Watcher) View(ctx context.Context) View {
	w.start()
	identity, err := w.source.Garden.Identity(ctx)
	if err == nil {
		w.identity.Store(&identity)
	}
	view := View{Identity: w.identity.Load(), Profiles: map[string]*garden.Profile{}, Readings: fleet.Readings{}}
	if view.Identity == nil {
		view.Readings[fleet.ResourceShoots] = ReadingOf(err)
		for resource := range w.watches {
			view.Readings[resource] = ReadingOf(err)
		}
		return view
	}

	ctx, cancel := context.WithTimeout(ctx, viewWait)
	defer cancel()
	shoots, err := w.source.Resolver.Shoots(ctx)
	if err == nil {
		err = w.source.Projects.WaitForSync(ctx)
	}
	// Without the Shoots nothing can be predicted, so even a refusal leaves the last state.
	if view.Readings[fleet.ResourceShoots] = (fleet.Reading{Error: ReadingOf(err).Error}); err == nil {
		view.Shoots = slices.DeleteFunc(shoots, func(shoot garden.Shoot) bool { return !w.source.Projects.Contains(shoot.Namespace) })
	}

	for resource, each := range w.watches {
		reading := ReadingOf(each.synced.Current(ctx))
		var objects []any
		if view.Readings[resource] = reading; reading.Error == "" {
			objects = each.informer.GetStore().List()
		}
		if resource == fleet.ResourceSeeds && (reading.Error == "" || reading.Denied) {
			view.Seeds = make(map[string]fleet.Seed, len(objects))
		}
		for _, object := range objects {
			if profile := garden.ProfileOf(object); profile != nil {
				view.Profiles[profile.Name] = profile
			} else {
				view.Seeds[garden.SeedOf(object).Name] = garden.SeedOf(object)
			}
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
