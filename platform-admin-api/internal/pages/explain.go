package pages

import (
	"cmp"

	"github.com/fleetview-dev/fleetview/common/clusterstatus"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/fleet"
)

// explanation names something for an operator and says what to do about it.
type explanation struct{ Name, Advice string }

var failureKinds = map[string]explanation{
	"no_shoot":        {"No Shoot", "No Shoot carries the cluster's id. Look for the cluster on the drift page."},
	"ambiguous_shoot": {"Several Shoots", "Take the cluster-id label off the Shoots that are not this cluster's."},
	"no_monitoring":   {"No monitoring", "The Shoot has no usable monitoring secret. Check its purpose: testing shoots have no Prometheus."},
	"garden":          {"Garden API", "The garden's API failed or refused. Run collector doctor to check the collector's rights."},
	"refused_url":     {"Refused URL", "The monitoring secret names a URL that is not allowed. Compare it with PROMETHEUS_ALLOWED_HOSTS."},
	"unreachable":     {"Unreachable", "The shoot's Prometheus cannot be reached. If a whole seed is affected, check that seed's ingress."},
	"tls":             {"Untrusted certificate", "If the seed's ingress uses a private CA, add it to PROMETHEUS_CA_FILE."},
	"timeout":         {"Timeout", "Prometheus did not answer within INVENTORY_TIMEOUT. Check its load, and the seed's."},
	"unauthorized":    {"Password refused", "Normal for some minutes during a rotation. If it lasts, reconcile the Shoot."},
	"no_data":         {"No data", "Prometheus answers, but kube-state-metrics is down or behind. Check the shoot's control plane."},
	"bad_response":    {"Bad response", "The answer was not a usable Prometheus result. Check the URL in the monitoring secret."},
	"store":           {"Not stored", "The database refused the result. The collector's log says why."},
}

var driftKinds = map[string]explanation{
	"shoot_without_cluster":       {"Shoot without cluster", "Find out who created it, and delete it if nobody needs it."},
	"shoot_of_deleted_cluster":    {"Shoot of deleted cluster", "Its deletion never started or is stuck. Read the Shoot's last operation."},
	"cluster_without_shoot":       {"Cluster without Shoot", "Check whether the Shoot was deleted or lost its label, then sync the cluster again."},
	"kubernetes_version_mismatch": {"Version mismatch", "Gardener may have forced an upgrade. Bring the cluster's version in line."},
	"shoot_invalid_cluster_id":    {"Invalid cluster id", "Correct the Shoot's fundament.io/cluster-id label."},
	"cluster_with_several_shoots": {"Several Shoots", "The cluster is not collected until only one Shoot carries its id."},
	"shoot_unlabeled":             {"Unlabeled Shoot", "Give it the fundament.io/cluster-id label, or move it out of the organization's project."},
}

var podSources = map[string]explanation{
	"tenant-metrics":     {"tenant-metrics", "Exact, also for each namespace."},
	"kube-state-metrics": {"kube-state-metrics", "Exact, also for each namespace."},
	"kubelet": {"kubelet", "Approximate: kubelets miss unscheduled pods and unreachable nodes. " +
		"Enable the tenant-metrics extension on the shoot for exact counts."},
	"mock": {"mock", "Made up, because the collector runs in mock mode. Set PROMETHEUS_URL to per-shoot for real counts."},
	"": {"Unknown", "Not collected yet, or Prometheus has no usable pod series. " +
		"Mend the collection, or enable the tenant-metrics extension on the shoot."},
}

// A newer collector may write a value that these tables lack. It is shown as it is.
func explainFailure(kind string) explanation {
	return cmp.Or(failureKinds[kind], explanation{Name: kind})
}
func explainDrift(kind string) explanation  { return cmp.Or(driftKinds[kind], explanation{Name: kind}) }
func explainSource(name string) explanation { return cmp.Or(podSources[name], explanation{Name: name}) }

// badge is a status as shown. Tone picks its color and its symbol.
type badge struct{ Text, Tone string }

// statusBadge never lets a stale or failing cluster pass for one that is simply running.
func statusBadge(status clusterstatus.Status, stale, failing bool) badge {
	b := badge{Text: capital(string(status)), Tone: "idle"}
	switch status {
	case clusterstatus.Running:
		b.Tone = "good"
	case clusterstatus.Provisioning, clusterstatus.Starting, clusterstatus.Upgrading:
		b.Tone = "busy"
	}
	switch {
	case stale:
		b = badge{Text: b.Text + ", stale", Tone: "warn"}
	case failing:
		b = badge{Text: b.Text + ", collection failing", Tone: "warn"}
	}
	if status.NeedsAttention() {
		b.Tone = "bad"
	}
	return b
}

func shootHealth(shoot fleet.Shoot) string {
	switch {
	case shoot.Hibernated:
		return "Hibernated"
	case shoot.Healthy == nil:
		return "Not judged yet"
	case *shoot.Healthy:
		return "Healthy"
	}
	return "Unhealthy"
}
