package shootmetrics

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/fleetview-dev/fleetview/common/promresolver"
)

// Moment is one step of a history. A nil field was unknown at the time.
type Moment struct {
	At time.Time
	Resources
	ReceiveBytesPerSecond, TransmitBytesPerSecond *float64
	PodSource                                     PodSource
}

// ReadHistory returns what a whole shoot used over a range, oldest first. It
// makes one request, or none for a workerless shoot.
func ReadHistory(ctx context.Context, target promresolver.Target, r Range) ([]Moment, error) {
	s := scope(target.Matcher)
	parts := append(s.foldedPodParts(nil),
		part{"cpu", sum(s.nodeCPU(meanRate))},
		part{"memory", sum(s.nodeMemory())},
		part{"receive", sum(s.network("receive", meanRate))},
		part{"transmit", sum(s.network("transmit", meanRate))},
	)
	return readHistory(ctx, target, parts, r, func(a *answer) Moment {
		pods, _ := a.pods()
		moment := a.rates()
		moment.MemoryBytes, moment.Pods, moment.PodSource = a.optional("memory", maxMemoryBytes), pods.total(), pods.Source
		return moment
	})
}

// ReadNamespaceHistory is ReadHistory for the sum of some namespaces, given by
// their names on the cluster. For no names it returns nothing, and makes no request.
func ReadNamespaceHistory(ctx context.Context, target promresolver.Target, names []string, r Range) ([]Moment, error) {
	if len(names) == 0 {
		return nil, nil
	}
	s, inNames := scope(target.Matcher), fmt.Sprintf("namespace=~%q", anyOf(names))
	parts := append(s.foldedPodParts(names),
		part{"cpu", sum(s.containerCPU(meanRate, inNames))},
		// The other namespaces' memory tells idle namespaces from a job that measured nothing.
		part{"memory", fold(s.containerMemory(), names)},
		part{"receive", sum(s.network("receive", meanRate, inNames))},
		part{"transmit", sum(s.network("transmit", meanRate, inNames))},
	)
	return readHistory(ctx, target, parts, r, func(a *answer) Moment {
		moment := a.rates()
		memory := a.valuesBy("memory", "namespace", maxMemoryBytes)
		if moment.MemoryBytes = valueOf(memory, selected); moment.MemoryBytes == nil && len(memory) > 0 {
			moment = idle()
		}
		moment.Pods = nil
		if pods, _ := a.pods(); pods.ByNamespace != nil {
			moment.Pods, moment.PodSource = new(float64(pods.ByNamespace[selected])), pods.Source
		}
		return moment
	})
}

func readHistory(ctx context.Context, target promresolver.Target, parts []part, r Range, decode func(*answer) Moment) ([]Moment, error) {
	if target.Shoot.Workerless {
		return workerlessHistory(ctx, target, r)
	}
	vectors, err := overRange(ctx, target, parts, r)
	if err != nil {
		return nil, err
	}
	history := make([]Moment, 0, len(vectors))
	for _, at := range slices.Sorted(maps.Keys(vectors)) {
		a := newAnswer(vectors[at])
		moment := decode(a)
		if a.err != nil {
			return nil, a.err
		}
		moment.At = at.Time()
		history = append(history, moment)
	}
	return history, nil
}

// workerlessHistory can answer for the past because Gardener never lets a shoot become workerless.
func workerlessHistory(ctx context.Context, target promresolver.Target, r Range) ([]Moment, error) {
	inventory, err := ReadInventory(ctx, target)
	var history []Moment
	for at := range r.Past() {
		if !at.Before(target.Shoot.Created) {
			moment := idle()
			moment.At, moment.PodSource = at, inventory.Pods.Source
			history = append(history, moment)
		}
	}
	return history, err
}

func idle() Moment {
	return Moment{Resources: nothing(), ReceiveBytesPerSecond: new(0.0), TransmitBytesPerSecond: new(0.0)}
}

func (s scope) foldedPodParts(names []string) []part {
	parts := s.podParts()
	for i, p := range parts {
		if p.name == "pods" || p.name == "stock_pods" {
			parts[i].expression = fold(p.expression, names)
		}
	}
	return parts
}

func sum(series string) string { return "sum(" + series + ")" }

func (a *answer) rates() Moment {
	return Moment{
		Resources:              Resources{Cores: a.optional("cpu", maxCores)},
		ReceiveBytesPerSecond:  a.optional("receive", maxBytesPerSecond),
		TransmitBytesPerSecond: a.optional("transmit", maxBytesPerSecond),
	}
}

func (a *answer) optional(name string, limit float64) *float64 {
	return valueOf(a.valuesBy(name, partLabel, limit), name)
}
