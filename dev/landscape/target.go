package landscape

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/prometheus/model/labels"
)

const staleAge = 4 * time.Minute

// selection gathers the series that one selector matches.
type selection struct {
	name, job string // set if the selector names exactly one
	matchers  []*labels.Matcher
	now       time.Time
	found     []*series
}

// target is a set of labels to write series under. Series are made only when a query asks for them.
type target struct {
	selection *selection
	labels    []string // names and values, in turn; later ones win
	age       time.Duration
	young     bool // its series have one sample
	life, gap Span
	// zero is when its series are 0.
	zero []Span
}

func (t target) with(pairs ...string) target {
	t.labels = append(slices.Clip(t.labels), pairs...)
	return t
}

// aged ends the series that long ago.
func (t target) aged(age time.Duration) target {
	t.age += age
	return t
}

func (t target) wants(prefix string) bool {
	return t.selection.name == "" || strings.HasPrefix(t.selection.name, prefix)
}

// scrape writes `up` for a job's target, and its series if the scrape succeeds.
func (t target) scrape(job string, state Job, export func(target), pairs ...string) {
	if state == Absent || cmp.Or(t.selection.job, job) != job {
		return
	}
	t = t.with(pairs...).with("job", job)
	if state == Stale {
		t = t.aged(staleAge)
	}
	t.gauge("up", oneIf(state != Down))
	t.gauge("scrape_series_added", 0)
	if state != Down && state != Unsynced {
		export(t)
	}
}

func (t target) gauge(name string, value float64, pairs ...string) { t.add(name, value, 0, pairs) }

func (t target) counter(name string, perSecond float64, pairs ...string) {
	t.add(name, 0, perSecond, pairs)
}

func (t target) add(name string, value, perSecond float64, pairs []string) {
	if t.selection.name != "" && t.selection.name != name {
		return
	}
	builder := labels.NewBuilder(labels.FromStrings("__name__", name))
	for pair := range slices.Chunk(t.with(pairs...).labels, 2) {
		builder.Set(pair[0], pair[1]) // an empty value leaves the label off
	}
	set := builder.Labels()
	for _, matcher := range t.selection.matchers {
		if !matcher.Matches(set.Get(matcher.Name)) {
			return
		}
	}
	found := &series{labels: set, value: value, perSecond: perSecond, last: t.selection.now.Add(-t.age).UnixMilli(), samples: samplesOfEach, zero: t.zero}
	if t.young {
		found.samples = 1
	}
	found.limit(t.life, t.gap)
	t.selection.found = append(t.selection.found, found)
}
