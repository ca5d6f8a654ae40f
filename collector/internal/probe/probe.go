// Package probe walks through one cluster's collection, explains each step, and stores nothing.
package probe

import (
	"context"
	"fmt"
	"io"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/common/promresolver"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/shootmetrics"
	"github.com/fleetview-dev/fleetview/internal/shoots"
	"github.com/fleetview-dev/fleetview/internal/text"
)

// Walker gets a cluster's numbers, and explains each step on the way.
type Walker interface {
	// Walk reports whether no step failed. The numbers are nil if one did, or if there is nobody to ask.
	Walk(context.Context, Steps, shoots.Cluster) (*shootmetrics.Inventory, bool)
}

// Steps prints the steps of one walk.
type Steps struct{ Output io.Writer }

// Run prints the steps up to the first that fails, and reports whether none did.
func (p Steps) Run(ctx context.Context, walker Walker, cluster uuid.UUID, contents fleet.Contents) bool {
	found, passed := walker.Walk(ctx, p, shoots.Cluster{ID: cluster, Contents: func(context.Context) (fleet.Contents, error) { return contents, nil }})
	if found != nil {
		p.mapping(contents, *found)
	}
	return passed
}

// Note prints a step that is worth knowing, and no failure.
func (p Steps) Note(name, format string, args ...any) { p.step(note, name, format, args...) }

// Fail prints a step that failed, with advice, and returns false.
func (p Steps) Fail(name string, err error) bool {
	p.step(failed, name, "%s: %v", promresolver.KindOf(err), err)
	p.detail("What to do: %s", shoots.Advice(err))
	return false
}

type verdict string

const (
	ok     verdict = "ok"
	note   verdict = "note"
	failed verdict = "FAIL"
)

func (p Steps) step(v verdict, name, format string, args ...any) {
	fmt.Fprintf(p.Output, "%-4s  %-10s  %s\n", v, name, text.Line(fmt.Sprintf(format, args...), 600))
}

// detail continues the step above.
func (p Steps) detail(format string, args ...any) { p.step("", "", format, args...) }
