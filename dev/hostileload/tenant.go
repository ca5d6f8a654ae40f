package hostileload

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/dev/fundamentdb"
	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/testfleet"
	"github.com/fleetview-dev/fleetview/internal/database"
)

// The hostile organization's clusters, which come in this order once it is spoiled.
const (
	tenantClusters  = 300
	crowdedClusters = 30
	badClusters     = 30
	hangingClusters = 60
	users           = 10
	secret          = "the secret of the hostile tenant's platform"
)

// The ranges are a week long. The finest step is what our own error suggests for that.
const (
	week    = 7 * 24 * time.Hour
	finest  = 55
	coarser = 400
)

// TenantResult is what Tenant has measured.
type TenantResult struct {
	PeakMiB float64
	// DefaultCall is how long the default time series of 300 healthy clusters took.
	DefaultCall time.Duration
	// Slowdown is the neighbour's median latency under the load over that without it, for the method where that is worst.
	// OnsetSlowdown is the same in the load's first quarter, while the hostile tenant still has its bursts.
	Slowdown, OnsetSlowdown float64
	// Slowdowns has that of each single call of the method that Slowdown is about.
	Slowdowns []float64
	// Served and Refused count the hostile tenant's calls. Refused is resource_exhausted.
	Served, Refused int64
}

// Tenant adds two organizations to an empty fleet. One keeps the organization API at every limit for a while, and
// the other is timed. It fails if a call of the neighbour's does, or the default call for 300 clusters is incomplete.
func Tenant(ctx context.Context, f *testfleet.Fleet, duration time.Duration) (result TenantResult, err error) {
	s, err := newSite(ctx, f)
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, s.api.Stop()) }()
	result.DefaultCall, err = s.defaultCall(ctx)
	if err != nil {
		return result, err
	}
	s.spoil()
	if err := s.warmUp(ctx); err != nil {
		return result, err
	}
	quiet, err := s.timeNeighbour(ctx, duration/4)
	if err != nil {
		return result, err
	}

	loading, stop := context.WithCancel(ctx)
	var load sync.WaitGroup
	s.load(loading, &load)
	onset, onsetErr := s.timeNeighbour(ctx, duration/4)
	later, laterErr := s.timeNeighbour(ctx, duration*3/4)
	stop()
	load.Wait()
	if err := errors.Join(onsetErr, laterErr); err != nil {
		return result, err
	}

	for method, times := range quiet {
		if loaded, usual := slices.Concat(onset[method], later[method]), median(times); median(loaded)/usual > result.Slowdown {
			result.Slowdown = median(loaded) / usual
			result.Slowdowns = nil
			for i := range loaded {
				result.Slowdowns = append(result.Slowdowns, median(loaded[i:i+1])/usual)
			}
		}
		result.OnsetSlowdown = max(result.OnsetSlowdown, median(onset[method])/median(times))
	}
	result.Served = s.served.Load()
	result.Refused = s.refused.Load()
	result.PeakMiB, err = s.api.PeakMiB()
	return result, err
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// warmUp has the simulator evaluate the load's queries, which would otherwise take the machine from the API.
func (s *site) warmUp(ctx context.Context) error {
	for _, c := range []call{
		{method: "GetClusterWorkloadMetrics", body: s.ofCluster(0)},
		{method: "GetClusterWorkloadTimeSeries", body: s.ofCluster(0) + "," + s.span(week, finest)},
		{method: "GetClusterWorkloadTimeSeries", body: s.ofCluster(0) + "," + s.span(week, coarser)},
	} {
		c.organization = s.tenant
		response, err := s.send(ctx, c) // it may time out, and the simulator goes on
		if err != nil {
			return err
		}
		_ = response.Body.Close()
	}
	return nil
}

func newSite(ctx context.Context, f *testfleet.Fleet) (*site, error) {
	ordinary := landscape.Crowded(4)
	crowded := landscape.Crowded(5000)
	s := &site{
		landscape: f.Landscape, crowded: crowded, end: time.Now().Truncate(time.Second),
		tenant: newOrganization("hostile", tenantClusters), neighbour: newOrganization("neighbour", 3),
	}
	for _, organization := range []*fundamentdb.Organization{s.tenant, s.neighbour} {
		for _, cluster := range organization.Clusters {
			s.shoots = append(s.shoots, &landscape.Shoot{Namespace: "garden-" + organization.Name, ClusterID: cluster.ID.String(), Twin: ordinary})
		}
	}
	if err := errors.Join(fundamentdb.Insert(ctx, f.Admin, s.tenant, s.neighbour), f.Landscape.Add(append(slices.Clone(s.shoots), ordinary, crowded)...)); err != nil {
		return nil, err
	}
	var err error
	s.api, err = start(ctx, "organization-api", process.Env{
		"DATABASE_URL": f.Database.URL(database.LoginTenantAPI), "JWT_SECRET": secret, "GARDENER_KUBECONFIG": f.Landscape.Kubeconfig,
	})
	return s, err
}

func newOrganization(name string, clusters int) *fundamentdb.Organization {
	organization := &fundamentdb.Organization{ID: uuid.New(), Name: name}
	for range users {
		organization.Members = append(organization.Members, fundamentdb.Member{User: uuid.New(), Role: "admin"})
	}
	for i := range clusters {
		organization.Clusters = append(organization.Clusters, &fundamentdb.Cluster{ID: uuid.New(), Name: fmt.Sprintf("cluster-%03d", i)})
	}
	return organization
}

func (s *site) spoil() {
	for i, shoot := range s.shoots[:crowdedClusters+badClusters+hangingClusters] {
		s.landscape.Update(shoot, func(shoot *landscape.Shoot) {
			switch {
			case i < crowdedClusters:
				shoot.InstantTwin = s.crowded
			case i < crowdedClusters+badClusters:
				shoot.Fault = landscape.WorstAnswers[i%len(landscape.WorstAnswers)]
			default:
				shoot.Fault = landscape.Hang
			}
		})
	}
}

// load opens more calls than the organization may have, of every kind that costs something.
func (s *site) load(ctx context.Context, running *sync.WaitGroup) {
	next := 0
	repeat := func(copies int, one func(i int) call) {
		for i := range copies {
			c := one(i)
			c.organization = s.tenant
			c.user = next % users
			next++
			running.Go(func() { s.hammer(ctx, c) })
		}
	}
	healthy := func(i int) int { return tenantClusters - 1 - i }

	// All of the budget of clusters times points, with many viewers, of which some never read.
	repeat(40, func(i int) call {
		return call{method: "StreamOrgWorkloadMetrics", body: s.span(week, 300), deaf: i%20 == 19}
	})
	repeat(8, func(int) call { return call{method: "GetOrgWorkloadTimeSeries", body: s.span(week, coarser)} })
	// All of the budget of points.
	repeat(120, func(i int) call {
		return call{method: "StreamClusterWorkloadMetrics", body: s.ofCluster(healthy(i%20)) + "," + s.span(week, finest)}
	})
	repeat(20, func(i int) call {
		return call{method: "GetClusterWorkloadTimeSeries", body: s.ofCluster(healthy(i)) + "," + s.span(week, finest)}
	})
	repeat(30, func(int) call { return call{method: "GetOrgWorkloadMetrics"} })
	repeat(crowdedClusters+badClusters, func(i int) call { return call{method: "GetClusterWorkloadMetrics", body: s.ofCluster(i)} })
	repeat(20, func(int) call { return call{method: "ListClusters"} })
}
