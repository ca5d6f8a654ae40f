package shootmetrics

import (
	"fmt"
	"math"

	"github.com/fleetview-dev/fleetview/internal/history"
	"github.com/fleetview-dev/fleetview/internal/text"
)

// A minute's figures are summed over years and over the fleet, so their limits are tighter than an instant's.
const (
	maxMeteredCores = 4 << 20
	maxMeteredBytes = 4 << 50
)

// accelerators matches their resources as kube-state-metrics spells them, such as nvidia_com_gpu.
const accelerators = ".*(gpu|tpu|neuron|gaudi|mig_|fpga).*"

// nodeTimeGroups count nodes by the samples of one minute alone, so that no store's lookback can bridge a gap.
func (s scope) nodeTimeGroups(z size) []group {
	inMinute := func(selector string) string { return "last_over_time(" + selector + "[1m])" }
	labels := s.selector("kube_node_labels", JobKubeState)
	// A name can pass to another machine between two scrapes. So each node has the labels of its newest scrape, and that target's capacity.
	newestLabels := fmt.Sprintf("topk by(node)(1,timestamp(%s)>time()-60) or on(node)topk by(node)(1,%s)", labels, inMinute(labels))
	unlabelled := fmt.Sprintf(`label_replace(topk by(node)(1,%s),%q,"any","","")`, inMinute(s.selector("kube_node_info", JobKubeState)), poolLabel)
	typed := fmt.Sprintf(`group by(instance,node,kind,%[1]s)(label_replace(label_replace(%[2]s or on(node)%[3]s,"kind","$1",%[4]q,"(.*)"),%[1]q,"any",%[1]q,".+"))`,
		poolLabel, newestLabels, unlabelled, machineTypeLabel)
	capacity := fmt.Sprintf(`max by(instance,node,resource)(label_replace(%s,"resource","accelerators","resource",%q))`,
		"max by(instance,node,resource)("+inMinute(s.selector("kube_node_status_capacity", JobKubeState, fmt.Sprintf("resource=~%q", "cpu|memory|pods|"+accelerators)))+")", accelerators)

	return []group{s.kubeStateGroup(z), groupOf(12*z.nodes(),
		part{"scraped", "min(" + inMinute(s.selector("up", JobKubeState)) + ")==1"},
		part{"machines", fmt.Sprintf("count by(kind,%s)(%s)", poolLabel, typed)},
		part{"capacity", fmt.Sprintf("sum by(kind,%[1]s,resource)(%s*on(instance,node)group_left(kind,%[1]s)%[3]s)", poolLabel, capacity, typed)},
		part{"labels_kept", fmt.Sprintf("group(%s or %s)",
			inMinute(s.selector("kube_node_labels", JobKubeState, poolLabel+`!=""`)), inMinute(s.selector("kube_node_labels", JobKubeState, `label_kubernetes_io_hostname!=""`)))},
	)}
}

// nodeTime is not complete if the capacity of every machine is missing. A single one may really have none yet.
func (a *answer) nodeTime() (f history.Figures, complete bool) {
	a.splitBy("machines", poolLabel)
	a.splitBy("capacity", poolLabel)
	// Gardener gives each of its machines the label of its pool. But a store may drop all labels of nodes.
	billed := "/any"
	if a.has("labels_kept") {
		f.Unmanaged = a.unmanaged()
	} else if a.has("machines/") {
		billed = "/"
	}

	counts, nodes := a.countsBy("machines"+billed, "kind", maxNodes)
	capacity := "capacity" + billed
	a.splitBy(capacity, "resource")
	cores := a.valuesBy(capacity+"/cpu", "kind", maxMeteredCores)
	bytes := a.valuesBy(capacity+"/memory", "kind", maxMeteredBytes)
	for kind, count := range counts {
		m := history.Machines{Type: history.UnknownMachineType, Nodes: int64(count), Amounts: a.amounts("the capacity", cores[kind], bytes[kind])}
		if kind != "" {
			m.Type = text.Name(kind)
		}
		f.Machines = append(f.Machines, m)
	}
	all := history.AllMachines(f.Machines)
	a.amounts("the capacity", float64(all.Millicores)/1000, float64(all.Mebibytes)*(1<<20))
	f.PodSlots = int64(a.cappedSum(capacity+"/pods", maxPodSlots))
	f.Accelerators = int64(a.cappedSum(capacity+"/accelerators", maxPodSlots))
	return f, len(cores)+len(bytes) > 0 || nodes == 0
}

func (a *answer) unmanaged() history.Machines {
	_, nodes := a.countsBy("machines/", "kind", maxNodes)
	a.splitBy("capacity/", "resource")
	cores := a.cappedSum("capacity//cpu", maxMeteredCores)
	bytes := a.cappedSum("capacity//memory", maxMeteredBytes)
	return history.Machines{Nodes: int64(nodes), Amounts: a.amounts("the capacity", cores, bytes)}
}

// cappedSum is for what anyone in the cluster can make up, which must not cost a bill its minute.
func (a *answer) cappedSum(name string, most float64) (total float64) {
	for _, sample := range a.part(name) {
		if sample.value > 0 {
			total += sample.value
		}
	}
	return min(total, most)
}

func (a *answer) amounts(name string, cores, bytes float64) history.Amounts {
	if !a.plausible(name, cores, maxMeteredCores) || !a.plausible(name, bytes, maxMeteredBytes) {
		return history.Amounts{}
	}
	return history.Amounts{Millicores: int64(math.Round(cores * 1000)), Mebibytes: int64(math.Round(bytes / (1 << 20)))}
}
