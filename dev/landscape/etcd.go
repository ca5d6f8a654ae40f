package landscape

import (
	"cmp"
	"strconv"
	"time"
)

const etcdQuota = 8 << 30

// Etcd is a shoot's two. The zero value is sound.
type Etcd struct {
	// Absent leaves out all their series.
	Absent bool
	// MainShare and EventsShare are their sizes as shares of the quota; default 0.05.
	MainShare, EventsShare float64
	// FullAge and DeltaAge are those of the last backups; default a minute. A negative one stands for none.
	FullAge, DeltaAge time.Duration
	// Idle means that no backup is required.
	Idle bool
}

// scrape has three members. Only the first leads, and the others' backups are a week old.
func (e Etcd) scrape(t target) {
	if e.Absent {
		return
	}
	for member := range 3 {
		for role, share := range map[string]float64{"main": e.MainShare, "events": e.EventsShare} {
			pod := t.with("pod", "etcd-"+role+"-"+strconv.Itoa(member), "role", "etcd-"+role)
			pod.scrape("kube-etcd3-"+role, Up, func(t target) {
				t.gauge("etcd_mvcc_db_total_size_in_bytes", cmp.Or(share, 0.05)*etcdQuota)
				t.gauge("etcd_server_quota_backend_bytes", etcdQuota)
				t.gauge("etcd_server_is_leader", oneIf(member == 0))
			})
			pod.scrape("kube-etcd3-backup-restore-"+role, Up, func(t target) {
				for kind, age := range map[string]time.Duration{"Full": e.FullAge, "Incr": e.DeltaAge} {
					if member > 0 || role == "events" {
						age = 7 * 24 * time.Hour
					}
					t.gauge("etcdbr_snapshot_latest_timestamp", oneIf(age >= 0)*float64(t.selection.now.Add(-cmp.Or(age, time.Minute)).Unix()), "kind", kind)
					t.gauge("etcdbr_snapshot_required", oneIf(!e.Idle), "kind", kind)
				}
			})
		}
	}
}
