package fleet

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/fleetview-dev/fleetview/internal/text"
)

// Trouble is why a cluster needs attention. Its Cause is empty if it needs none.
type Trouble struct {
	Cause Cause
	// Detail is the cause in the words of Gardener or Fundament, and may be empty.
	Detail string
	// CauseSince is when this cause began, or nil if that is unknown. The cluster may have needed attention for longer.
	CauseSince *time.Time
}

// Reported is what only Fundament knows to be wrong with a cluster. Each is zero if all is well.
type Reported struct {
	// Sync is its latest one, or that of a pool. Pool is about one whose status is error.
	Lost, Sync, Pool Trouble
}

// Diagnose sets the cluster's Trouble, and whether it is Unaccounted. shoot and seed may be zero.
func (c *Cluster) Diagnose(shoot Shoot, seed Seed, now time.Time) {
	c.findTrouble(shoot, seed, now)
	c.Unaccounted = c.mayHideNodes(shoot, now)
}

// findTrouble also sets since when the cluster needs attention, if its status has not told that.
func (c *Cluster) findTrouble(shoot Shoot, seed Seed, now time.Time) {
	report := OrZero(shoot.Report)
	c.Muted = report.Muted
	failed := shoot.failedOperation(seed)
	waiting := cmp.Or(shoot.ignoredWish(seed, now), shoot.stalledOperation(seed, now))
	if !c.Live || (!c.Status.NeedsAttention() && cmp.Or(failed, waiting, c.Reported.Sync, c.Reported.Pool).Cause == "") {
		return
	}

	// The first that applies is the cause, from the widest to the narrowest.
	c.Trouble = cmp.Or(failed, c.Reported.Lost, c.Reported.Sync, report.codedCondition(), waiting, report.failingCondition(seed), c.Reported.Pool, c.unexplained(seed))
	c.Detail = text.Line(c.Detail, MaxDescription)
	if c.NeedsAttentionSince == nil {
		c.NeedsAttentionSince = Earliest(Earliest(shoot.FailingSince, c.Reported.Sync.CauseSince), waiting.CauseSince)
	}
	c.NeedsAttentionSince = Earliest(c.NeedsAttentionSince, c.CauseSince)
}

// blamedOn returns the seed's trouble in place of one that it has caused. That began for this cluster no sooner than its own.
func (t Trouble) blamedOn(seed Trouble) Trouble {
	seed.CauseSince = Latest(seed.CauseSince, t.CauseSince)
	seed.Detail = strings.TrimSpace(seed.Detail + " " + t.Detail)
	return seed
}

// unlessStoppedBy blames the seed for an operation's trouble, if it had stopped by a time.
func (t Trouble) unlessStoppedBy(seed Seed, at *time.Time) Trouble {
	stop := seed.stop()
	if stop.Cause == "" || (at != nil && OrZero(stop.CauseSince).After(*at)) {
		return t
	}
	return t.blamedOn(stop)
}

func (s Shoot) failedOperation(seed Seed) Trouble {
	report := OrZero(s.Report)
	if !report.Operation.Failing {
		return Trouble{}
	}
	code, message := firstCode(report.Errors)
	own := Trouble{Cause: code, Detail: message, CauseSince: cmp.Or(s.ErrorSince, s.FailingSince)}
	switch {
	// The errors of the last attempt stay while a seed holds up the next. A tenant's needs mending all the same.
	case report.Operation.blamesSeed() && !code.ofTenant():
		own.Detail = report.Operation.Description
		return own.blamedOn(cmp.Or(seed.stop(), seed.Trouble(), seed.recovered()))
	case code != "":
		return own
	}
	own.Cause = CauseOperationFailed
	own.Detail = report.Operation.Description
	if len(report.Errors) > 0 {
		own.Detail = report.Errors[0].Description
	}
	return own.unlessStoppedBy(seed, own.CauseSince)
}

func (s Shoot) stalledOperation(seed Seed, now time.Time) Trouble {
	operation := s.Operation()
	if !operation.Stalled(now) {
		return Trouble{}
	}
	own := Trouble{Cause: CauseOperationStalled, Detail: operation.Description, CauseSince: &operation.Updated}
	return own.unlessStoppedBy(seed, new(operation.Updated.Add(StalledAfter)))
}

func (s Shoot) ignoredWish(seed Seed, now time.Time) Trouble {
	wish, _ := s.Wish()
	if wish == "" || s.WishedSince == nil {
		return Trouble{}
	}
	// Nobody will carry out even a new wish on a seed that has stood still for so long.
	waitingSince := *s.WishedSince
	if stop := seed.stop(); stop.Cause != "" {
		waitingSince = *Earliest(s.WishedSince, stop.CauseSince)
	}
	if now.Sub(waitingSince) < StalledAfter {
		return Trouble{}
	}
	own := Trouble{Cause: CauseNotStarted, Detail: "The Shoot waits to " + string(wish) + ".", CauseSince: s.WishedSince}
	if wish == WishSeed {
		own.Cause = CauseUnscheduled
		own.Detail = cmp.Or(s.Operation().Description, own.Detail)
	}
	return own.unlessStoppedBy(seed, new(s.WishedSince.Add(StalledAfter)))
}

// codedCondition prefers a user error, as firstCode does.
func (r Report) codedCondition() (found Trouble) {
	for _, c := range r.FailingConditions() {
		if code, _ := firstCode([]ShootError{{Codes: c.Codes}}); code.outranks(found.Cause) {
			found = Trouble{Cause: code, Detail: c.Message, CauseSince: OrNil(c.Since)}
		}
	}
	return found
}

// conditionCauses are in the order in which one failure leads to the next.
var conditionCauses = []struct {
	condition string
	cause     Cause
}{
	{"APIServerAvailable", CauseAPIServer},
	{"ControlPlaneHealthy", CauseControlPlane},
	{"EveryNodeReady", CauseNodes},
	{"SystemComponentsHealthy", CauseSystemComponents},
	{"ObservabilityComponentsHealthy", CauseObservability},
}

func (r Report) failingCondition(seed Seed) Trouble {
	failing := r.FailingConditions()
	if len(failing) == 0 {
		return Trouble{}
	}
	first := failing[0]
	own := Trouble{Cause: Cause(first.Type), Detail: strings.TrimSpace(first.String() + ". " + first.Message)}
	for _, known := range slices.Backward(conditionCauses) {
		if i := slices.IndexFunc(failing, func(c Condition) bool { return c.Type == known.condition }); i >= 0 {
			first = failing[i]
			own = Trouble{Cause: known.cause, Detail: first.Message}
		}
	}
	own.CauseSince = OrNil(first.Since)
	if silence := seed.silence(); silence.Cause != "" && first.Status == "Unknown" {
		return Trouble{CauseSince: own.CauseSince}.blamedOn(silence)
	}
	return own
}

func (c *Cluster) unexplained(seed Seed) Trouble {
	if silence := seed.silence(); silence.Cause != "" && c.Status == Unhealthy {
		return silence
	}
	return Trouble{Cause: CauseUnexplained, Detail: OrZero(c.StatusMessage), CauseSince: c.NeedsAttentionSince}
}

func firstCode(errors []ShootError) (code Cause, description string) {
	for _, e := range errors {
		for _, candidate := range e.Codes {
			if candidate.outranks(code) {
				code = candidate
				description = e.Description
			}
		}
	}
	return code, description
}

// outranks prefers a user error, because the rest cannot pass until that is mended.
func (c Cause) outranks(other Cause) bool {
	return c != "" && (other == "" || (c.ofTenant() && !other.ofTenant()))
}
