package shootseries

import (
	"cmp"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/value"
	"github.com/prometheus/prometheus/prompb"
)

// target is something that Prometheus scrapes. export writes its samples, and reports whether the scrape succeeds.
type target struct {
	job    string
	labels []string
	life   Span
	export func(ago time.Duration, write writer) bool
}

// writer takes a sample, with its labels' names and values in turn.
type writer func(metric string, value float64, labels ...string)

// Series returns what a Prometheus with the external label cluster would have sent to a central store.
func (s Scene) Series(cluster string, end time.Time) []prompb.TimeSeries {
	var all []prompb.TimeSeries
	for _, t := range s.targets(end) {
		if !slices.Contains(s.Lacks, t.job) {
			offset := s.offset(t) // by the seed alone, so that a scene fails by itself as it did among others
			t.labels = append(t.labels, "job", t.job, "cluster", cluster)
			all = append(all, s.scrape(t, offset, end)...)
		}
	}
	return all
}

// scrape marks a series stale at the first scrape that lacks it, as Prometheus does if it remembers the series.
func (s Scene) scrape(t target, offset time.Duration, end time.Time) (all []prompb.TimeSeries) {
	positions := map[string]int{}
	remembered := map[int]bool{}
	for ago := cmp.Or(s.Length, defaultLength) + offset; ago >= 0; ago -= scrapeInterval {
		if ago < s.Restart.Since && ago+scrapeInterval >= s.Restart.Until {
			clear(remembered)
		}
		if s.Restart.contains(ago) {
			continue
		}
		at := end.Add(-ago).UnixMilli()
		scraped := map[int]bool{}
		write := func(metric string, value float64, pairs ...string) {
			if slices.Contains(s.Lacks, metric) {
				return
			}
			set := labels.FromStrings(slices.Concat([]string{"__name__", metric}, t.labels, pairs)...).WithoutEmpty()
			position, known := positions[set.String()]
			if !known {
				position = len(all)
				positions[set.String()] = len(all)
				all = append(all, prompb.TimeSeries{Labels: prompb.FromLabels(set, nil)})
			}
			all[position].Samples = append(all[position].Samples, prompb.Sample{Timestamp: at, Value: value})
			scraped[position] = true
		}
		if t.life.contains(ago) {
			write("up", oneIf(t.export(ago, write)))
		}
		for position := range remembered {
			if !scraped[position] {
				all[position].Samples = append(all[position].Samples, prompb.Sample{Timestamp: at, Value: math.Float64frombits(value.StaleNaN)})
			}
		}
		remembered = scraped
	}
	return all
}

func (s Scene) offset(t target) time.Duration {
	if s.Seed == 0 {
		return scrapeInterval / 2
	}
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(t.job + strings.Join(t.labels, ","))) // never fails
	return time.Duration(rand.New(rand.NewPCG(s.Seed, hash.Sum64())).Int64N(scrapeInterval.Milliseconds())) * time.Millisecond
}
