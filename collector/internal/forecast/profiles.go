package forecast

import (
	"maps"
	"sync"
	"time"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/gardenconn"
)

// Profiles keeps each profile's decisions from one sync to the next, until it changes. The zero value is ready, and safe for concurrent use.
type Profiles struct {
	mutex sync.Mutex
	known map[*gardenconn.Profile]*Profile
}

// Predict is that of the Profile.
func (p *Profiles) Predict(profile *gardenconn.Profile, shoot fleet.ShootFacts, now time.Time) []fleet.ForcedUpgrade {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.known == nil {
		p.known = map[*gardenconn.Profile]*Profile{}
	}
	if p.known[profile] == nil {
		p.known[profile] = NewProfile(profile.Spec)
	}
	return p.known[profile].Predict(shoot, now)
}

// Keep forgets all but the current ones.
func (p *Profiles) Keep(current map[string]*gardenconn.Profile) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	maps.DeleteFunc(p.known, func(profile *gardenconn.Profile, _ *Profile) bool { return current[profile.Name] != profile })
}
