package live

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/shootmetrics"
	"github.com/fleetview-dev/fleetview/organization-api/internal/timerange"
)

// joinWithin is the greatest age of a range that a new viewer is given. Gardener scrapes once a minute.
const joinWithin = time.Minute

// overdueWithin is how long a viewer keeps a range that is due to be read again, while there is no room for that.
const overdueWithin = time.Minute

// rangeKey is equal for viewers who must get the same time series.
type rangeKey struct {
	organization uuid.UUID
	contents     [sha256.Size]byte
	window       timerange.Window
}

func keyOf(scope Scope, window timerange.Window) rangeKey {
	contents := fmt.Appendf(nil, "%#v", scope.Project)
	for _, cluster := range scope.Clusters {
		contents = fmt.Append(contents, cluster.ID, cluster.Ready)
	}
	return rangeKey{scope.Organization, sha256.Sum256(contents), window}
}

// sharedRange lasts as long as it has viewers. The Reader's mutex guards it.
type sharedRange struct {
	key     rangeKey
	viewers int
	// whole is the last Sum that was read to its end, and next the one that is being read. Either may be nil.
	whole, next *Sum
	// done is closed when next has become whole. cancel ends that reading.
	done    chan struct{}
	cancel  context.CancelFunc
	release func()
}

// View is one caller's hold on a time series, which it shares with all who ask for the same. Close it.
type View struct {
	reader *Reader
	window timerange.Window
	shared *sharedRange
}

// View returns a View that holds nothing until Refresh.
func (r *Reader) View(window timerange.Window) *View { return &View{reader: r, window: window} }

// Refresh has the scope's range read, unless that was done within a step. It does not wait, and fails only with an *OverBudgetError.
func (v *View) Refresh(ctx context.Context, scope Scope) error {
	r := v.reader
	key := keyOf(scope, v.window)
	now := time.Now()
	over := v.window.At(now)
	r.mutex.Lock()
	defer r.mutex.Unlock()

	maxAge := over.Step
	joining := v.shared == nil || v.shared.key != key
	if joining {
		v.leave()
		if r.ranges[key] == nil {
			r.ranges[key] = &sharedRange{key: key, cancel: func() {}, release: func() {}}
		}
		v.shared = r.ranges[key]
		maxAge = min(maxAge, joinWithin)
		v.shared.viewers++
	}
	shared := v.shared
	if shared.next != nil || (shared.whole != nil && !shared.whole.outdated(over, maxAge)) {
		return nil
	}

	shared.release() // a range with a start and no end has grown since
	release, err := r.reserveBudget(scope, over)
	if err != nil {
		if shared.whole != nil {
			shared.release = r.hold(scope, shared.whole.Range)
			if !joining && !shared.whole.outdated(over, maxAge+overdueWithin) {
				return nil
			}
		}
		return err
	}
	// Others may be waiting too, so the reading outlives the viewer who started it.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), ScopeTimeout)
	next := NewSum(over, scope.Clusters)
	done := make(chan struct{})
	shared.next = next
	shared.done = done
	shared.cancel = cancel
	shared.release = release
	go func() {
		defer close(done)
		defer cancel()
		r.fill(ctx, scope, next)
		r.mutex.Lock()
		defer r.mutex.Unlock()
		shared.whole = next
		shared.next = nil
	}()
	return nil
}

// Whole reports whether Await has a Sum to return in which no cluster is Pending.
func (v *View) Whole() bool {
	v.reader.mutex.Lock()
	defer v.reader.mutex.Unlock()
	return v.shared.whole != nil
}

// Await waits for the reading that is under way. If ctx ends first, it returns the last whole Sum, or else the one that is still growing.
func (v *View) Await(ctx context.Context) *Sum {
	v.reader.mutex.Lock()
	done := v.shared.done
	v.reader.mutex.Unlock()
	closesWithin(ctx, done)

	v.reader.mutex.Lock()
	defer v.reader.mutex.Unlock()
	if v.shared.whole != nil {
		return v.shared.whole
	}
	return v.shared.next
}

// Close frees the range, if this was its last viewer.
func (v *View) Close() {
	v.reader.mutex.Lock()
	defer v.reader.mutex.Unlock()
	v.leave()
}

func (v *View) leave() {
	if shared := v.shared; shared != nil {
		shared.viewers--
		if shared.viewers == 0 {
			shared.cancel()
			shared.release()
			delete(v.reader.ranges, shared.key)
		}
	}
	v.shared = nil
}

// fill adds each cluster's history to the sum as it arrives, and keeps none of it.
func (r *Reader) fill(ctx context.Context, scope Scope, sum *Sum) {
	var toAsk []int
	for i, cluster := range scope.Clusters {
		switch {
		case !cluster.Ready:
			sum.Fail(i, NotReady)
		case fleet.OrZero(scope.Project).Ambiguous:
			sum.Fail(i, Ambiguous)
		default:
			toAsk = append(toAsk, i)
		}
	}
	var running sync.WaitGroup
	asked := make([]bool, len(scope.Clusters))
	r.histories.each(ctx, scope, toAsk, func(i int, done func(bool)) {
		asked[i] = true
		running.Go(func() {
			moments, err := r.history(ctx, scope, scope.Clusters[i], sum.Range)
			switch {
			case err == nil:
				sum.Add(i, moments)
			case errors.Is(err, shootmetrics.ErrCutShort):
				sum.AddCutShort(i, moments)
			default:
				sum.Fail(i, r.reasonFor(ctx, scope.Clusters[i], err))
			}
			done(err == nil)
		})
	})
	for _, i := range slices.DeleteFunc(toAsk, func(i int) bool { return asked[i] }) {
		sum.Fail(i, r.reasonFor(ctx, scope.Clusters[i], ctx.Err()))
	}
	running.Wait()
}

func (r *Reader) history(ctx context.Context, scope Scope, cluster Cluster, over shootmetrics.Range) ([]shootmetrics.Moment, error) {
	ctx, cancel := context.WithTimeout(ctx, historyTimeout)
	defer cancel()
	release, err := r.perCluster.Take(ctx, cluster.ID, 1)
	if err != nil {
		return nil, err
	}
	defer release()
	return r.source.History(ctx, cluster.Cluster, fleet.OrZero(scope.Project).Names, over)
}
