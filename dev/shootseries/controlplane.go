package shootseries

import (
	"strconv"
	"time"
)

// What every control plane requests and reports.
const (
	ControlPlaneCores   = 1.5
	ControlPlaneMemory  = 6 << 30
	ControlPlaneVolumes = 35 << 30
	EtcdShare           = 0.75
	WaitingPods         = 3
	// BackupAge is that of the leader's last backups at the scene's end.
	BackupAge = 40 * time.Minute
)

const federationLookback = 5 * time.Minute

func (s Scene) controlPlaneTargets(end time.Time) []target {
	targets := []target{
		{"kube-apiserver", []string{"instance", "10.1.0.1:443"}, Always, func(ago time.Duration, _ writer) bool { return !s.APIServerDown.contains(ago) }},
		{"kube-kubelet-seed", []string{"instance", "prometheus-cache"}, Always, s.exportMetering},
	}
	for _, replica := range s.replicas() {
		targets = append(targets, target{"blackbox-apiserver", []string{"instance", "https://api/healthz" + replica}, Always, func(ago time.Duration, write writer) bool {
			write("probe_success", oneIf(!s.ProbeFails.contains(ago)))
			return true
		}})
	}
	if s.LeaderChanged == 0 {
		return targets
	}
	for member := range 3 {
		targets = append(targets, s.etcdTargets(member, end)...)
	}
	return append(targets, target{"cluster-autoscaler", nil, Always, func(_ time.Duration, write writer) bool {
		write("cluster_autoscaler_unschedulable_pods_count", WaitingPods, "type", "unschedulable")
		write("cluster_autoscaler_unschedulable_pods_count", 9, "type", "scheduler_unprocessed")
		return true
	}})
}

func (s Scene) exportMetering(ago time.Duration, write writer) bool {
	months := map[string]bool{"11": ago > s.MonthEnded-federationLookback, "12": ago < s.MonthEnded}
	for month, served := range months {
		for name, value := range map[string]float64{"cpu_requests": ControlPlaneCores, "memory_requests": ControlPlaneMemory, "persistent_volume_claims": ControlPlaneVolumes} {
			if served {
				write("metering:"+name+":sum_by_namespace", value*oneIf(!s.Unmetered.contains(ago)), "year", "2026", "month", month)
			}
		}
	}
	return true
}

// etcdTargets lets the second member lead in the end. The others' backups are a week old.
func (s Scene) etcdTargets(member int, end time.Time) []target {
	const quota = 8 << 30
	pod := []string{"pod", "etcd-main-" + strconv.Itoa(member)}
	leads := func(ago time.Duration) bool { return member == int(oneIf(ago < s.LeaderChanged)) }
	return []target{
		{"kube-etcd3-main", pod, Always, func(ago time.Duration, write writer) bool {
			write("etcd_mvcc_db_total_size_in_bytes", EtcdShare*quota/float64(1+member))
			write("etcd_server_quota_backend_bytes", quota)
			write("etcd_server_is_leader", oneIf(leads(ago)))
			return true
		}},
		{"kube-etcd3-backup-restore-main", pod, Always, func(ago time.Duration, write writer) bool {
			taken := end.AddDate(0, 0, -7)
			if leads(ago) {
				taken = end.Add(-BackupAge)
			}
			for _, kind := range []string{"Full", "Incr"} {
				write("etcdbr_snapshot_latest_timestamp", float64(taken.Unix()), "kind", kind)
				write("etcdbr_snapshot_required", oneIf(kind == "Incr"), "kind", kind)
			}
			return true
		}},
	}
}
