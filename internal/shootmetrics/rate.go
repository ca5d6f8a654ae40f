package shootmetrics

import (
	"fmt"
	"time"

	"github.com/prometheus/common/model"
)

// lookahead is how far a rate looks past its moment.
type lookahead time.Duration

const (
	present lookahead = 0
	// In a history the next scrape is there already, so a counter has a rate from its first sample on.
	past = lookahead(90 * time.Second)
)

// window selects the samples from some time before the moment up to the lookahead.
func (l lookahead) window(selector string, back time.Duration) string {
	window := fmt.Sprintf("%s[%s]", selector, model.Duration(back+time.Duration(l)))
	if l > 0 {
		window += fmt.Sprintf(" offset -%s", model.Duration(l))
	}
	return window
}

// recent reaches as far ahead as a rate does.
func (l lookahead) recent(selector string) string {
	return "last_over_time(" + l.window(selector, 3*time.Minute) + ")"
}

// unended is the bare selector, which heeds staleness markers. In a range, VictoriaMetrics
// shows a series with a single sample for only one step, so such a one is kept as long as the others.
func (l lookahead) unended(selector string) string {
	if l == present {
		return selector
	}
	return fmt.Sprintf("(%[1]s or last_over_time(%[1]s[70s]) and count_over_time(%[1]s[3m])==1)", selector)
}

// slope is a counter's rate over five minutes, or over its life if that is shorter. rate() would
// spread a young series over the whole window on Prometheus, and not on VictoriaMetrics. irate()
// would be a quarter off when cAdvisor serves a counter from its cache, up to 15 seconds old.
func (l lookahead) slope(counter string) string {
	return "deriv(" + l.window(counter, 5*time.Minute) + ")"
}

// reset selects the counters whose slope means nothing.
func (l lookahead) reset(counter string) string {
	return "resets(" + l.window(counter, 5*time.Minute) + ")>0"
}

// rising selects the counters that have had two recent samples since they started or were reset.
// VictoriaMetrics would take a first sample for a rise from 0, so they are counted too.
func (l lookahead) rising(counter string) string {
	return fmt.Sprintf("(idelta(%[1]s)>=0 and count_over_time(%[1]s)>1)", l.window(counter, 3*time.Minute))
}

// rate gives the rates of those counters that the selector wanted selects too.
// A series that has ended adds nothing, so a pod never counts beside its successor.
func (l lookahead) rate(counter, wanted string) string {
	return fmt.Sprintf("((%s unless %s or irate(%s)) and %s and %s)", l.slope(counter), l.reset(counter), l.window(counter, 3*time.Minute), l.rising(counter), wanted)
}

// young selects the counters that rate has to leave out.
func (l lookahead) young(counter, wanted string) string {
	return fmt.Sprintf("(%s and %s unless %s)", l.unended(wanted), l.recent(counter), l.rising(counter))
}
