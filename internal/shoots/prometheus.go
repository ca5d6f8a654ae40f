package shoots

import (
	"context"
	"errors"

	"github.com/fleetview-dev/fleetview/common/garden"
	"github.com/fleetview-dev/fleetview/common/promresolver"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/shootmetrics"
)

// Prometheus is the Reader that asks each shoot's Prometheus, or a central store.
type Prometheus struct{ Resolver *promresolver.Resolver }

// WhyNotAsked returns ErrHibernated, ErrNotMonitored or nil.
func WhyNotAsked(shoot garden.Shoot) error {
	switch {
	// One that fails to get back to sleep is still called hibernated.
	case shoot.Asleep() && !shoot.Failing:
		return ErrHibernated
	case !shoot.Monitored():
		return ErrNotMonitored
	}
	return nil
}

func (p Prometheus) target(ctx context.Context, cluster Cluster) (promresolver.Target, error) {
	target, err := p.Resolver.Resolve(ctx, cluster.ID)
	if err != nil {
		return target, err
	}
	return target, WhyNotAsked(target.Shoot)
}

// Inventory implements Reader.
func (p Prometheus) Inventory(ctx context.Context, cluster Cluster) (shootmetrics.Inventory, error) {
	target, err := p.target(ctx, cluster)
	if err != nil {
		return shootmetrics.Inventory{}, err
	}
	inventory, err := shootmetrics.ReadInventory(ctx, target)
	return inventory, UnlessDrowsy(target, err)
}

// Usage implements Reader.
func (p Prometheus) Usage(ctx context.Context, cluster Cluster) (shootmetrics.Usage, error) {
	target, err := p.target(ctx, cluster)
	if err != nil {
		return shootmetrics.Usage{}, err
	}
	usage, err := shootmetrics.ReadUsage(ctx, target)
	return usage, UnlessDrowsy(target, err)
}

// History implements Reader.
func (p Prometheus) History(ctx context.Context, cluster Cluster, namespaces []string, over shootmetrics.Range) (moments []shootmetrics.Moment, err error) {
	target, err := p.target(ctx, cluster)
	// A hibernated shoot's own Prometheus sleeps with it, but a central store still has its past.
	onlyThePast := errors.Is(err, ErrHibernated) && target.Central
	if err != nil && !onlyThePast {
		return nil, err
	}
	if len(namespaces) == 0 {
		moments, err = shootmetrics.ReadHistory(ctx, target, over)
	} else {
		moments, err = shootmetrics.ReadNamespaceHistory(ctx, target, namespaces, over)
	}
	if err == nil && len(moments) == 0 && onlyThePast {
		return nil, ErrHibernated
	}
	if len(moments) == 0 && !target.Central {
		return nil, UnlessDrowsy(target, err)
	}
	return moments, FailureOf(target, err)
}

// centralError is the failure of a request to a central store.
type centralError struct{ error }

func (e centralError) Unwrap() error { return e.error }

// FailureOf returns the error of a request to the target, if any, in the form that Advice needs.
func FailureOf(target promresolver.Target, err error) error {
	if err != nil && target.Central {
		return centralError{err}
	}
	return err
}

// UnlessDrowsy is FailureOf for a request about the present. Prometheus stops before hibernation is reached, and starts late in waking.
func UnlessDrowsy(target promresolver.Target, err error) error {
	shoot := target.Shoot
	waking := shoot.HalfAwake && !shoot.Failing
	if err != nil && (shoot.FallingAsleep || shoot.Asleep() || waking) {
		return ErrHibernated
	}
	return FailureOf(target, err)
}

// Advice says what to do about an error of a Reader.
func Advice(err error) string {
	_, central := errors.AsType[centralError](err)
	return fleet.FailureKind(promresolver.KindOf(err)).Advice(central)
}
