package landscape

import (
	"context"
	"slices"
	"time"

	"github.com/prometheus/prometheus/model/histogram"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/storage"
	"github.com/prometheus/prometheus/tsdb/chunkenc"
	"github.com/prometheus/prometheus/util/annotations"
)

// Gardener scrapes every minute and keeps 30 days.
const (
	scrapeMillis  = int64(time.Minute / time.Millisecond)
	samplesOfEach = 30 * 24 * 60
)

// queryable shows the engine the series that scrape writes, as if they had always been so.
func queryable(now time.Time, scrape func(target)) storage.Queryable {
	return storage.QueryableFunc(func(_, _ int64) (storage.Querier, error) {
		return querier{Querier: storage.NoopQuerier(), now: now, scrape: scrape}, nil
	})
}

type querier struct {
	storage.Querier
	now    time.Time
	scrape func(target)
}

func (q querier) Select(_ context.Context, _ bool, _ *storage.SelectHints, matchers ...*labels.Matcher) storage.SeriesSet {
	selected := &selection{matchers: matchers, now: q.now}
	for _, matcher := range matchers {
		switch {
		case matcher.Type != labels.MatchEqual:
		case matcher.Name == "__name__":
			selected.name = matcher.Value
		case matcher.Name == "job":
			selected.job = matcher.Value
		}
	}
	q.scrape(target{selection: selected})
	slices.SortFunc(selected.found, func(a, b *series) int { return labels.Compare(a.labels, b.labels) })
	return &seriesSet{series: selected.found, index: -1}
}

type seriesSet struct {
	series []*series
	index  int
}

func (s *seriesSet) Next() bool                      { s.index++; return s.index < len(s.series) }
func (s *seriesSet) At() storage.Series              { return s.series[s.index] }
func (*seriesSet) Err() error                        { return nil }
func (*seriesSet) Warnings() annotations.Annotations { return nil }

// series is a constant, or a counter that grows evenly, with a sample each minute up to last.
type series struct {
	labels           labels.Labels
	value, perSecond float64
	last, samples    int64
	// It has no sample from gapStart up to gapEnd.
	gapStart, gapEnd int64
	zero             []Span
}

func (s *series) limit(life, gap Span) {
	s.gapStart = gap.Start.UnixMilli()
	s.gapEnd = gap.End.UnixMilli()
	if after := s.last - life.End.UnixMilli(); !life.End.IsZero() && after >= 0 {
		s.last -= (after/scrapeMillis + 1) * scrapeMillis
	}
	s.samples = min(s.samples, (s.last-life.Start.UnixMilli()+scrapeMillis)/scrapeMillis)
}

func (s *series) Labels() labels.Labels { return s.labels }

func (s *series) Iterator(chunkenc.Iterator) chunkenc.Iterator {
	return &samples{series: s, first: s.last - (s.samples-1)*scrapeMillis, index: -1}
}

type samples struct {
	series       *series
	first, index int64
}

func (s *samples) Next() chunkenc.ValueType { return s.moveTo(s.index + 1) }

// timestamp keeps `go vet` from taking Seek for a misdeclared io.Seeker.
type timestamp = int64

func (s *samples) Seek(millis timestamp) chunkenc.ValueType {
	return s.moveTo(max(s.index, 0, (millis-s.first+scrapeMillis-1)/scrapeMillis))
}

func (s *samples) moveTo(index int64) chunkenc.ValueType {
	s.index = index
	if s.AtT() >= s.series.gapStart && s.AtT() < s.series.gapEnd {
		s.index += (s.series.gapEnd - s.AtT() + scrapeMillis - 1) / scrapeMillis
	}
	if s.index >= s.series.samples {
		return chunkenc.ValNone
	}
	return chunkenc.ValFloat
}

func (s *samples) At() (int64, float64) {
	for _, span := range s.series.zero {
		if s.AtT() >= span.Start.UnixMilli() && (span.End.IsZero() || s.AtT() < span.End.UnixMilli()) {
			return s.AtT(), 0
		}
	}
	return s.AtT(), s.series.value + s.series.perSecond*float64(s.index*scrapeMillis)/1000
}

func (s *samples) AtT() int64 { return s.first + s.index*scrapeMillis }
func (*samples) AtST() int64  { return 0 }
func (*samples) Err() error   { return nil }

func (*samples) AtHistogram(*histogram.Histogram) (int64, *histogram.Histogram) { return 0, nil }

func (*samples) AtFloatHistogram(*histogram.FloatHistogram) (int64, *histogram.FloatHistogram) {
	return 0, nil
}
