package shootmetrics

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/fleetview-dev/fleetview/internal/history"
	"github.com/fleetview-dev/fleetview/internal/text"
)

// A minute's figures are summed over years and over the fleet, so their limits are tighter than an instant's.
const (
	maxMeteredCores = 4 << 20
	maxMeteredBytes = 4 << 50
)

// Minutes is what was measured in the newest part of a span.
type Minutes struct {
	// Since is where that part begins: at a whole hour, or with the span.
	Since time.Time
	// Measured is in order.
	Measured []history.Minute
}

// NodeTime reads the nodes of each minute by machine type, and opens no pod's series. The span must be of whole minutes.
// A minute is measured if kube-state-metrics was scraped in it or in the one before, and can be trusted.
// A workerless shoot is not asked.
func (p *Past) NodeTime(ctx context.Context, span history.Span) (Minutes, error) {
	if p.Target.Shoot.Workerless {
		return workerlessMinutes(span, p.Target.Shoot.Created), nil
	}
	span, z, err := p.surveyNodes(ctx, span)
	if err != nil {
		return Minutes{}, err
	}
	// Each moment looks back on the minute that ends with it. The first is only the one before.
	r := Range{Start: span.Start, End: span.End, Step: time.Minute}
	scraped := map[int64][]history.Machines{}
	err = p.read(ctx, r, p.requests(r, p.scope().nodeTimeGroups(z)), minuteLimits, func(end time.Time, a *answer) {
		machines, complete := a.machines()
		if complete && a.has("scraped") && a.kubeState() == JobUp {
			scraped[end.Unix()] = machines
		}
	})
	if err != nil {
		return Minutes{}, err
	}

	minutes := Minutes{Since: span.Start}
	for start := range span.EachMinute() {
		machines, found := scraped[start.Add(time.Minute).Unix()]
		if !found {
			machines, found = scraped[start.Unix()]
		}
		if found {
			minutes.Measured = append(minutes.Measured, history.Minute{Start: start, Figures: history.Figures{Machines: machines}})
		}
	}
	return minutes, nil
}

// surveyNodes saves the census for a single hour, if that fits even with three times the nodes of the last one.
func (p *Past) surveyNodes(ctx context.Context, span history.Span) (history.Span, size, error) {
	s := p.scope()
	fits := func(length time.Duration, z size) bool {
		return pointsThatFit(s.nodeTimeGroups(z)...) > int(length.Minutes())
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

// nodeTimeGroups count nodes by the samples of one minute alone, so that no store's lookback can bridge a gap.
func (s scope) nodeTimeGroups(z size) []group {
	inMinute := func(metric string, matchers ...string) string {
		return "last_over_time(" + s.selector(metric, JobKubeState, matchers...) + "[1m])"
	}
	nodes := "group by(node)(" + inMinute("kube_node_info") + ")"
	labelled := fmt.Sprintf(`topk by(node)(1,group by(node,kind)(label_replace(%s,"kind","$1",%q,"(.*)")))`,
		recent(s.selector("kube_node_labels", JobKubeState, machineTypeLabel+`!=""`)), machineTypeLabel)
	typed := fmt.Sprintf("(%s and on(node)%s or on(node)%[2]s)", labelled, nodes)
	capacity := "max by(node,resource)(" + inMinute("kube_node_status_capacity", `resource=~"cpu|memory"`) + ")"

	return []group{s.kubeStateGroup(z), groupOf(11*z.nodes(),
		part{"scraped", "min(" + inMinute("up") + ")==1"},
		part{"machines", "count by(kind)" + typed},
		part{"capacity", fmt.Sprintf("sum by(kind,resource)(%s*on(node)group_left(kind)%s)", capacity, typed)},
		part{"capacities", fmt.Sprintf("count(%s and on(node)%s)", capacity, nodes)},
	)}
}

// machines is not complete if the capacity of every node is missing. A single Node may really have none, and anyone in the cluster can create one.
func (a *answer) machines() (machines []history.Machines, complete bool) {
	counts, nodes := a.countsBy("machines", "kind", maxNodes)
	a.splitBy("capacity", "resource")
	cores := a.valuesBy("capacity/cpu", "kind", maxMeteredCores)
	bytes := a.valuesBy("capacity/memory", "kind", maxMeteredBytes)
	for kind, count := range counts {
		m := history.Machines{Type: history.UnknownMachineType, Nodes: int64(count), Amounts: a.amounts("the capacity", cores[kind], bytes[kind])}
		if kind != "" {
			m.Type = text.Name(kind)
		}
		machines = append(machines, m)
	}
	all := history.AllMachines(machines)
	a.amounts("the capacity", float64(all.Millicores)/1000, float64(all.Mebibytes)*(1<<20))
	capacities, _ := a.count("capacities", 2*maxNodes)
	return machines, capacities > 0 || nodes == 0
}

func (a *answer) amounts(name string, cores, bytes float64) history.Amounts {
	if !a.plausible(name, cores, maxMeteredCores) || !a.plausible(name, bytes, maxMeteredBytes) {
		return history.Amounts{}
	}
	return history.Amounts{Millicores: int64(math.Round(cores * 1000)), Mebibytes: int64(math.Round(bytes / (1 << 20)))}
}
