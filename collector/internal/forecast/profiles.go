package forecast

import (
	"maps"
	"sync"
	"time"

	"github.com/fleetview-dev/fleetview/common/garden"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// Profiles keeps each profile's decisions from one sync to the next, until it changes. The zero value is ready, and safe for concurrent use.
type Profiles struct {
	mutex sync.Mutex
	known map[*garden.Profile]*Profile
	// current is what Keep was last given.
	current  map[string]*garden.Profile
	revision int
}

// Predict is that of the Profile.
func (p *Profiles) Predict(profile *garden.Profile, shoot garden.Shoot, plan garden.Plan, now time.Time) []fleet.ForcedUpgrade {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.known == nil {
		p.known = map[*garden.Profile]*Profile{}
	}
	if p.known[profile] == nil {
		p.known[profile] = NewProfile(profile.Spec)
	}
	return p.known[profile].Predict(shoot, plan, now)
}

// Keep forgets all but the current ones. The revision grows whenever those have changed.
func (p *Profiles) Keep(current map[string]*garden.Profile) (revision int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if !maps.Equal(current, p.current) {
		maps.DeleteFunc(p.known, func(profile *garden.Profile, _ *Profile) bool { return current[profile.Name] != profile })
		p.current, p.revision = current, p.revision+1
	}
	return p.revision
}
