package fleet

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// Check says whether something is about to break.
type Check struct {
	Name CheckName
	// Title says what is wrong with a cluster that fails it.
	Title  string
	Owner  Owner
	Remedy string
	// Urgent means that it breaks by itself if nobody acts.
	Urgent bool
	// applies returns why it does not, or "". It is nil for a check that always does.
	applies func(Subject) string
	// measured means that the rule needs a snapshot.
	measured bool
	rule     func(Subject) Verdict
}

// CheckName is how users name a check.
type CheckName string

// Check is zero for a name that is none.
func (n CheckName) Check() Check {
	i := slices.IndexFunc(Checks, func(c Check) bool { return c.Name == n })
	if i < 0 {
		return Check{}
	}
	return Checks[i]
}

// CheckNames returns them in the order of Checks.
func CheckNames() []CheckName {
	names := make([]CheckName, len(Checks))
	for i, check := range Checks {
		names[i] = check.Name
	}
	return names
}

// Subject is all that the checks know of a cluster.
type Subject struct {
	// Shoot is zero unless exactly one claims the cluster.
	Shoot
	// Host is its seed, or zero.
	Host     Seed
	Coverage Coverage
	// Failure is why its collection fails, or empty.
	Failure FailureKind
	// Nodes and Signals are from a snapshot that was Observed then. Signals is nil without one.
	Nodes    int32
	Signals  *Signals
	Observed time.Time
	Now      time.Time
}

// Outcome is how a cluster does in a check.
type Outcome string

// The outcomes.
const (
	Failing       Outcome = "failing"
	Passing       Outcome = "passing"
	Unknown       Outcome = "unknown"
	NotApplicable Outcome = "not_applicable"
)

// Outcomes returns them worst first.
func Outcomes() []Outcome { return []Outcome{Failing, Unknown, Passing, NotApplicable} }

// Verdict is an outcome with its evidence, or its reason, in one line.
type Verdict struct {
	Outcome  Outcome `json:"outcome"`
	Evidence string  `json:"evidence"`
}

func (o Outcome) because(evidence string) Verdict { return Verdict{o, evidence} }

func (o Outcome) becausef(format string, args ...any) Verdict {
	return Verdict{o, fmt.Sprintf(format, args...)}
}

// CheckResult is one cluster's in one check. It is stored as JSON.
type CheckResult struct {
	Name CheckName `json:"name"`
	Verdict
}

// CheckResults is one cluster's, in the order of Checks.
type CheckResults []CheckResult

// Judge runs all checks but the disabled ones.
func Judge(s Subject, disabled []CheckName) CheckResults {
	results := make(CheckResults, 0, len(Checks))
	for _, check := range Checks {
		if !slices.Contains(disabled, check.Name) {
			results = append(results, CheckResult{check.Name, check.judge(s)})
		}
	}
	return results
}

func (c Check) judge(s Subject) Verdict {
	switch {
	case s.UID == "":
		return Unknown.because("The garden has no Shoot for the cluster, or several.")
	case s.Outlook == nil:
		return Unknown.because(cmp.Or(s.Undecodable, "The Shoot has not been read yet."))
	case s.Deleting():
		return NotApplicable.because("The Shoot is being deleted.")
	}
	if c.applies != nil {
		if why := c.applies(s); why != "" {
			return NotApplicable.because(why)
		}
	}
	switch {
	case !c.measured:
	case !s.Coverage.Counted:
		return NotApplicable.because("It is asleep, or not created yet.")
	case !s.Coverage.Monitored:
		return Unknown.because("Gardener runs no Prometheus for this Shoot.")
	case s.Signals == nil && s.Failure != "":
		return Unknown.because("Its collection fails: " + s.Failure.Name() + ".")
	case s.Signals == nil:
		return Unknown.because("Its Prometheus has not answered yet.")
	case s.Signals.Unread != "":
		return Unknown.because("Its Prometheus does not answer: " + s.Signals.Unread)
	}
	return c.rule(s)
}

// WhenStale returns them as they are once the cluster's snapshot is stale.
func (r CheckResults) WhenStale() CheckResults {
	stale := slices.Clone(r)
	for i, result := range r {
		if result.Name.Check().measured && result.Outcome != NotApplicable {
			stale[i].Verdict = Unknown.because("Its last snapshot is too old.")
		}
	}
	return stale
}

// Outcomes returns each check's.
func (r CheckResults) Outcomes() map[CheckName]Outcome {
	outcomes := make(map[CheckName]Outcome, len(r))
	for _, result := range r {
		outcomes[result.Name] = result.Outcome
	}
	return outcomes
}
