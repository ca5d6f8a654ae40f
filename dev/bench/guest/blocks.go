//go:build e2e

package guest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/value"
	"github.com/prometheus/prometheus/storage"
	"github.com/prometheus/prometheus/tsdb/chunkenc"
	"github.com/prometheus/prometheus/tsdb/chunks"
	"github.com/prometheus/prometheus/tsdb/index"

	"github.com/fleetview-dev/fleetview/internal/history"
)

// writeBlocks stores a shape's past in two blocks. They meet where its last whole hour begins, so a request for that hour opens both.
func writeBlocks(ctx context.Context, dir string, shape Shape, now time.Time) error {
	// The margin is for the lookback, and for the time that the measurements take.
	const margin = 10 * time.Minute
	hour := history.Hour.Floor(now)
	whole := history.Span{Start: hour.Add(-time.Duration(shape.Hours)*time.Hour - margin), End: now.Truncate(time.Minute).Add(margin)}
	var all []series
	shape.scrape(target{add: func(s series) { all = append(all, s) }, life: whole}, now)
	slices.SortFunc(all, func(a, b series) int { return labels.Compare(a.labels, b.labels) })

	border := hour.Add(-time.Hour)
	for i, block := range []history.Span{{Start: whole.Start, End: border}, {Start: border, End: whole.End}} {
		if err := writeBlock(ctx, filepath.Join(dir, fmt.Sprintf("%026d", i)), block, all); err != nil {
			return fmt.Errorf("write a block: %w", err)
		}
	}
	return nil
}

// writeBlock does without package tsdb, which would add three clouds' clients to our module.
func writeBlock(ctx context.Context, dir string, block history.Span, sorted []series) (err error) {
	chunkFile, err := chunks.NewWriter(filepath.Join(dir, "chunks"))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, chunkFile.Close()) }()
	indexFile, err := index.NewWriter(ctx, filepath.Join(dir, "index"))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, indexFile.Close()) }()

	for _, symbol := range symbolsOf(sorted) {
		if err := indexFile.AddSymbol(symbol); err != nil {
			return err
		}
	}
	for i, s := range sorted {
		metas := s.chunks(block)
		if len(metas) == 0 {
			continue
		}
		if err := chunkFile.WriteChunks(metas...); err != nil {
			return err
		}
		if err := indexFile.AddSeries(storage.SeriesRef(i), s.labels, metas...); err != nil {
			return err
		}
	}
	meta := fmt.Appendf(nil, `{"version":1,"ulid":%q,"minTime":%d,"maxTime":%d}`, filepath.Base(dir), block.Start.UnixMilli(), block.End.UnixMilli())
	return os.WriteFile(filepath.Join(dir, "meta.json"), meta, 0o600)
}

func symbolsOf(all []series) []string {
	symbols := map[string]bool{}
	for _, s := range all {
		s.labels.Range(func(label labels.Label) {
			symbols[label.Name] = true
			symbols[label.Value] = true
		})
	}
	return slices.Sorted(maps.Keys(symbols))
}

// chunks has a sample in the middle of each minute, and ends the series with a staleness marker.
func (s series) chunks(block history.Span) (metas []chunks.Meta) {
	const samplesOfChunk = 120
	var appender chunkenc.Appender
	scraped := history.Span{Start: s.life.Start, End: s.life.End.Add(time.Minute)}.Within(block)
	for i := range scraped.Minutes() {
		minute := scraped.Start.Add(time.Duration(i) * time.Minute)
		at := minute.Add(30 * time.Second).UnixMilli()
		if i%samplesOfChunk == 0 {
			chunk := chunkenc.NewXORChunk()
			appender, _ = chunk.Appender() // an empty chunk has nothing to misread
			metas = append(metas, chunks.Meta{Chunk: chunk, MinTime: at})
		}
		sample := s.value
		switch {
		case !s.life.Contains(minute):
			sample = math.Float64frombits(value.StaleNaN)
		case s.counter:
			sample *= minute.Sub(s.life.Start).Seconds()
		}
		appender.Append(0, at, sample)
		metas[len(metas)-1].MaxTime = at
	}
	return metas
}
