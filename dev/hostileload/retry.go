package hostileload

import (
	"context"
	"errors"
	"time"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/testfleet"
)

const darkShoots = 300

// retryAmongHanging lets a seed go dark while a shoot on another answers 503 once, and returns how long that one waits for its retry.
func retryAmongHanging(ctx context.Context, f *testfleet.Fleet) (wait time.Duration, err error) {
	if err := f.Populate(ctx, darkShoots+1); err != nil {
		return 0, err
	}
	for _, shoot := range f.Shoots[:darkShoots] {
		f.Landscape.Update(shoot, func(s *landscape.Shoot) {
			s.Seed = "dark"
			s.Fault = landscape.Hang
		})
	}
	blip := f.Shoots[darkShoots]
	asked := make(chan time.Time, 100)
	f.Landscape.Update(blip, func(s *landscape.Shoot) {
		s.Fault, s.OnQuery = landscape.Unavailable, func() {
			asked <- time.Now()
			f.Landscape.Update(blip, func(s *landscape.Shoot) { s.Fault = landscape.NoFault })
		}
	})
	collector, err := start(ctx, "collector", f.CollectorEnv(process.Env{"INVENTORY_INTERVAL": "8760h"}), "run")
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, collector.Stop()) }()

	var times [2]time.Time
	for i := range times {
		select {
		case times[i] = <-asked:
		case <-time.After(testfleet.WaitTimeout):
			return 0, errors.New("the shoot that answered 503 was not asked twice")
		}
	}
	return times[1].Sub(times[0]), nil
}
