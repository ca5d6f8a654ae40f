package shootmetrics

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fleetview-dev/fleetview/common/promresolver"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// ReadNamespaceHistory is ReadHistory for the sum of some namespaces, given by their names
// on the cluster. For no names it returns nothing, and makes no request.
func ReadNamespaceHistory(ctx context.Context, target promresolver.Target, names []string, r Range) ([]Moment, error) {
	if len(names) == 0 {
		return nil, nil
	}
	return readHistory(ctx, target, r, scope(target.Matcher).namespaceHistory(slices.Compact(slices.Sorted(slices.Values(names)))))
}

// namespaceHistory takes sorted names.
func (s scope) namespaceHistory(names []string) historyReading {
	alike := fmt.Sprintf("namespace=~%q", startsLike(names))
	f := s.nodeAndPodFamilies()
	f[containers] = s.selector(containerMemory, JobTenantCadvisor)
	f[chosenContainers] = s.selector(containerCPU, JobTenantCadvisor, alike)
	f[chosenInterfaces] = s.selector(containerReceive, JobTenantCadvisor, alike)
	f[chosenPods] = s.phases(JobTenantMetrics, `phase="Running"`, alike)

	plan := func(z size) (groups []group, batches int) {
		groups = slices.Concat(s.nodeStateGroups(z), s.podGroups(z), []group{groupOf(2*z[containers]+7*z.nodes()+z[stockPods], s.containerGapParts()...)})
		measures := append(s.containerGroups(z, past, alike),
			groupOf(4*z[chosenPods], part{"own_" + JobTenantMetrics, s.podsByNamespace(JobTenantMetrics, alike)}),
			groupOf(4*z[stockPods], part{"own_" + JobKubeState, s.podsByNamespace(JobKubeState, alike)}))
		// Each bundle repeats the names, so there are several only if one moment of all measures is too much.
		for _, b := range bundle(measures, 1) {
			each := namespaceBatches(names, join(b.parts))
			for _, batch := range each {
				groups = append(groups, groupOf(b.series, batch))
			}
			batches = max(batches, len(each))
		}
		return groups, batches
	}
	return historyReading{f, plan, (*answer).namespaceMoment}
}

// namespaceBatches shares the names out over parts that each fit into a query.
// The sums of each pass for a namespace that is named by its number.
func namespaceBatches(names []string, perNamespace string) (batches []part) {
	batch := func(names []string) string {
		return fmt.Sprintf(`label_replace(sum by(%s,own)(label_replace(%s,"own","yes","namespace",%q)) and on(own)label_replace(vector(1),"own","yes","",""),`+
			`"namespace","%d","","")`, partLabel, perNamespace, anyOf(names), len(batches))
	}

	for len(names) > 0 {
		taken := 0
		for room := maxQueryBytes - len(batch(nil)); taken < len(names); taken++ {
			room -= len(strconv.Quote(anyOf(names[taken : taken+1])))
			if room <= 0 && taken > 0 {
				break
			}
		}
		batches = append(batches, part{expression: batch(names[:taken])})
		names = names[taken:]
	}
	return batches
}

// anyOf returns a regular expression that matches exactly the names.
func anyOf(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = regexp.QuoteMeta(name)
	}
	return strings.Join(quoted, "|")
}

// startsLike returns a short regular expression that matches the sorted names, and few others. It keeps the
// store from reading the whole cluster's series. A project's names have two prefixes, one for each naming scheme.
func startsLike(names []string) string {
	for length := 16; ; length-- {
		prefixes := make([]string, len(names))
		for i, name := range names {
			prefixes[i] = fmt.Sprintf("%.*s", length, name)
		}
		prefixes = slices.Compact(prefixes)
		if len(prefixes) <= 2 {
			return "(" + anyOf(prefixes) + ").*"
		}
	}
}

func (a *answer) namespaceMoment(batches int) Moment {
	pods, jobs := a.pods()
	usage := Usage{Namespaces: a.containerUsage(jobs)}
	var source fleet.PodSource
	if pods.ByNamespace != nil {
		source = pods.Source
		usage.Pods.ByNamespace, _ = a.countsBy("own_"+string(source), "namespace", maxPods)
	}
	numbers := make([]string, batches)
	for i := range numbers {
		numbers[i] = strconv.Itoa(i)
	}
	share := usage.In(numbers...)
	return Moment{
		Resources: share.Used, ReceiveBytesPerSecond: share.ReceiveBytesPerSecond, TransmitBytesPerSecond: share.TransmitBytesPerSecond,
		PodSource: source, Gaps: share.Gaps, Jobs: jobs,
	}
}
