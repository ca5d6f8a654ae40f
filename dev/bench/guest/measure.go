//go:build e2e

package guest

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"time"

	"connectrpc.com/connect"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/postgres"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/realstack"
	"github.com/fleetview-dev/fleetview/dev/testfleet"
	"github.com/fleetview-dev/fleetview/dev/tokens"
	"github.com/fleetview-dev/fleetview/internal/database"
	organizationv1 "github.com/fleetview-dev/fleetview/proto/organization/v1"
	"github.com/fleetview-dev/fleetview/proto/organization/v1/organizationv1connect"
)

// Cost is what one of our commands or calls takes of a shoot's Prometheus.
type Cost struct {
	HeapMiB, CPUSeconds float64
	Requests            int64
	// Points counts those of a time series.
	Points int
}

func (c Cost) String() string {
	text := fmt.Sprintf("adds %.0f MiB, and takes %.1f s of CPU and %d requests", c.HeapMiB, c.CPUSeconds, c.Requests)
	if c.Points > 0 {
		text += fmt.Sprintf(" for %d points", c.Points)
	}
	return text
}

// Costs are those of one shape. The time series have the default range and step.
type Costs struct{ Snapshot, History, LastHour, ClusterSeries, ProjectSeries Cost }

// site is one cluster with a real Prometheus.
type site struct {
	testfleet.Fleet
	shape      Shape
	prometheus *realstack.Store
}

// Measure runs the real binaries with their default settings. It takes a new database, and fails unless they store the shape's true numbers.
func Measure(ctx context.Context, db postgres.Database, shape Shape) (costs Costs, err error) {
	dir, err := os.MkdirTemp("", "fleetview-guest-")
	if err != nil {
		return costs, err
	}
	defer os.RemoveAll(dir)
	if err := writeBlocks(ctx, dir, shape, time.Now()); err != nil {
		return costs, err
	}
	s := &site{Fleet: testfleet.Fleet{Database: db}, shape: shape}
	s.prometheus, err = realstack.StartStore(ctx, realstack.Prometheus3, dir)
	if err != nil {
		return costs, err
	}
	defer s.prometheus.Kill()
	s.Admin, err = database.Open(ctx, db.AdminURL(), database.Options{Application: "fleetview-bench", MaxConns: 2})
	if err != nil {
		return costs, err
	}
	defer s.Admin.Close()
	s.Landscape, err = landscape.Start(landscape.Options{})
	if err != nil {
		return costs, err
	}
	defer func() { err = errors.Join(err, s.Landscape.Close()) }()
	if err := s.populate(ctx); err != nil {
		return costs, err
	}

	costs.Snapshot, err = s.collect(ctx, 0, "once")
	if err != nil {
		return costs, err
	}
	costs.History, err = s.collect(ctx, shape.Hours, "history")
	if err != nil {
		return costs, err
	}
	if err := s.checkHours(ctx); err != nil {
		return costs, err
	}
	costs.LastHour, err = s.collect(ctx, 1, "history", "--again")
	if err != nil {
		return costs, err
	}
	return costs, s.timeSeries(ctx, &costs)
}

func (s *site) populate(ctx context.Context) error {
	upstream, err := url.Parse(s.prometheus.URL)
	if err != nil {
		return err
	}
	if err := s.Populate(ctx, 1); err != nil {
		return err
	}
	s.Landscape.Update(s.Shoots[0], func(shoot *landscape.Shoot) {
		shoot.Front = func(http.Handler) http.Handler { return httputil.NewSingleHostReverseProxy(upstream) }
	})
	return s.Database.Exec(ctx, "UPDATE tenant.clusters SET created = now() - interval '30 days'")
}

func (s *site) cost(ctx context.Context, work func() error) (Cost, error) {
	before := s.Shoots[0].Queries()
	used, err := added(ctx, s.prometheus, work)
	return Cost{HeapMiB: used.heapMiB, CPUSeconds: used.cpuSeconds, Requests: s.Shoots[0].Queries() - before}, err
}

func (s *site) collect(ctx context.Context, hours int, args ...string) (Cost, error) {
	binary, err := process.Build(ctx, "collector")
	if err != nil {
		return Cost{}, err
	}
	return s.cost(ctx, func() error {
		result, err := process.Run(ctx, binary, s.CollectorEnv(process.Env{"HISTORY_BACKFILL": fmt.Sprint(hours, "h")}), args...)
		if err == nil && result.ExitCode != 0 {
			return fmt.Errorf("collector %s: %s%s", args[0], result.Stdout, result.Stderr)
		}
		return err
	})
}

// checkHours compares the newest hour, and the minutes of all, with the shape.
func (s *site) checkHours(ctx context.Context) error {
	type figures struct{ measured, nodeMinutes, usedMiB, pods, requestedMillicores int }
	var got figures
	var hours int
	err := s.Admin.QueryRow(ctx, `SELECT count(*) OVER (), sum(measured) OVER (), sum(all_node_minutes) OVER (), used[5], pod_peak, requested[4]
		FROM fleetview.hours ORDER BY start DESC LIMIT 1`).Scan(&hours, &got.measured, &got.nodeMinutes, &got.usedMiB, &got.pods, &got.requestedMillicores)
	if err != nil {
		return err
	}
	shape := s.shape
	hours = max(hours, shape.Hours) // another may have ended meanwhile
	want := figures{measured: 60 * hours, nodeMinutes: 60 * hours * shape.Nodes, usedMiB: shape.Nodes * nodeMemory / 2 >> 20, pods: shape.Pods}
	if shape.QuietFor == 0 {
		want.pods += shape.ShortPods * int(shortLife.Minutes())
	}
	want.requestedMillicores = want.pods * 3 / 2 * int(1000*containerCores)
	if shape.Pods == 0 {
		want.pods = shape.Nodes * systemPodsOfNode
	}
	if got != want {
		return fmt.Errorf("history has stored %+v, and the truth is %+v", got, want)
	}
	return nil
}

func (s *site) timeSeries(ctx context.Context, costs *Costs) (err error) {
	const secret = "the secret of this benchmark"
	binary, err := process.Build(ctx, "organization-api")
	if err != nil {
		return err
	}
	api, err := process.StartService(ctx, binary, s.CollectorEnv(process.Env{"DATABASE_URL": s.Database.URL(database.LoginTenantAPI), "JWT_SECRET": secret}))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, api.Stop()) }()

	organization := s.Organizations[0]
	signIn := connect.UnaryInterceptorFunc(func(next connect.UnaryFunc) connect.UnaryFunc {
		return func(ctx context.Context, request connect.AnyRequest) (connect.AnyResponse, error) {
			request.Header().Set("Authorization", "Bearer "+tokens.Tenant(secret, organization.Members[0].User, organization.ID))
			request.Header().Set("Fun-Organization", organization.ID.String())
			return next(ctx, request)
		}
	})
	client := organizationv1connect.NewMetricsServiceClient(http.DefaultClient, api.URL, connect.WithInterceptors(signIn))
	var points int
	costs.ClusterSeries, err = s.cost(ctx, func() error {
		request := &organizationv1.GetClusterWorkloadTimeSeriesRequest{ClusterId: new(s.Clusters[0].ID.String())}
		response, err := client.GetClusterWorkloadTimeSeries(ctx, connect.NewRequest(request))
		if err == nil {
			points = len(response.Msg.GetMemoryGib())
		}
		return err
	})
	costs.ClusterSeries.Points = points
	if err != nil {
		return err
	}
	costs.ProjectSeries, err = s.cost(ctx, func() error {
		request := &organizationv1.GetProjectWorkloadTimeSeriesRequest{ProjectId: new(s.Clusters[0].Projects[0].ID.String())}
		response, err := client.GetProjectWorkloadTimeSeries(ctx, connect.NewRequest(request))
		if err == nil {
			points = len(response.Msg.GetMemoryGib())
		}
		return err
	})
	costs.ProjectSeries.Points = points
	return err
}
