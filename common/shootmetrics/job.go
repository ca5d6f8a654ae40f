package shootmetrics

import (
	"fmt"
	"math"
	"time"
)

// maxScrapeAge is three of Gardener's scrape intervals.
const maxScrapeAge = 3 * time.Minute

// JobState says whether the series of a kube-state-metrics job can be believed.
type JobState int

// A job is JobUp only if all its targets are up and were scraped recently:
// the series of the others would be a part passed off as the whole.
const (
	JobAbsent JobState = iota
	JobDown
	JobTooOld
	// JobEmpty is up but exports nothing, while another job shows that there is
	// something to export. kube-state-metrics does this until its first list is in.
	JobEmpty
	JobUp
)

func (s JobState) String() string {
	return [...]string{
		"absent", "down", "last scraped over 3 minutes ago", "up but exports nothing, though pods are running", "up",
	}[s]
}

func (s scope) jobParts(job string) []part {
	up := s.selector("up", job)
	return []part{
		{job + "_up", fmt.Sprintf("min(%s)", up)},
		{job + "_age", fmt.Sprintf("ceil(clamp_min(time() - min(timestamp(%s)), 0))", up)},
	}
}

func (a *answer) jobState(job string) JobState {
	up, present := a.count(job+"_up", 1)
	age, timed := a.value(job+"_age", math.MaxInt32)
	switch {
	case !present:
		return JobAbsent
	case up == 0:
		return JobDown
	case !timed || age > maxScrapeAge.Seconds():
		return JobTooOld
	default:
		return JobUp
	}
}
