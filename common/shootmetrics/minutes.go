package shootmetrics

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/fleetview-dev/fleetview/common/promresolver"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/text"
)

// Minute is a shoot's nodes by machine type, with its use, requests and pods.
type Minute = fleet.Minute

// A minute's figures are summed over years and over the fleet, so their limits are tighter than an instant's.
const maxMeteredCores, maxMeteredBytes = 4 << 20, 4 << 50

// ReadMinutes returns the measured minutes from one whole minute up to another, oldest first. A minute is measured if
// kube-state-metrics was scraped in it or in the one before, and can be trusted. It makes one request, or none for a workerless shoot.
func ReadMinutes(ctx context.Context, target promresolver.Target, from, to time.Time) (minutes []Minute, _ error) {
	wanted := fleet.Span{Start: from, End: to}
	if target.Shoot.Workerless {
		return workerlessMinutes(wanted, target.Shoot.Created), nil
	}
	// Each moment looks back on the minute that ends with it. The first is only the one before.
	r, scraped := Range{Start: from, End: to, Step: time.Minute}, map[int64]fleet.Figures{}
	err := r.read(ctx, target, pack(scope(target.Matcher).minuteParts()), minuteLimits(r), func(end time.Time, a *answer) {
		if figures, valid := a.minute(); valid {
			scraped[end.Unix()] = figures
		}
	})
	if err != nil {
		return nil, err
	}
	for start := from; start.Before(to); start = start.Add(time.Minute) {
		figures, found := scraped[start.Add(time.Minute).Unix()]
		if !found {
			figures, found = scraped[start.Unix()]
		}
		if found {
			minutes = append(minutes, Minute{Start: start, Figures: figures})
		}
	}
	return minutes, nil
}

func workerlessMinutes(wanted fleet.Span, created time.Time) (minutes []Minute) {
	none := fleet.Figures{Use: fleet.Gauge{Minutes: 1}, Requests: fleet.Gauge{Minutes: 1}, Pods: fleet.PodGauge{Minutes: 1, Source: fleet.PodSource(noPods().Source)}}
	wanted = wanted.Within(fleet.Span{Start: created.Truncate(time.Minute), End: wanted.End})
	for start := wanted.Start; start.Before(wanted.End); start = start.Add(time.Minute) {
		minutes = append(minutes, Minute{Start: start, Figures: none})
	}
	return minutes
}

// minuteParts count nodes by the samples of one minute alone, so that no store's lookback can bridge a gap.
func (s scope) minuteParts() []part {
	inMinute := func(metric string, matchers ...string) string {
		return "last_over_time(" + s.selector(metric, JobKubeState, matchers...) + "[1m])"
	}
	nodes := "group by(node)(" + inMinute("kube_node_info") + ")"
	labelled := fmt.Sprintf(`topk by(node)(1,group by(node,kind)(label_replace(%s,"kind","$1",%q,"(.*)")))`,
		recent(s.selector("kube_node_labels", JobKubeState, machineTypeLabel+`!=""`)), machineTypeLabel)
	typed := fmt.Sprintf("(%s and on(node)%s or on(node)%[2]s)", labelled, nodes)
	capacity := "max by(node,resource)(" + inMinute("kube_node_status_capacity", `resource=~"cpu|memory"`) + ")"

	// The query must fit in one request. This part is for when kube-state-metrics is away, and such a minute is unknown anyway.
	cluster := slices.DeleteFunc(s.clusterParts(), func(p part) bool { return p.name == "recent_targets" })
	return slices.Concat(cluster, s.extensionAgeParts(), []part{
		{"scraped", "min(" + inMinute("up") + ")==1"},
		{"machines", "count by(kind)" + typed},
		{"capacity", fmt.Sprintf("sum by(kind,resource)(%s*on(node)group_left(kind)%s)", capacity, typed)},
		{"capacities", fmt.Sprintf("count(%s and on(node)%s)", capacity, nodes)},
		s.reservedParts(partLabel, false, unchanged),
	})
}

func (a *answer) minute() (figures fleet.Figures, valid bool) {
	moment := a.clusterMoment()
	figures.Machines, valid = a.machines()
	if !valid || !a.has("scraped") || moment.Jobs.KubeState != JobUp {
		return fleet.Figures{}, false
	}
	if moment.Cores != nil && moment.MemoryBytes != nil {
		figures.Use = fleet.GaugeOf(a.amounts("the use", *moment.Cores, *moment.MemoryBytes), !moment.Gaps.Cores.Partial() && !moment.Gaps.MemoryBytes.Partial())
	}
	if moment.Pods != nil {
		figures.Pods = fleet.PodGauge{Peak: int64(*moment.Pods), Source: fleet.PodSource(moment.PodSource)}
		if !moment.Gaps.Pods.Partial() {
			figures.Pods.Minutes, figures.Pods.Sum = 1, figures.Pods.Peak
		}
	}
	if moment.Jobs.TenantMetrics == JobUp {
		var reserved NamespaceUsage
		a.readReserved(&reserved)
		// A pod may ask for any amount. What is cut off makes the sum a lower bound.
		cores, bytes := reserved.CoresRequested[""], reserved.MemoryBytesRequested[""]
		complete := len(reserved.InitOrder) == 0 && !a.oldExtension(moment.Jobs) && cores <= maxMeteredCores && bytes <= maxMeteredBytes
		figures.Requests = fleet.GaugeOf(a.amounts("the requests", min(cores, maxMeteredCores), min(bytes, maxMeteredBytes)), complete)
	}
	return figures, true
}

// machines is not complete if the capacity of every node is missing. A single Node may really have none, and anyone in the cluster can create one.
func (a *answer) machines() (machines []fleet.Machines, complete bool) {
	counts, nodes := a.countsBy("machines", "kind", maxNodes)
	a.splitBy("capacity", "resource")
	cores, bytes := a.valuesBy("capacity/cpu", "kind", maxMeteredCores), a.valuesBy("capacity/memory", "kind", maxMeteredBytes)
	for kind, count := range counts {
		m := fleet.Machines{Type: fleet.UnknownMachineType, Nodes: int64(count), Amounts: a.amounts("the capacity", cores[kind], bytes[kind])}
		if kind != "" {
			m.Type = text.Name(kind)
		}
		machines = append(machines, m)
	}
	all := fleet.AllMachines(machines)
	a.amounts("the capacity", float64(all.Millicores)/1000, float64(all.Mebibytes)*(1<<20))
	capacities, _ := a.count("capacities", 2*maxNodes)
	return machines, capacities > 0 || nodes == 0
}

func (a *answer) amounts(name string, cores, bytes float64) fleet.Amounts {
	if !a.plausible(name, cores, maxMeteredCores) || !a.plausible(name, bytes, maxMeteredBytes) {
		return fleet.Amounts{}
	}
	return fleet.Amounts{Millicores: int64(math.Round(cores * 1000)), Mebibytes: int64(math.Round(bytes / (1 << 20)))}
}
