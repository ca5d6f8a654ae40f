package shootmetrics

import (
	"fmt"
	"strings"
	"time"

	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// The jobs that Gardener's own alerts on etcd and the autoscaler read.
const (
	jobEtcdPrefix = "kube-etcd3-"
	jobEtcdMain   = jobEtcdPrefix + "main"
	jobsEtcd      = jobEtcdMain + "|" + jobEtcdPrefix + "events"
	jobBackup     = jobEtcdPrefix + "backup-restore-main"
	jobAutoscaler = "cluster-autoscaler"
)

// An age beyond longestAge comes from the timestamp 0, which stands for no backup.
const (
	longestAge = 30 * 365 * 24 * 60 * 60
	maxShare   = 1000
)

// signalParts clamp their values, so that a strange one cannot spoil the whole snapshot.
// They take what is recent, because fresh would make the query too long for one request.
func (s scope) signalParts() []part {
	ofEtcd := func(metric string) string { return "max by(job,pod)(" + recent(s.selector(metric, jobsEtcd)) + ")" }
	// Only the leader takes backups.
	leader := recent(s.selector("etcd_server_is_leader", jobEtcdMain)) + "==1"
	ofBackups := func(metric string) string {
		return fmt.Sprintf("max by(kind)(%s and on(pod)%s)", recent(s.selector(metric, jobBackup, `kind=~"Full|Incr"`)), leader)
	}
	share := fmt.Sprintf("max by(job)(%s/(%s>0)>=0)", ofEtcd("etcd_mvcc_db_total_size_in_bytes"), ofEtcd("etcd_server_quota_backend_bytes"))
	waiting := recent(s.selector("cluster_autoscaler_unschedulable_pods_count", jobAutoscaler, `type!="scheduler_unprocessed"`))
	return []part{
		{"etcd", fmt.Sprintf("clamp_max(%s,%d)", labelAs("kind", "job", share), maxShare)},
		{"backup_age", fmt.Sprintf("clamp(time()-(%s>=0),0,%d)", ofBackups("etcdbr_snapshot_latest_timestamp"), longestAge)},
		{"backup_required", ofBackups("etcdbr_snapshot_required") + ">bool 0"},
		{"waiting_pods", fmt.Sprintf("clamp_max(round(max(%s>=0)),%d)", waiting, maxPods)},
	}
}

func (a *answer) signals() *fleet.Signals {
	signals := &fleet.Signals{EtcdShares: map[string]float64{}, Backups: map[string]fleet.Backup{}}
	if waiting, found := a.count("waiting_pods", maxPods); found {
		signals.WaitingPods = &waiting
	}
	shares := a.valuesBy("etcd", "kind", maxShare)
	for job := range strings.SplitSeq(jobsEtcd, "|") {
		if share, found := shares[job]; found {
			signals.EtcdShares[strings.TrimPrefix(job, jobEtcdPrefix)] = share
		}
	}
	ages := a.valuesBy("backup_age", "kind", longestAge)
	required := a.valuesBy("backup_required", "kind", 1)
	for _, kind := range []string{"Full", "Incr"} {
		age, hasAge := ages[kind]
		needed, hasNeed := required[kind]
		backup := fleet.Backup{Required: needed > 0}
		if age < longestAge {
			backup.Age = new(time.Duration(age) * time.Second)
		}
		if hasAge && hasNeed {
			signals.Backups[kind] = backup
		}
	}
	return signals
}
