package bothsources

import (
	"fmt"
	"io"
	"math"
	"net/http"
	"testing"
	"time"

	"connectrpc.com/connect"
	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/testfleet"
	fleetv1 "github.com/fleetview-dev/fleetview/proto/fleet/v1"
)

func (s *site) checks() map[string]string {
	s.t.Helper()
	response, err := s.api.ListChecks(s.t.Context(), connect.NewRequest(&fleetv1.ListChecksRequest{}))
	require.NoError(s.t, err)
	counts := map[string]string{}
	for _, c := range response.Msg.GetChecks() {
		counts[c.GetName()] = fmt.Sprint(c.GetFailing(), c.GetPassing(), c.GetUnknown(), c.GetNotApplicable())
	}
	return counts
}

// outcome returns one cluster's, with the evidence.
func (s *site) outcome(name, check string) string {
	for _, result := range s.cluster(name).GetChecks() {
		if result.GetName() == check {
			return result.GetOutcome() + ": " + result.GetEvidence()
		}
	}
	return ""
}

func daysAgo(days int) *metav1.Time { return new(metav1.NewTime(time.Now().AddDate(0, 0, -days))) }

func TestEachCheckFailsPassesOrSaysWhyNot(t *testing.T) {
	type shoot = landscape.Shoot
	edit := func(change func(*gardener.Shoot)) func(*shoot) { return func(s *shoot) { s.Edit = change } }
	rotated := func(change func(*gardener.ShootCredentialsRotation)) func(*shoot) {
		return edit(func(s *gardener.Shoot) {
			s.CreationTimestamp = *daysAgo(900)
			all := &gardener.ShootCredentialsRotation{
				CertificateAuthorities: &gardener.CARotation{Phase: "Completed", LastInitiationTime: daysAgo(370), LastCompletionTime: daysAgo(360)},
				ServiceAccountKey:      &gardener.ServiceAccountKeyRotation{Phase: "Prepared", LastInitiationTime: daysAgo(6), LastCompletionTime: daysAgo(300)},
				ETCDEncryptionKey:      &gardener.ETCDEncryptionKeyRotation{Phase: "Completed", LastCompletionTime: daysAgo(1)},
				Observability:          &gardener.ObservabilityRotation{LastCompletionTime: daysAgo(1)},
				SSHKeypair:             &gardener.ShootSSHKeypairRotation{LastCompletionTime: daysAgo(1)},
			}
			change(all)
			s.Status.Credentials = &gardener.ShootCredentials{Rotation: all}
		})
	}
	networks := func(nodes, pods string, more ...string) func(*shoot) {
		return edit(func(s *gardener.Shoot) {
			s.Spec.Networking = &gardener.Networking{Nodes: &nodes, Pods: &pods}
			s.Status.Networking = &gardener.NetworkingStatus{Pods: append(more, pods)}
			s.Spec.Kubernetes.KubeControllerManager = &gardener.KubeControllerManagerConfig{NodeCIDRMaskSize: new(int32(24))}
		})
	}
	constraint := func(status gardener.ConditionStatus) func(*shoot) {
		return edit(func(s *gardener.Shoot) {
			s.Status.Constraints = []gardener.Condition{{Type: gardener.ShootCACertificateValiditiesAcceptable, Status: status, Message: "<ca>"}}
		})
	}
	purpose := func(name gardener.ShootPurpose, schedules ...gardener.HibernationSchedule) func(*shoot) {
		return edit(func(s *gardener.Shoot) {
			s.Spec.Purpose, s.Spec.Hibernation = &name, &gardener.Hibernation{Schedules: schedules}
		})
	}
	expires := func(days int) func(*shoot) {
		return edit(func(s *gardener.Shoot) {
			s.Annotations["shoot.gardener.cloud/expiration-timestamp"] = daysAgo(-days).Format(time.RFC3339)
		})
	}
	pool := func(least, most int32, waiting int) func(*shoot) {
		return func(s *shoot) { s.Workers[0].Minimum, s.Workers[0].Maximum, s.WaitingPods = least, most, waiting }
	}
	etcd := func(state landscape.Etcd) func(*shoot) {
		return func(s *shoot) { s.Etcd, s.Created = state, daysAgo(2).Time }
	}

	cases := []struct {
		check  string
		change func(*shoot)
		want   string
	}{
		{"old_credentials", rotated(func(*gardener.ShootCredentialsRotation) {}), "passing"},
		{"old_credentials", rotated(func(r *gardener.ShootCredentialsRotation) { r.SSHKeypair = nil }), "failing.*a year: SSH key pair"},
		{"old_credentials", rotated(func(r *gardener.ShootCredentialsRotation) { r.CertificateAuthorities.LastCompletionTime = daysAgo(366) }), "failing.*authorities"},
		{"old_credentials", rotated(func(r *gardener.ShootCredentialsRotation) { r.ServiceAccountKey.LastInitiationTime = daysAgo(8) }), "failing.*unfinished"},
		{"old_credentials", edit(func(s *gardener.Shoot) {
			s.CreationTimestamp = *daysAgo(366)
			s.Spec.Provider.WorkersSettings = &gardener.WorkersSettings{SSHAccess: &gardener.SSHAccess{}}
		}), "failing.*observability password\\. The oldest"},
		{"ca_expiry", constraint("False"), "failing: <ca>"},
		{"ca_expiry", constraint("Unknown"), "unknown"},
		{"ca_expiry", constraint("True"), "passing"},
		{"ca_expiry", func(s *shoot) { s.Hibernated = true }, "unknown"},
		{"ca_expiry", edit(func(s *gardener.Shoot) { s.Spec.Hibernation = &gardener.Hibernation{Enabled: new(true)} }), "unknown"},
		{"ca_expiry", func(s *shoot) { s.Seed = "silent" }, "unknown.*gardenlet"},
		{"single_control_plane", purpose("production"), "failing"},
		{"single_control_plane", purpose("infrastructure"), "not_applicable"},
		{"pool_at_maximum", pool(1, 2, 3), "failing.*: 3.*genee16d"},
		{"pool_at_maximum", pool(1, 2, 0), "passing"},
		{"pool_at_maximum", pool(1, 3, 3), "passing"},
		{"pool_at_maximum", pool(1, 2, -1), "unknown"},
		{"pool_at_maximum", pool(2, 2, 3), "not_applicable"},
		{"network_ceiling", networks("10.0.0.0/30", "100.96.0.0/11"), "failing: It has 2 of the 2 nodes that its node"},
		{"network_ceiling", networks("10.0.0.0/16", "100.96.0.0/23"), "failing: It has 2 of the 2 nodes that its pod"},
		{"network_ceiling", networks("10.0.0.0/16", "100.96.0.0/23", "100.97.0.0/24", "fd00::/56"), "passing: It has 2 of the 3 nodes"},
		{"network_ceiling", func(*shoot) {}, "unknown"},
		{"etcd_size", etcd(landscape.Etcd{MainShare: 0.69}), "passing.*69%"},
		{"etcd_size", etcd(landscape.Etcd{EventsShare: 0.71}), "failing: etcd-events uses 71%"},
		{"etcd_size", etcd(landscape.Etcd{MainShare: math.Inf(1)}), "failing"},
		{"etcd_size", etcd(landscape.Etcd{MainShare: math.NaN()}), "unknown"},
		{"etcd_size", etcd(landscape.Etcd{Absent: true}), "unknown"},
		{"etcd_size", func(s *shoot) { s.Workerless, s.Workers, s.Etcd.MainShare = true, nil, 0.9 }, "failing"},
		{"etcd_size", func(s *shoot) { s.Workerless, s.Workers, s.Fault = true, nil, landscape.Unavailable }, "unknown.*503"},
		{"etcd_size", func(s *shoot) { s.Fault = landscape.Unavailable }, "unknown.*Unreachable"},
		{"etcd_size", func(s *shoot) { s.Testing = true }, "unknown.*no Prometheus"},
		{"etcd_size", func(s *shoot) { s.Garbled = "region" }, "unknown.*decoded"},
		{"etcd_backup", etcd(landscape.Etcd{FullAge: 24*time.Hour + 5*time.Minute}), "passing"},
		{"etcd_backup", etcd(landscape.Etcd{FullAge: 25 * time.Hour}), "failing.*full"},
		{"etcd_backup", etcd(landscape.Etcd{DeltaAge: time.Hour}), "failing.*delta"},
		{"etcd_backup", etcd(landscape.Etcd{DeltaAge: time.Hour, Idle: true}), "passing"},
		{"etcd_backup", etcd(landscape.Etcd{FullAge: -1}), "failing.*never"},
		{"etcd_backup", etcd(landscape.Etcd{FullAge: -1, DeltaAge: -1, Idle: true}), "not_applicable"},
		{"etcd_backup", func(s *shoot) { s.Seed, s.Etcd = "silent", landscape.Etcd{FullAge: -1, DeltaAge: -1, Idle: true} }, "unknown.*set up for backups"},
		{"etcd_backup", func(s *shoot) { s.Etcd.FullAge = -1 }, "unknown.*just started"},
		{"etcd_backup", etcd(landscape.Etcd{Absent: true}), "unknown"},
		{"pending_update", edit(func(s *gardener.Shoot) {
			s.Status.InPlaceUpdates = &gardener.InPlaceUpdatesStatus{PendingWorkerUpdates: &gardener.PendingWorkerUpdates{ManualInPlaceUpdate: []string{"gpu"}}}
		}), "failing.*gpu"},
		{"pending_update", edit(func(s *gardener.Shoot) {
			s.Spec.Provider.Workers[0].UpdateStrategy = new(gardener.AutoInPlaceUpdate)
			s.Status.InPlaceUpdates = &gardener.InPlaceUpdatesStatus{PendingWorkerUpdates: &gardener.PendingWorkerUpdates{AutoInPlaceUpdate: []string{"gpu"}}}
		}), "passing"},
		{"deletion_near", expires(13), "failing"},
		{"deletion_near", expires(15), "passing"},
		{"no_hibernation_schedule", purpose("evaluation"), "failing"},
		{"no_hibernation_schedule", purpose("development", gardener.HibernationSchedule{End: new("0 8 * * *")}), "failing"},
		{"no_hibernation_schedule", purpose("development", gardener.HibernationSchedule{Start: new("0 20 * * *")}), "passing"},
		{"no_hibernation_schedule", purpose("production"), "not_applicable"},
	}
	withBothSources(t, func(t *testing.T, s *site) {
		for i, c := range cases {
			s.add("acme", fmt.Sprint("case", i))
			s.change(fmt.Sprint("case", i), c.change)
		}
		s.EditSeeds(func(seed *gardener.Seed) {
			if seed.Name == "silent" {
				seed.Spec.Backup = &gardener.Backup{Provider: "aws"}
				seed.Status.Conditions = []gardener.Condition{{Type: gardener.GardenletReady, Status: gardener.ConditionUnknown}}
			}
		})
		s.EditProject("garden-zeta", func(project *gardener.Project) { project.Status.StaleAutoDeleteTimestamp = daysAgo(-3) })
		s.once()
		for i, c := range cases {
			assert.Regexp(t, "^"+c.want, s.outcome(fmt.Sprint("case", i), c.check), "case %d of %s", i, c.check)
		}
		assert.Contains(t, s.outcome("e", "deletion_near"), "failing: Gardener will delete the Project")
		assert.EqualValues(t, 1, s.shoots["a"].Queries())
		assert.NotContains(t, s.page("/checks"), "<ca>")
	})
}

func TestChecksShowEverywhereAndNeedNoAttention(t *testing.T) {
	withBothSources(t, func(t *testing.T, s *site) {
		s.bill("acme", "")
		assert.Len(t, s.checks(), 10)
		s.change("a", func(shoot *landscape.Shoot) { shoot.Etcd.MainShare = 0.8 })
		s.change("b", func(shoot *landscape.Shoot) { shoot.Etcd.Absent = true })
		s.change("c", func(shoot *landscape.Shoot) { shoot.Hibernated = true })
		s.once()

		assert.Equal(t, "1 2 1 1", s.checks()["etcd_size"])
		s.finds(map[string]string{"check:etcd_size=unknown": "b", "check:etcd_size=passing": "de", "check:*": "a", "-check:etcd_size": "bcde", "is:needs_attention": ""})
		names, unsearched := s.list(&fleetv1.ListClustersRequest{Query: new("check:etcd_size")})
		assert.Equal(t, "a", names)
		assert.EqualValues(t, 1, unsearched)
		for _, slip := range []string{"/clusters?query=check:etcd", "/clusters?query=check:etcd_size%3Dfine", "/checks?check=etcd", "/checks?outcome=bad"} {
			s.get(http.StatusBadRequest, slip)
		}
		assert.Equal(t, []string{"etcd_size", "tenant", "ops@acme.example"}, s.cells("/checks.csv", "a", "check", "owner", "contact"))
		assert.Equal(t, []string{"b"}, s.column("/checks.csv?check=etcd_size&outcome=unknown", "cluster_name"))
		assert.Contains(t, s.page("/checks"), "etcd-main uses 80% of its quota.")
		assert.Contains(t, s.page("/clusters/"+s.id("a")), "At its quota, etcd takes no more writes.")
		fleetview, _ := s.command("checks")
		result := fleetview("checks", "org:acme")
		assert.Regexp(t, `(?s)etcd_size +tenant +1 +1 +1\n.*etcd_size +acme +a +ops@acme.example`, result.Stdout)
		assert.Contains(t, result.Stderr, "etcd_size for 1 cluster")
		assert.Contains(t, fleetview("checks", "-o", "json").Stdout, `"failing": 1`)

		require.NoError(t, s.db.Exec(t.Context(), `UPDATE fleetview.cluster_snapshots SET observed = observed - interval '1 day';
			UPDATE fleetview.clusters SET up_since = now() - interval '2 days', uncounted_since = now() - interval '2 days'`))
		assert.Equal(t, "0 0 4 1", s.checks()["etcd_size"], "an old snapshot proves nothing, also while no collector runs")
		assert.Contains(t, s.outcome("a", "etcd_size"), "unknown")
		s.finds(map[string]string{"check:etcd_size": ""})
	})
}

func TestTheKeeperTurnsChecksOffAndGaugesNameWhoActs(t *testing.T) {
	withBothSources(t, func(t *testing.T, s *site) {
		s.createdAt("a", daysAgo(2).Time)
		s.change("a", func(shoot *landscape.Shoot) { shoot.Etcd = landscape.Etcd{MainShare: 0.8, FullAge: -1} })
		s.change("e", func(shoot *landscape.Shoot) { shoot.Health, shoot.UnhealthySince = "unhealthy", time.Now() })
		s.EditSeeds(func(seed *gardener.Seed) {
			seed.Status.Allocatable = corev1.ResourceList{"shoots": resource.MustParse("7")}
		})
		s.once()
		wrong := process.Exec(t, "collector", s.env(process.Env{"CHECKS_DISABLED": "etcd"}), "once")
		assert.Contains(t, wrong.Stderr, `CHECKS_DISABLED: "etcd" is none of`)

		collector := s.run(process.Env{"CHECKS_DISABLED": "etcd_size, ca_expiry"})
		s.await("check:* -check:etcd_backup=unknown", "a")
		require.Eventually(t, func() bool { return len(s.checks()) == 8 }, testfleet.WaitTimeout, 100*time.Millisecond)
		s.once()
		assert.NotContains(t, s.checks(), "etcd_size")
		assert.Empty(t, s.outcome("a", "etcd_size"))
		assert.Contains(t, s.get(http.StatusBadRequest, "/clusters?query=check:etcd_size"), "turned off")
		assert.Contains(t, s.get(http.StatusBadRequest, "/clusters?query=check:ca_*"), "turned off")

		require.EventuallyWithT(t, func(c *assert.CollectT) {
			gauges := metricsOf(c, collector)
			for _, line := range []string{
				`failing_check_clusters{check="etcd_backup",owner="platform"} 1`, `unknown_check_clusters{check="network_ceiling",owner="tenant"} 5`,
				`cause_clusters{cause="nodes",owner="platform"} 1`, `organization_attention_clusters{organization="zeta"} 1`, `seed_free_shoots{seed="seed-1"} 2`,
			} {
				assert.Contains(c, gauges, "\nfleetview_fleet_"+line+"\n")
			}
			assert.NotContains(c, gauges, `organization="acme"`)
		}, time.Minute, 200*time.Millisecond)
	})
}

func metricsOf(t require.TestingT, collector *process.Process) string {
	response, err := http.Get(collector.MetricsURL) //nolint:noctx // the test's deadline bounds it
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return string(body)
}
