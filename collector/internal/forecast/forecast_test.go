package forecast_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetview-dev/fleetview/collector/internal/forecast"
	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/gardenconn"
)

// These are worked examples. dev/e2e/stack compares with Gardener's own reconciler.

var now = march(1, 12, 0)

func march(day, hour, minute int) time.Time {
	return time.Date(2030, 3, day, hour, minute, 0, 0, time.UTC)
}

func profile() *forecast.Profile {
	version, never := landscape.Version, time.Time{}
	preview := gardener.ExpirableVersion{Version: "1.32.9", Lifecycle: []gardener.LifecycleStage{
		{Classification: "preview"}, {Classification: "supported", StartTime: new(metav1.NewTime(march(15, 0, 0)))},
	}}
	return forecast.NewProfile(landscape.Profile([]gardener.ExpirableVersion{
		version("1.29.0", march(3, 0, 0)),
		version("1.31.1", march(5, 0, 0)), version("1.31.2", march(5, 22, 30)), version("1.31.3", march(20, 22, 50)),
		version("1.32.1", never), preview, version("1.40.0", time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC)),
	}, []gardener.ExpirableVersion{version("1.0.0", march(10, 0, 0)), version("2.0.0", never)}))
}

func shootWith(t testing.TB, version string, edit func(*gardener.Shoot)) fleet.ShootFacts {
	l := landscape.New(t, &landscape.Shoot{Version: version, Edit: func(s *gardener.Shoot) {
		landscape.UseProfile(s, "any", "2.0.0")
		edit(s)
	}})
	shoots, err := gardenconn.ListShoots(t.Context(), l.Client(t))
	require.NoError(t, err)
	return shoots[0]
}

func describe(upgrades []fleet.ForcedUpgrade) string {
	var lines []string
	for _, u := range upgrades {
		line := fmt.Sprintf("%s %s>%s", strings.TrimSpace(u.Worker+" "+u.Image), u.From, u.To)
		if u.WindowStart != nil {
			line += u.WindowStart.Format(" Jan 2 15:04-") + u.WindowEnd.Format("15:04")
		}
		for _, note := range []struct {
			text  string
			holds bool
		}{{" minor", u.Minor}, {" undated", u.Expires == nil}, {" obstacle", u.Obstacle != ""}} {
			if note.holds {
				line += note.text
			}
		}
		lines = append(lines, strings.TrimSpace(line))
	}
	return strings.Join(lines, "; ")
}

func TestPredict(t *testing.T) {
	const toNextMinor = "1.31.3>1.32.9 Mar 21 22:00-22:45 minor"
	plain := func(*gardener.Shoot) {}
	window := func(begin, end string) func(*gardener.Shoot) {
		return func(s *gardener.Shoot) {
			s.Spec.Maintenance.TimeWindow = &gardener.MaintenanceTimeWindow{Begin: begin, End: end}
		}
	}
	for name, c := range map[string]struct {
		version string
		edit    func(*gardener.Shoot)
		want    string
	}{
		"no expiry": {"1.32.1", plain, ""},
		"an expiry in the last 15 minutes, and a preview that is over by then": {"1.31.3", plain, toNextMinor},
		"an expiry within the window":                                          {"1.31.2", plain, "1.31.2>1.31.3 Mar 5 22:00-22:45; " + toNextMinor},
		"autoUpdate takes a patch first":                                       {"1.31.1", func(s *gardener.Shoot) { s.Spec.Maintenance.AutoUpdate.KubernetesVersion = true }, toNextMinor},
		"missing from the profile":                                             {"1.32.0", plain, "1.32.0>1.32.1 Mar 1 22:00-22:45 undated"},
		"no next minor":                                                        {"1.29.0", plain, "1.29.0> Mar 3 22:00-22:45 obstacle"},
		"an expiry in the year 9999":                                           {"1.40.0", plain, ""},
		"no version at all":                                                    {"latest", plain, "latest> undated obstacle"},
		"a window over midnight":                                               {"1.31.3", window("233000+0000", "030000+0100"), "1.31.3>1.32.9 Mar 20 23:30-01:45 minor"},
		"a window that is open":                                                {"1.32.0", window("110000+0000", "130000+0000"), "1.32.0>1.32.1 Mar 1 11:00-12:45 undated"},
		"one that has been used": {"1.32.0", func(s *gardener.Shoot) {
			window("110000+0000", "130000+0000")(s)
			s.Status.LastMaintenance = &gardener.LastMaintenance{TriggeredTime: metav1.NewTime(march(1, 11, 5))}
		}, "1.32.0>1.32.1 Mar 2 11:00-12:45 undated"},
		"a failing constraint": {"1.31.3", func(s *gardener.Shoot) {
			s.Status.Constraints = []gardener.Condition{{Type: "MaintenancePreconditionsSatisfied", Status: "False"}}
		}, toNextMinor + " obstacle"},
		"a pool's own versions": {"1.32.1", func(s *gardener.Shoot) {
			pool := &s.Spec.Provider.Workers[0]
			pool.Kubernetes, pool.Machine.Image.Version = &gardener.WorkerKubernetes{Version: new("1.31.3")}, new("1.0.0")
		}, "worker gardenlinux 1.0.0>2.0.0 Mar 10 22:00-22:45 minor; worker 1.31.3>1.32.1 Mar 21 22:00-22:45 minor"},
		"an image that the profile lacks": {"1.32.1", func(s *gardener.Shoot) { s.Spec.Provider.Workers[0].Machine.Image.Name = "other" },
			"worker other 2.0.0> Mar 1 22:00-22:45 undated obstacle"},
	} {
		shoot := shootWith(t, c.version, c.edit)
		assert.Equal(t, c.want, describe(profile().Predict(shoot, now)), name)
	}
}

func TestTheForecastEndsWithAMaintenanceThatTheGardenRefuses(t *testing.T) {
	version, never := landscape.Version, time.Time{}
	spec := landscape.Profile([]gardener.ExpirableVersion{
		version("1.30.0", never), version("1.33.0", march(2, 0, 0)), version("1.33.1", march(5, 0, 0)), version("1.34.0", march(9, 0, 0)), version("1.35.0", never),
	}, []gardener.ExpirableVersion{version("1.0.0", never), version("2.0.0", never)})
	spec.MachineImages[0].Versions[0].KubeletVersionConstraint = new("< 1.34")
	const patch = "1.33.0>1.33.1 Mar 2 22:00-22:45; "
	const refused = patch + "1.33.1>1.34.0 Mar 5 22:00-22:45 minor obstacle"

	for name, c := range map[string]struct{ image, kubelet, want, obstacle string }{
		"nothing in the way":       {"2.0.0", "", patch + "1.33.1>1.34.0 Mar 5 22:00-22:45 minor; 1.34.0>1.35.0 Mar 9 22:00-22:45 minor", ""},
		"the image's constraint":   {"1.0.0", "", refused, "the image gardenlinux:1.0.0 does not support Kubernetes 1.34.0"},
		"a pool that stays behind": {"1.0.0", "1.30.0", refused, "a pool on 1.30.0 would be over 3 minor versions behind 1.34.0"},
	} {
		shoot := shootWith(t, "1.33.0", func(s *gardener.Shoot) {
			s.Spec.Provider.Workers[0].Machine.Image.Version = &c.image
			s.Spec.Provider.Workers[0].Kubernetes = &gardener.WorkerKubernetes{Version: fleet.OrNil(c.kubelet)}
		})
		upgrades := forecast.NewProfile(spec).Predict(shoot, now)
		assert.Equal(t, c.want, describe(upgrades), name)
		assert.Contains(t, upgrades[len(upgrades)-1].Obstacle, c.obstacle, name)
	}
}

func TestNoStepIsDueBeforeTheOneThatLeadsToIt(t *testing.T) {
	version := landscape.Version
	spec := landscape.Profile([]gardener.ExpirableVersion{version("1.33.0", march(20, 0, 0)), version("1.34.0", march(3, 0, 0)), version("1.35.0", time.Time{})},
		[]gardener.ExpirableVersion{version("2.0.0", time.Time{})})
	upgrades := forecast.NewProfile(spec).Predict(shootWith(t, "1.33.0", func(*gardener.Shoot) {}), now)
	require.Equal(t, "1.33.0>1.34.0 Mar 20 22:00-22:45 minor; 1.34.0>1.35.0 Mar 21 22:00-22:45 minor", describe(upgrades))
	assert.Equal(t, march(20, 0, 0), *upgrades[1].Due)
}

func TestAProfileTooLargeToPlayThroughIsAnObstacle(t *testing.T) {
	var versions []gardener.ExpirableVersion
	for i := range 3000 {
		versions = append(versions, landscape.Version(fmt.Sprint("1.31.", i), now.Add(time.Duration(i)*time.Hour)))
	}
	shoot := shootWith(t, "1.31.0", func(*gardener.Shoot) {})
	assert.Equal(t, "1.31.0> undated obstacle", describe(forecast.NewProfile(landscape.Profile(versions, nil)).Predict(shoot, now)))
}

func BenchmarkPredict(b *testing.B) {
	shoot, p := shootWith(b, "1.31.1", func(*gardener.Shoot) {}), profile()
	for b.Loop() {
		p.Predict(shoot, now)
	}
}
