package garden

import (
	"log/slog"

	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
)

// Detailed is a Shoot with more of its object.
type Detailed[Details any] struct {
	Shoot
	Details Details
}

// ShootWatch lets a program share one watch with a resolver, and keep details of its own in it.
type ShootWatch[Details any] struct{ *Watch[Detailed[Details]] }

// WatchShoots returns a watch of Shoots(c) that does nothing until it runs.
func WatchShoots[Details any](c *Client, logger *slog.Logger, read func(Shoot, *gardener.Shoot) Details) ShootWatch[Details] {
	keep := func(shoot Shoot, full *gardener.Shoot) Detailed[Details] {
		return Detailed[Details]{Shoot: shoot, Details: read(shoot, full)}
	}
	return ShootWatch[Details]{Shoots(c, keep).Watch(logger)}
}

// NoDetails is for a program that needs only the Shoot.
func NoDetails(Shoot, *gardener.Shoot) struct{} { return struct{}{} }

// Shoots is All without the details.
func (w ShootWatch[Details]) Shoots() []Shoot { return withoutDetails(w.All()) }

// IndexShoots is Index without the details.
func (w ShootWatch[Details]) IndexShoots(keyOf func(Shoot) string) (find func(key string) []Shoot) {
	findDetailed := w.Index(func(d Detailed[Details]) string { return keyOf(d.Shoot) })
	return func(key string) []Shoot { return withoutDetails(findDetailed(key)) }
}

// OnShootChange is OnChange without the details.
func (w ShootWatch[Details]) OnShootChange(handle func(before, after Shoot)) {
	w.OnChange(func(before, after Detailed[Details]) { handle(before.Shoot, after.Shoot) })
}

func withoutDetails[Details any](all []Detailed[Details]) []Shoot {
	shoots := make([]Shoot, len(all))
	for i, d := range all {
		shoots[i] = d.Shoot
	}
	return shoots
}
