package query

import (
	"context"

	"github.com/fleetview-dev/fleetview/common/garden"
)

// listed is the resolver's ShootWatch for one list. A command that lasts seconds needs no watch, and no second list.
type listed []garden.Shoot

func (listed) Run(ctx context.Context)                        { <-ctx.Done() }
func (listed) Wait(context.Context) error                     { return nil }
func (listed) Current(context.Context) error                  { return nil }
func (listed) OnShootChange(func(before, after garden.Shoot)) {}
func (l listed) Shoots() []garden.Shoot                       { return l }

func (l listed) IndexShoots(keyOf func(garden.Shoot) string) func(string) []garden.Shoot {
	index := map[string][]garden.Shoot{}
	for _, shoot := range l {
		key := keyOf(shoot)
		index[key] = append(index[key], shoot)
	}
	return func(key string) []garden.Shoot { return index[key] }
}
