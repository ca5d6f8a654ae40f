package rounds

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/postgres"
	"github.com/fleetview-dev/fleetview/dev/testfleet"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// steadyMinutes is how long the steady state is measured.
const steadyMinutes = 2

// Steady returns what a collector with default intervals takes on a plain Gardener of 5,000 Shoots, each of which changes once a minute.
func Steady(ctx context.Context, log io.Writer) (map[string]float64, error) {
	results := map[string]float64{}
	return results, onGardener(ctx, log, largeFleet, 0, func(s *site) error {
		churning, stop := context.WithCancel(ctx)
		var churn sync.WaitGroup
		churn.Go(func() { s.renewConditions(churning) })
		defer churn.Wait()
		defer stop()

		if _, err := s.coldRound(ctx, nil); err != nil {
			return err
		}
		before, err := s.collector.CPUSeconds()
		if err != nil {
			return err
		}
		asked := s.queries()
		time.Sleep(steadyMinutes * time.Minute)
		after, err := s.collector.CPUSeconds()
		if err != nil {
			return err
		}
		results["steady_cpu_seconds_per_minute"] = (after - before) / steadyMinutes
		results["steady_snapshots_per_minute"] = float64(s.queries()-asked) / steadyMinutes

		results["collector_rss_mib"], err = s.collector.PeakMiB()
		results["collector_rss_mib_gardener"] = results["collector_rss_mib"]
		return err
	})
}

// Large returns the memory for 50,000 Shoots, a quarter of which are failing.
func Large(ctx context.Context, log io.Writer) (map[string]float64, error) {
	results := map[string]float64{}
	return results, onGardener(ctx, log, hugeFleet, hugeFleet/4, func(s *site) error {
		cold, err := s.coldRound(ctx, onDemand)
		if err != nil {
			return err
		}
		warm, err := s.warmRound(ctx)
		if err != nil {
			return err
		}
		results["cold_round_seconds_50k"] = cold.Seconds()
		results["warm_round_seconds_50k"] = warm.Seconds()
		results["collector_rss_mib_50k"], err = s.collector.PeakMiB()
		return err
	})
}

func onGardener(ctx context.Context, log io.Writer, clusters, failing int, measure func(*site) error) (err error) {
	server, err := postgres.Start(ctx, postgres.Options{Durable: true})
	if err != nil {
		return err
	}
	s := &site{Fleet: testfleet.Fleet{Source: fleet.Gardener}}
	defer func() { err = errors.Join(err, s.close(), server.Close()) }()
	fmt.Fprintf(log, "building a garden of %d Shoots, of which %d are failing\n", clusters, failing)
	if err := s.build(ctx, server, clusters); err != nil {
		return err
	}
	var never time.Time
	s.Landscape.PutProfile("", "aws", landscape.Profile(
		[]gardener.ExpirableVersion{landscape.Version(s.Shoots[0].Version, time.Now().AddDate(0, 2, 0)), landscape.Version("1.34.1", never)},
		[]gardener.ExpirableVersion{landscape.Version("1.0.0", never)}))
	for i, shoot := range s.Shoots {
		s.Landscape.Update(shoot, func(shoot *landscape.Shoot) {
			shoot.Twin = s.Shoots[0] // so that the simulator takes little of the machine
			shoot.Edit = fillOut
			if i < failing {
				shoot.Edit = fillOutAndFail
			}
		})
	}
	return measure(s)
}

// renewConditions does what the gardenlets do: each Shoot's conditions get a new time once a minute.
func (s *site) renewConditions(ctx context.Context) {
	started := time.Now()
	for done := 0; ctx.Err() == nil; done++ {
		time.Sleep(time.Until(started.Add(time.Duration(done) * time.Minute / time.Duration(len(s.Shoots)))))
		s.Landscape.Update(s.Shoots[done%len(s.Shoots)], func(*landscape.Shoot) {})
	}
}

// managedFields is as large and as deeply nested as a real Shoot's.
var managedFields = "{" + strings.Repeat(`"f:provider":{".":{},"f:workers":{"k:{\"name\":\"general\"}":{"f:machine":{"f:image":{}}}}},`, 75) + `".":{}}`

// fillOut brings a Shoot to 20 kB, with the conditions of a real one.
func fillOut(shoot *gardener.Shoot) {
	landscape.UseProfile(shoot, "aws", "1.0.0")
	shoot.ManagedFields = []metav1.ManagedFieldsEntry{{Manager: "gardenlet", FieldsType: "FieldsV1", FieldsV1: metav1.NewFieldsV1(managedFields)}}
	shoot.Status.LastOperation.Description = "Shoot cluster has been successfully reconciled."
	shoot.Status.Conditions = nil
	for _, kind := range []gardener.ConditionType{
		gardener.ShootAPIServerAvailable, gardener.ShootControlPlaneHealthy, gardener.ShootObservabilityComponentsHealthy,
		gardener.ShootEveryNodeReady, gardener.ShootSystemComponentsHealthy,
	} {
		shoot.Status.Conditions = append(shoot.Status.Conditions, gardener.Condition{
			Type: kind, Status: gardener.ConditionTrue, Reason: "ChecksSucceeded", Message: "All components are healthy.",
			LastTransitionTime: shoot.CreationTimestamp, LastUpdateTime: metav1.Now(),
		})
	}
}

// fillOutAndFail adds texts of a usual length, which differ from Shoot to Shoot.
func fillOutAndFail(shoot *gardener.Shoot) {
	fillOut(shoot)
	description := shoot.Name + ": " + strings.Repeat("task Waiting until shoot worker nodes have been reconciled failed: quota exceeded. ", 12)
	shoot.Status.LastOperation.State = gardener.LastOperationStateFailed
	shoot.Status.LastOperation.Description = description
	shoot.Status.LastErrors = []gardener.LastError{{Description: description, Codes: []gardener.ErrorCode{gardener.ErrorInfraQuotaExceeded}}}
	for i := 3; i < len(shoot.Status.Conditions); i++ {
		shoot.Status.Conditions[i].Status = gardener.ConditionFalse
		shoot.Status.Conditions[i].Message = description[:300]
	}
}
