package shootmetrics

import (
	"context"
	"fmt"
	"time"

	"github.com/prometheus/common/model"
)

// A family is one series for each object of a kind. Counting those costs a small part of what reading the objects does.
type family string

const (
	nodeInfos        family = "node_infos"
	nodeLabelSets    family = "node_label_sets"
	kubeletTargets   family = "kubelet_targets"
	cores            family = "cores"
	hostInterfaces   family = "host_interfaces"
	stockPods        family = "stock_pods"
	tenantPods       family = "tenant_pods"
	appRequests      family = "app_requests"
	initSeries       family = "init_series"
	containers       family = "containers"
	chosenContainers family = "chosen_containers"
	chosenInterfaces family = "chosen_interfaces"
	chosenPods       family = "chosen_pods"
)

// families has the selector of each.
type families map[family]string

func (s scope) nodeFamilies() families {
	return families{
		nodeInfos:      s.selector("kube_node_info", JobKubeState),
		nodeLabelSets:  s.selector("kube_node_labels", JobKubeState),
		kubeletTargets: s.selector("up", JobKubelet),
	}
}

func (s scope) nodeAndPodFamilies() families {
	f := s.nodeFamilies()
	f[stockPods] = s.phases(JobKubeState, `phase="Running"`)
	f[tenantPods] = s.phases(JobTenantMetrics, `phase="Running"`)
	return f
}

// size counts the distinct series of each family within a time.
type size map[family]float64

// nodes counts a node again for each change of its labels, which starts new series.
func (z size) nodes() float64 { return max(z[nodeInfos], z[nodeLabelSets], z[kubeletTargets]) }

func (z size) total() (series float64) {
	for _, count := range z {
		series += count
	}
	return series
}

// lookback is how far before its first moment a query opens series.
const lookback = 5 * time.Minute

// survey returns how much of the time before an end should be read at once, and the size of that time.
// That is never less than an hour, unless longest is. fits says whether one request can take a length of some size.
//
// The newest hour is counted first. A longer time is counted only if that is cheap in turn.
func (p *Past) survey(ctx context.Context, of families, end time.Time, longest time.Duration, fits func(time.Duration, size) bool) (time.Duration, size, error) {
	var lengths []time.Duration
	for length := longest; length > time.Hour; length = (length / 2).Truncate(time.Hour) {
		lengths = append(lengths, length)
	}
	hour := min(longest, time.Hour)
	newest, err := p.count(ctx, of, end, hour, lengths)
	if err != nil {
		return 0, nil, err
	}
	p.Nodes = int(newest.size.nodes())
	for _, length := range lengths {
		if !fits(length, newest.size) || !newest.cheapOver(length) {
			continue
		}
		longer, err := p.count(ctx, of, end, length, nil)
		if err != nil || fits(length, longer.size) {
			return length, longer.size, err
		}
	}
	return hour, newest.size, nil
}

// census is the answer to one count.
type census struct {
	size size
	// added has how many series began within some longer times, by Prometheus's own record of its scrapes.
	added map[time.Duration]float64
}

// cheapOver reports whether a longer time can be counted safely, going by the census of an hour.
func (c census) cheapOver(length time.Duration) bool {
	const mostSamples = 10_000_000
	added, recorded := c.added[length]
	if !recorded { // a central store may lack that record
		added = c.size.total() * length.Hours()
	}
	return c.size.total()+added <= mostSeries && c.size.total()*length.Minutes() <= mostSamples
}

// maxCensusSeries is more than a Prometheus can hold.
const maxCensusSeries = 1e9

func (p *Past) count(ctx context.Context, of families, end time.Time, length time.Duration, longer []time.Duration) (census, error) {
	var parts []part
	for name, selector := range of {
		parts = append(parts, part{string(name), fmt.Sprintf("count(last_over_time(%s[%s]))", selector, model.Duration(length+lookback))})
	}
	scrapes := p.scope().selector("scrape_series_added", JobKubeState+"|"+JobTenantMetrics)
	for _, length := range longer {
		parts = append(parts, part{length.String(), fmt.Sprintf("sum(sum_over_time(%s[%s]))", scrapes, model.Duration(length))})
	}

	found := census{size: size{}, added: map[time.Duration]float64{}}
	moment := Range{Start: end, End: end, Step: time.Minute}
	err := p.read(ctx, moment, []request{{parts, moment}}, minuteLimits, func(_ time.Time, a *answer) {
		for name := range of {
			found.size[name], _ = a.only(string(name), maxCensusSeries)
		}
		for _, length := range longer {
			if added, recorded := a.only(length.String(), anyAmount); recorded {
				found.added[length] = added
			}
		}
	})
	p.Last = length
	return found, err
}
