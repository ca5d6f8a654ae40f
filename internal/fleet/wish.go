package fleet

import "time"

// Wish is something that a Shoot asks of Gardener. It completes "It waits to".
type Wish string

// The wishes.
const (
	WishSeed     Wish = "be scheduled"
	WishCreation Wish = "be created"
	WishDeletion Wish = "be deleted"
	WishSleep    Wish = "hibernate"
	WishWaking   Wish = "wake up"
)

// Wish returns the one that Gardener is not at work on, if any. since is zero unless the Shoot says when it was made.
func (f ShootFacts) Wish() (_ Wish, since time.Time) {
	operation := f.Operation()
	// A schedule that acted before the last operation has been obeyed.
	if f.SleepTriggered.After(operation.Updated) {
		since = f.SleepTriggered
	}
	switch {
	case f.Report == nil, operation.State == "Processing":
	case f.Deleting() && operation.Type != "Delete":
		return WishDeletion, f.DeletionMark
	case f.Deleting(), operation.Failing:
	case f.Creating && f.Seed == "" && !f.SelfHosted:
		// The scheduler renews the operation's time with each try.
		return WishSeed, f.Created
	case f.Creating:
		return WishCreation, *Latest(&f.Created, &operation.Updated)
	case f.Hibernating:
		return WishSleep, since
	case f.Waking:
		return WishWaking, since
	}
	return "", time.Time{}
}
