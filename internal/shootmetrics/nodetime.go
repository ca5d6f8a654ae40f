package shootmetrics

import (
	"context"
	"time"

	"github.com/fleetview-dev/fleetview/internal/history"
)

// Minutes is what was measured in the newest part of a span.
type Minutes struct {
	// Since is where that part begins: at a whole hour, or with the span.
	Since time.Time
	// Measured is in order.
	Measured []history.Minute
	// Probes is nil unless they were read.
	Probes *history.Probes
}

// NodeTime reads the nodes of each minute by machine type, and opens no pod's series. The span must be of whole minutes.
// A minute is measured if kube-state-metrics was scraped in it or in the one before, and can be trusted.
// It takes the Probes along. A workerless shoot is not asked.
func (p *Past) NodeTime(ctx context.Context, span history.Span) (Minutes, error) {
	if p.Target.Shoot.Workerless {
		return workerlessMinutes(span, p.Target.Shoot.Created), nil
	}
	span, z, err := p.surveyNodes(ctx, span)
	if err != nil {
		return Minutes{}, err
	}
	// Each moment looks back on the minute that ends with it. The first is only the one before.
	wide := p.withMargins(span)
	r := Range{Start: wide.Start, End: wide.End, Step: time.Minute}
	scraped := map[int64]history.Figures{}
	probes := p.newProbeReader(wide)
	groups := append(p.scope().nodeTimeGroups(z), p.probeGroup(wide))
	err = p.read(ctx, r, p.requests(r, groups), minuteLimits, func(end time.Time, a *answer) {
		probes.decode(end, a)
		if end.Before(span.Start) || end.After(span.End) {
			return
		}
		figures, complete := a.nodeTime()
		if complete && a.has("scraped") && a.kubeState() == JobUp {
			scraped[end.Unix()] = figures
		}
	})
	if err != nil {
		return Minutes{}, err
	}

	minutes := Minutes{Since: span.Start, Probes: probes.probes()}
	for start := range span.EachMinute() {
		figures, found := scraped[start.Add(time.Minute).Unix()]
		if !found {
			figures, found = scraped[start.Unix()]
		}
		if found {
			minutes.Measured = append(minutes.Measured, history.Minute{Start: start, Figures: figures})
		}
	}
	return minutes, nil
}

// surveyNodes saves the census for a single hour, if that fits even with three times the nodes of the last one.
func (p *Past) surveyNodes(ctx context.Context, span history.Span) (history.Span, size, error) {
	s := p.scope()
	fits := func(length time.Duration, z size) bool {
		return pointsThatFit(append(s.nodeTimeGroups(z), groupOf(probeSeries))...) > int(length.Minutes())
	}
	assumed := size{nodeInfos: 3 * float64(p.Nodes)}
	if p.Nodes > 0 && history.Hour.Covering(span).Minutes() == 60 && fits(time.Hour, assumed) {
		return span, assumed, nil
	}
	return p.surveyHours(ctx, s.nodeFamilies(), span, fits)
}

// surveyHours is survey for the newest whole hours of a span.
func (p *Past) surveyHours(ctx context.Context, of families, span history.Span, fits func(time.Duration, size) bool) (history.Span, size, error) {
	hours := history.Hour.Covering(span)
	length, z, err := p.survey(ctx, of, hours.End, hours.End.Sub(hours.Start), fits)
	hours.Start = hours.End.Add(-length)
	return span.Within(hours), z, err
}

func workerlessMinutes(span history.Span, created time.Time) Minutes {
	none := history.Details{
		Use:      history.Gauge{Minutes: 1},
		Requests: history.Gauge{Minutes: 1},
		Pods:     history.PodGauge{Minutes: 1, Source: noPods().Source},
	}
	minutes := Minutes{Since: span.Start}
	for start := range span.Within(history.Span{Start: created.Truncate(time.Minute), End: span.End}).EachMinute() {
		minutes.Measured = append(minutes.Measured, history.Minute{Start: start, Figures: history.Figures{Details: none}})
	}
	return minutes
}
