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
	security "github.com/gardener/gardener/pkg/apis/security/v1alpha1"
	"github.com/gardener/gardener/pkg/controllermanager/controller/shoot/maintenance"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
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
	g, db, random := guard(t, startAPIServer(t, "ShootValidator")), pgtest.Gardener(t), rand.New(rand.NewPCG(15, 0))
	require.NoError(t, g.CreateProject(t.Context(), gardenNamespace, ""))
	require.NoError(t, g.Client.Create(t.Context(), &security.CredentialsBinding{
		ObjectMeta: named(gardenNamespace, "local"), Provider: security.CredentialsBindingProvider{Type: "local"},
		CredentialsRef: corev1.ObjectReference{APIVersion: "v1", Kind: "Secret", Namespace: gardenNamespace, Name: "local"},
	}))
	// Every window lies some hours from now, so that the test's own length cannot matter.
	start := time.Now().UTC().Truncate(time.Hour)
	var shoots []*gardener.Shoot
	for i := range 6 {
		// The validator admits only Shoots that suit their profile, so that changes after they are in.
		reference, change := createProfile(t, g.Client, fmt.Sprint("profile-", i), i%3 == 0)
		for j := range 8 {
			shoot := randomShoot(random, start, fmt.Sprintf("s%d-%d", i, j), reference)
			eventually(t, "the validator to know the profile", func(ctx context.Context) error { return g.Client.Create(ctx, shoot) })
			shoots = append(shoots, shoot)
		}
		change(randomProfile(random, start))
		eventually(t, "the validator to know the change", func(ctx context.Context) error {
			probe := randomShoot(rand.New(rand.NewPCG(0, 0)), start, "probe", reference)
			probe.Spec.Kubernetes.Version = onlyAtFirst
			if err := g.Client.Create(ctx, probe, client.DryRunAll); !strings.Contains(fmt.Sprint(err), `Unsupported value: "`+onlyAtFirst) {
				return fmt.Errorf("the version is not refused (error: %w)", err)
			}
			return nil
		})
	}

	// The collector has only the rights of our garden chart.
	env := process.Env{"FLEET_SOURCE": "gardener", "DATABASE_URL": db.URL(database.LoginCollector), "GARDENER_KUBECONFIG": g.collector.Kubeconfig, "PROMETHEUS_URL": "mock"}
	result := process.Exec(t, "collector", env, "once")
	require.Zero(t, result.ExitCode, result.Stdout+result.Stderr)
	var predicted []string
	require.NoError(t, db.Admin.QueryRow(t.Context(), `SELECT ARRAY(
		SELECT CASE WHEN u.obstacle LIKE 'The garden will refuse%' THEN format('%s refused', c.name)
		            ELSE format('%s %s/%s %s>%s', c.name, u.component, u.worker, u.from_version, u.to_version) END || ' at ' || extract(epoch FROM u.window_end)::bigint
		FROM fleetview.forced_upgrades u JOIN fleetview.clusters c ON c.id = u.cluster_id
		WHERE u.window_end IS NULL OR u.window_end < $1)`, start.AddDate(0, 0, maintainedDays+1)).Scan(&predicted))

	var happened []string
	for _, shoot := range shoots {
		happened = append(happened, maintain(t, g.Client, shoot, start)...)
	}
	assert.ElementsMatch(t, happened, predicted)
	t.Logf("Gardener forced %d upgrades on %d Shoots", len(happened), len(shoots))
	for _, kind := range []string{`kubernetes/ \S+>1`, `kubernetes/pool\S+>?`, `machine-image/\S+ \S+>\d`, `kubernetes/\S* \S+> at`, `machine-image/\S+ \S+> at`, "refused"} {
		assert.Regexp(t, kind, strings.Join(happened, "\n"), "the seed gives this kind")
	}
}

var forcedInEvent = regexp.MustCompile(`(?:Control Plane|Worker pool "([^"]+)"): .*(?:expired - force update required|Version does not exist in CloudProfile)`)

// maintain runs Gardener's reconciler at the last moment of each day's window, and returns what it has forced, up to
// the first that the garden refuses. One that has no target fails each day, and is returned once.
func maintain(t *testing.T, api client.Client, shoot *gardener.Shoot, start time.Time) (forced []string) {
	end, err := time.Parse("150405-0700", shoot.Spec.Maintenance.TimeWindow.End)
	require.NoError(t, err)
	last := start.Add(time.Duration((end.UTC().Hour()-start.Hour()+24)%24)*time.Hour - 15*time.Minute)
	failed := map[string]bool{}
	for day, ended := 0, false; day <= maintainedDays && !ended; day++ {
		moment, before := last.AddDate(0, 0, day), versionsOf(shoot)
		// A maintenance that is refused does not say what it has tried.
		trial := &rehearsal{Client: client.NewDryRunClient(api)}
		tried := forcedBy(t, trial, shoot, moment)
		forcedBy(t, api, shoot, moment)
		require.NoError(t, api.Get(t.Context(), client.ObjectKeyFromObject(shoot), shoot))
		refused := shoot.Status.LastMaintenance.Description == "Maintenance failed"

		for _, what := range tried {
			from, to := before[what], trial.versions[what]
			switch {
			case to != from && refused:
				forced, ended = append(forced, fmt.Sprintf("%s refused at %d", shoot.Name, moment.Unix())), true
			case to != from:
				forced = append(forced, fmt.Sprintf("%s %s %s>%s at %d", shoot.Name, what, from, versionsOf(shoot)[what], moment.Unix()))
			case !failed[what+from]:
				failed[what+from] = true
				forced = append(forced, fmt.Sprintf("%s %s %s> at %d", shoot.Name, what, from, moment.Unix()))
			}
		}
	}
	return forced
}

// forcedBy runs the reconciler once, and returns the components that its events call forced.
func forcedBy(t *testing.T, api client.Client, shoot *gardener.Shoot, moment time.Time) (components []string) {
	recorder := events.NewFakeRecorder(100)
	reconciler := maintenance.Reconciler{Client: timeTravel{api, time.Until(moment)}, Clock: clock.NewFakeClock(moment), Recorder: recorder}
	_, err := reconciler.Reconcile(t.Context(), reconcile.Request{NamespacedName: client.ObjectKeyFromObject(shoot)})
	require.NoError(t, err)
	close(recorder.Events)
	for event := range recorder.Events {
		switch match := forcedInEvent.FindStringSubmatch(event); {
		case match == nil:
		case strings.Contains(event, gardener.ShootEventImageVersionMaintenance):
			components = append(components, "machine-image/"+match[1])
		default:
			components = append(components, "kubernetes/"+match[1])
		}
	}
	return components
}

// rehearsal accepts any change of a Shoot, and keeps only its versions.
type rehearsal struct {
	client.Client
	versions map[string]string
}

func (r *rehearsal) Update(_ context.Context, object client.Object, _ ...client.UpdateOption) error {
	if shoot, isShoot := object.(*gardener.Shoot); isShoot {
		r.versions = versionsOf(shoot)
	}
	return nil
}

// createProfile creates one that admits every random Shoot, and returns what gives it another spec.
func createProfile(t *testing.T, api client.Client, name string, namespaced bool) (gardener.CloudProfileReference, func(gardener.CloudProfileSpec)) {
	profile := &gardener.CloudProfile{ObjectMeta: named("", name), Spec: lenientProfile()}
	require.NoError(t, api.Create(t.Context(), profile))
	reference := gardener.CloudProfileReference{Kind: "CloudProfile", Name: name}
	if !namespaced {
		return reference, func(spec gardener.CloudProfileSpec) {
			profile.Spec = spec
			require.NoError(t, api.Update(t.Context(), profile))
		}
	}
	// This one will have other dates than its parent of the same name.
	own := &gardener.NamespacedCloudProfile{ObjectMeta: named(gardenNamespace, name), Spec: gardener.NamespacedCloudProfileSpec{Parent: reference}}
	eventually(t, "the validator to know the parent", func(ctx context.Context) error { return api.Create(ctx, own) })
	change := func(spec gardener.CloudProfileSpec) {
		own.Status.CloudProfileSpec = spec
		require.NoError(t, api.Status().Update(t.Context(), own))
	}
	change(profile.Spec)
	return gardener.CloudProfileReference{Kind: "NamespacedCloudProfile", Name: name}, change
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
