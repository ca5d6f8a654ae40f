//go:build e2e

package stack

import (
	"context"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"time"

	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/gardener/gardener/pkg/controllermanager/controller/shoot/maintenance"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/events"
	clock "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/internal/database"
)

// The profiles' dates lie within this many days, and Gardener maintains each Shoot on each of them and on one more.
const maintainedDays = 5

func TestGardenersMaintenancePicksWhatWePredicted(t *testing.T) {
	t.Parallel()
	g, db, random := startGuardedGarden(t), pgtest.Gardener(t), rand.New(rand.NewPCG(15, 0))
	require.NoError(t, g.CreateProject(t.Context(), gardenNamespace, ""))
	// Every window lies some hours from now, so that the test's own length cannot matter.
	start := time.Now().UTC().Truncate(time.Hour)
	var shoots []*gardener.Shoot
	for i := range 6 {
		profile := &gardener.CloudProfile{ObjectMeta: named("", fmt.Sprint("profile-", i)), Spec: randomProfile(random, start)}
		require.NoError(t, g.Client.Create(t.Context(), profile))
		reference := gardener.CloudProfileReference{Kind: "CloudProfile", Name: profile.Name}
		if i%3 == 0 { // this one has other dates than its parent of the same name
			own := &gardener.NamespacedCloudProfile{ObjectMeta: named(gardenNamespace, profile.Name), Spec: gardener.NamespacedCloudProfileSpec{Parent: reference}}
			require.NoError(t, g.Client.Create(t.Context(), own))
			own.Status.CloudProfileSpec, reference.Kind = randomProfile(random, start), "NamespacedCloudProfile"
			require.NoError(t, g.Client.Status().Update(t.Context(), own))
		}
		for j := range 8 {
			shoot := randomShoot(random, start, fmt.Sprintf("s%d-%d", i, j), reference)
			require.NoError(t, g.Client.Create(t.Context(), shoot))
			shoots = append(shoots, shoot)
		}
	}

	// The collector has only the rights of our garden chart.
	env := process.Env{"FLEET_SOURCE": "gardener", "DATABASE_URL": db.URL(database.LoginCollector), "GARDENER_KUBECONFIG": g.collector.Kubeconfig, "PROMETHEUS_URL": "mock"}
	result := process.Exec(t, "collector", env, "once")
	require.Zero(t, result.ExitCode, result.Stdout+result.Stderr)
	var predicted []string
	require.NoError(t, db.Admin.QueryRow(t.Context(), `SELECT ARRAY(
		SELECT format('%s %s/%s %s>%s at %s', c.name, u.component, u.worker, step ->> 'from', step ->> 'to', extract(epoch FROM (step ->> 'window_end')::timestamptz)::bigint)
		FROM fleetview.forced_upgrades u JOIN fleetview.clusters c ON c.id = u.cluster_id,
		     jsonb_array_elements(jsonb_build_array(jsonb_build_object('from', from_version, 'to', to_version, 'window_end', window_end)) || coalesce(nullif(later, 'null'), '[]')) step
		WHERE (step ->> 'window_end' IS NULL OR (step ->> 'window_end')::timestamptz < $1))`, start.AddDate(0, 0, maintainedDays+1)).Scan(&predicted))

	var happened []string
	for _, shoot := range shoots {
		happened = append(happened, maintain(t, g.Client, shoot, start)...)
	}
	assert.ElementsMatch(t, happened, predicted)
	t.Logf("Gardener forced %d upgrades on %d Shoots", len(happened), len(shoots))
	for _, kind := range []string{`kubernetes/ \S+>1`, `kubernetes/pool\S+>?`, `machine-image/\S+ \S+>\d`, `kubernetes/\S* \S+> at`, `machine-image/\S+ \S+> at`} {
		assert.Regexp(t, kind, strings.Join(happened, "\n"), "the seed gives this kind")
	}
}

var forcedInEvent = regexp.MustCompile(`(?:Control Plane|Worker pool "([^"]+)"): .*(?:expired - force update required|Version does not exist in CloudProfile)`)

// maintain runs Gardener's reconciler at the last moment of each day's window, and returns what it has forced.
// One that fails does so each day, and is returned once.
func maintain(t *testing.T, api client.Client, shoot *gardener.Shoot, start time.Time) (forced []string) {
	end, err := time.Parse("150405-0700", shoot.Spec.Maintenance.TimeWindow.End)
	require.NoError(t, err)
	last := start.Add(time.Duration((end.UTC().Hour()-start.Hour()+24)%24)*time.Hour - 15*time.Minute)
	failed := map[string]bool{}
	for day := range maintainedDays + 1 {
		moment, recorder, before := last.AddDate(0, 0, day), events.NewFakeRecorder(100), versionsOf(shoot)
		reconciler := maintenance.Reconciler{Client: timeTravel{api, time.Until(moment)}, Clock: clock.NewFakeClock(moment), Recorder: recorder}
		_, err := reconciler.Reconcile(t.Context(), reconcile.Request{NamespacedName: client.ObjectKeyFromObject(shoot)})
		require.NoError(t, err)
		require.NoError(t, api.Get(t.Context(), client.ObjectKeyFromObject(shoot), shoot))
		require.NotEqual(t, "Maintenance failed", shoot.Status.LastMaintenance.Description, shoot.Status.LastMaintenance)

		close(recorder.Events)
		for event := range recorder.Events {
			match := forcedInEvent.FindStringSubmatch(event)
			if match == nil {
				continue
			}
			what := "kubernetes/" + match[1]
			if strings.Contains(event, gardener.ShootEventImageVersionMaintenance) {
				what = "machine-image/" + match[1]
			}
			from, to := before[what], versionsOf(shoot)[what]
			if to == from {
				if to = ""; failed[what+from] {
					continue
				}
				failed[what+from] = true
			}
			forced = append(forced, fmt.Sprintf("%s %s %s>%s at %d", shoot.Name, what, from, to, moment.Unix()))
		}
	}
	return forced
}

func versionsOf(shoot *gardener.Shoot) map[string]string {
	versions := map[string]string{"kubernetes/": shoot.Spec.Kubernetes.Version}
	for _, worker := range shoot.Spec.Provider.Workers {
		if versions["machine-image/"+worker.Name] = *worker.Machine.Image.Version; worker.Kubernetes != nil && worker.Kubernetes.Version != nil {
			versions["kubernetes/"+worker.Name] = *worker.Kubernetes.Version
		}
	}
	return versions
}

// timeTravel moves the profiles' dates back, because Gardener's helpers ask the real clock.
type timeTravel struct {
	client.Client
	ahead time.Duration
}

func (c timeTravel) Get(ctx context.Context, key client.ObjectKey, object client.Object, options ...client.GetOption) error {
	err, spec := c.Client.Get(ctx, key, object, options...), &gardener.CloudProfileSpec{}
	switch profile := object.(type) {
	case *gardener.CloudProfile:
		spec = &profile.Spec
	case *gardener.NamespacedCloudProfile:
		spec = &profile.Status.CloudProfileSpec
	}
	move := func(version gardener.ExpirableVersion) {
		if date := version.ExpirationDate; date != nil { //nolint:staticcheck // randomVersions writes this form
			date.Time = date.Add(-c.ahead)
		}
	}
	for _, version := range spec.Kubernetes.Versions {
		move(version)
	}
	for _, image := range spec.MachineImages {
		for _, version := range image.Versions {
			move(version.ExpirableVersion)
		}
	}
	return err
}
