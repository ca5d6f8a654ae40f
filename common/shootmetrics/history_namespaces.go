package shootmetrics

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fleetview-dev/fleetview/common/promresolver"
)

// ReadNamespaceHistory is ReadHistory for the sum of some namespaces, given by their names
// on the cluster. It makes one request, or more if a query would reach 16 KiB. For no names it returns nothing, and makes no request.
func ReadNamespaceHistory(ctx context.Context, target promresolver.Target, names []string, r Range) ([]Moment, error) {
	if len(names) == 0 {
		return nil, nil
	}
	s := scope(target.Matcher)
	batches := s.namespaceBatches(slices.Compact(slices.Sorted(slices.Values(names))))
	queries := pack(slices.Concat(s.commonParts(systemAndOthers), s.containerGapParts(), batches))
	return readHistory(ctx, target, queries, r, historyLimits(r, len(batches)), func(a *answer) Moment { return a.namespaceMoment(len(batches)) })
}

// namespaceBatches shares the names out over parts that each fit into a query.
// The sums of each pass for a namespace that is named by its number.
func (s scope) namespaceBatches(names []string) (batches []part) {
	alike := fmt.Sprintf("namespace=~%q", startsLike(names))
	perNamespace := join(append(s.containerParts(past, alike),
		part{"own_" + JobTenantMetrics, s.podsByNamespace(JobTenantMetrics, alike)},
		part{"own_" + JobKubeState, s.podsByNamespace(JobKubeState, alike)}))
	batch := func(names []string) string {
		return fmt.Sprintf(`label_replace(sum by(%s,own)(label_replace(%s,"own","yes","namespace",%q)) and on(own)label_replace(vector(1),"own","yes","",""),`+
			`"namespace","%d","","")`, partLabel, perNamespace, anyOf(names), len(batches))
	}

	for len(names) > 0 {
		taken := 0
		for room := maxQueryBytes - len(batch(nil)); taken < len(names); taken++ {
			if room -= len(strconv.Quote(anyOf(names[taken : taken+1]))); room <= 0 && taken > 0 {
				break
			}
		}
		batches, names = append(batches, part{expression: batch(names[:taken])}), names[taken:]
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
		if prefixes = slices.Compact(prefixes); len(prefixes) <= 2 {
			return "(" + anyOf(prefixes) + ").*"
		}
	}
}

func (a *answer) namespaceMoment(batches int) Moment {
	pods, jobs := a.pods()
	usage := Usage{Namespaces: a.containerUsage(jobs)}
	var source PodSource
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
