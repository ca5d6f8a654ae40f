package history

import "time"

// GrowthWeeks returns the first and the last week of the last four, which a new install has too.
func GrowthWeeks(now time.Time) (before, after Span) {
	today := Day.Floor(now)
	return Span{today.AddDate(0, 0, -28), today.AddDate(0, 0, -21)}, Span{today.AddDate(0, 0, -7), today}
}

// Week is what is stored of a cluster for one of the GrowthWeeks.
type Week struct {
	Span
	Measured, Hibernated, MillicoreMinutes int64
}

// cores returns the mean capacity, which is known if four fifths of the time awake are measured. With
// less, the nights or weekends of a cluster that sleeps, from before we could see that, would count as awake.
func (w Week) cores(life Life) (mean float64, known bool) {
	awake := w.Within(life.Whole()).Minutes() - w.Hibernated
	return float64(w.MillicoreMinutes) / 1000 / float64(max(1, w.Measured)) * float64(awake) / float64(w.Minutes()), 5*w.Measured >= 4*awake
}

// Growth compares the mean cores of some clusters in the GrowthWeeks.
type Growth struct {
	Before, After float64
	// A cluster is LeftOut of both weeks if one is unknown, so that a gap never looks like growth.
	Compared, LeftOut int64
	// LeftOutCores is how large those were seen to be, each in its larger week.
	LeftOutCores float64
}

// Add adds one cluster.
func (g *Growth) Add(life Life, before, after Week) {
	first, firstKnown := before.cores(life)
	last, lastKnown := after.cores(life)
	switch {
	case !firstKnown || !lastKnown:
		g.LeftOut++
		g.LeftOutCores += max(first, last)
	case before.Measured+before.Hibernated+after.Measured+after.Hibernated > 0:
		g.Before += first
		g.After += last
		g.Compared++
	}
}

// Cores returns how many were gained or lost. It is nil if the clusters that are left out are all, or over a tenth as large as the rest.
func (g Growth) Cores() *float64 {
	if g.LeftOut > 0 && (g.Compared == 0 || 10*g.LeftOutCores > max(g.Before, g.After)) {
		return nil
	}
	return new(g.After - g.Before)
}
