package shootmetrics

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/text"
)

// The shoot chooses these values, so only the most common ones are asked for.
const (
	maxTallies = 20
	maxAlerts  = 50
)

// pairSeparator stands between two values in one label. No kubelet or kernel has it in its version.
const pairSeparator = "|"

const machineTypeLabel = "label_node_kubernetes_io_instance_type"

// labelAs copies a label. Each of these parts gives its values under kind and resource, so that the decoder needs no room for more.
func labelAs(label, from, series string) string {
	return fmt.Sprintf(`label_replace(%s,%q,"$1",%q,"(.*)")`, series, label, from)
}

func (s scope) nodeFactParts() []part {
	pair := func(label, first, second, series string) string {
		return fmt.Sprintf(`label_join(%s,%q,%q,%q,%q)`, series, label, pairSeparator, first, second)
	}
	info := newest(s.selector("kube_node_info", JobKubeState))
	typed := newest(s.selector("kube_node_labels", JobKubeState, machineTypeLabel+`!=""`))
	pressure := "min by(node,condition)" + fresh(s.selector("kube_node_status_condition", JobKubeState, `condition=~".+Pressure"`, `status="true"`))
	tally := func(series string) string {
		return fmt.Sprintf("topk(%d,count by(kind,resource)(%s))", maxTallies, series)
	}
	return []part{
		{"software", tally(pair("resource", "kernel_version", "os_image", pair("kind", "kubelet_version", "container_runtime_version", info)))},
		{"machine_types", tally(labelAs("kind", machineTypeLabel, typed))},
		{"pressures", tally(labelAs("kind", "condition", pressure+"==1"))},
		{"under_pressure", "sum(max by(node)(" + pressure + "))"},
		{"cordoned", "sum(min by(node)" + fresh(s.selector("kube_node_spec_unschedulable", JobKubeState)) + ")"},
	}
}

// controlPlaneParts are those that a workerless shoot has too.
func (s scope) controlPlaneParts() []part {
	// An alert has the job of what it is about, or none.
	firing := fresh(`ALERTS{` + strings.TrimSuffix(`alertstate="firing",`+string(s), ",") + "}")
	named := labelAs("resource", "severity", labelAs("kind", "alertname", firing))
	return append(s.signalParts(), part{"alerts", fmt.Sprintf("topk(%d,group by(kind,resource)(%s))", maxAlerts+1, named)})
}

func (a *answer) nodeFacts(nodes int32) *fleet.NodeFacts {
	facts := &fleet.NodeFacts{
		Kubelets:     a.tallies("software", firstOf("kind")),
		Runtimes:     a.tallies("software", secondOf("kind")),
		Kernels:      a.tallies("software", firstOf("resource")),
		Systems:      a.tallies("software", secondOf("resource")),
		MachineTypes: a.tallies("machine_types", kindOf),
		Pressures:    a.tallies("pressures", kindOf),
		Signals:      a.signals(),
	}
	for i, kubelet := range facts.Kubelets {
		facts.Kubelets[i].Value = strings.TrimPrefix(kubelet.Value, "v")
	}
	for name, into := range map[string]**int32{"under_pressure": &facts.UnderPressure, "cordoned": &facts.Cordoned} {
		if count, found := a.count(name, maxNodes); found || nodes == 0 {
			*into = new(min(count, nodes)) // a central store may have a new node's first series, and not yet the one that counts it
		}
	}
	for _, firing := range a.part("alerts") {
		facts.Alerts = append(facts.Alerts, fleet.Alert{Name: text.Name(firing.labels.get("kind")), Severity: text.Name(firing.labels.get("resource"))})
	}
	slices.SortFunc(facts.Alerts, func(a, b fleet.Alert) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Severity, b.Severity))
	})
	facts.AlertsIncomplete = len(facts.Alerts) > maxAlerts
	if facts.AlertsIncomplete {
		facts.Alerts = slices.Clone(facts.Alerts[:maxAlerts])
	}
	return facts
}

func kindOf(l *labels) string { return l.get("kind") }

func firstOf(pair string) func(*labels) string {
	return func(l *labels) string {
		first, _, _ := strings.Cut(l.get(pair), pairSeparator)
		return first
	}
}

func secondOf(pair string) func(*labels) string {
	return func(l *labels) string {
		_, second, _ := strings.Cut(l.get(pair), pairSeparator)
		return second
	}
}

func (a *answer) tallies(name string, valueOf func(*labels) string) (tallies []fleet.Tally) {
	if len(a.part(name)) > maxTallies {
		a.reject("the answer has more series for %s than were asked for", name)
		return nil
	}
	counts := map[string]int32{}
	for _, sample := range a.part(name) {
		if a.plausible(name, sample.value, maxNodes) {
			counts[valueOf(sample.labels)] += a.whole(name, sample.value)
		}
	}
	for value, count := range counts {
		if value != "" {
			tallies = append(tallies, fleet.Tally{Value: text.Name(value), Nodes: count})
		}
	}
	slices.SortFunc(tallies, func(a, b fleet.Tally) int {
		return cmp.Or(cmp.Compare(b.Nodes, a.Nodes), cmp.Compare(a.Value, b.Value))
	})
	return tallies
}
