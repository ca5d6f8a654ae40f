// Package public measures the public API's requests a second, beside a bare handler that sends the same bytes.
package public

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/fleetview-dev/fleetview/dev/bench/figures"
	"github.com/fleetview-dev/fleetview/dev/fundamentdb"
	"github.com/fleetview-dev/fleetview/dev/postgres"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/proto/platform/v1/platformv1connect"
)

const (
	organizations = 500
	overviewPath  = platformv1connect.OverviewServiceGetPlatformOverviewProcedure + "?encoding=json&message=%7B%7D"

	// The sides take turns, so that a busy moment on the machine hits both. All
	// repeats fit in the minute for which one answer, and so its bytes, stays the same.
	repeats    = 10
	turnLength = time.Second
	timeLimit  = 50 * time.Second
)

// Run returns public_rps, public_bare_rps, and the first over the second as public_rps_ratio.
func Run(ctx context.Context, log io.Writer) (_ map[string]float64, err error) {
	server, err := postgres.Start(ctx, postgres.Options{})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, server.Close()) }()
	db, err := populate(ctx, server)
	if err != nil {
		return nil, err
	}
	apiBinary, apiErr := process.Build(ctx, "platform-public-api")
	bareBinary, bareErr := process.Build(ctx, "dev/bench/public/bare-handler")
	if err := errors.Join(apiErr, bareErr); err != nil {
		return nil, err
	}

	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	api, err := process.StartService(ctx, apiBinary, process.Env{"DATABASE_URL": db.URL(database.LoginPublicAPI)})
	if err != nil {
		return nil, err
	}
	defer api.Kill()
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: visitors}}
	defer client.CloseIdleConnections()
	ours := side{client: client, url: api.URL + overviewPath}
	if ours.body, err = ours.sample(ctx); err != nil {
		return nil, err
	}
	bare, err := startBare(ctx, bareBinary, ours.body)
	if err != nil {
		return nil, err
	}
	defer bare.Kill()
	baseline := side{client: client, url: bare.URL + overviewPath, body: ours.body}

	fmt.Fprintf(log, "Public overview: %d visitors fetch %d organizations, in %d bytes of gzipped JSON\n", visitors, organizations, len(ours.body))
	for range repeats {
		if err := errors.Join(ours.takeTurn(ctx), baseline.takeTurn(ctx)); err != nil {
			return nil, err
		}
	}
	results := map[string]float64{"public_rps": figures.Median(ours.perSecond), "public_bare_rps": figures.Median(baseline.perSecond)}
	figures.PutRatio(results, "public_rps_ratio", ours.perSecond, baseline.perSecond)
	return results, nil
}

// populate lists organizations of different sizes, so that the answer does not pack unduly well.
func populate(ctx context.Context, server *postgres.Server) (postgres.Database, error) {
	db, err := server.NewDatabase(ctx, "fleetview")
	if err != nil {
		return "", err
	}
	admin, err := database.Connect(ctx, db.AdminURL(), database.Options{Application: "fleetview-bench", MaxConns: 1, CallTimeout: time.Hour})
	if err != nil {
		return "", err
	}
	defer admin.Close()

	listed := make([]*fundamentdb.Organization, organizations)
	for o := range listed {
		listed[o] = &fundamentdb.Organization{Name: fmt.Sprint("organization-", o), Alias: fmt.Sprint("Organization ", o), Listed: true}
		for c := range 1 + o%19 {
			cluster := &fundamentdb.Cluster{Name: fmt.Sprint("cluster-", c)}
			for p := range 1 + o%7 {
				project := &fundamentdb.Project{Name: fmt.Sprint("project-", p)}
				for n := range 1 + o%9 {
					project.Namespaces = append(project.Namespaces, &fundamentdb.Namespace{Name: fmt.Sprint("namespace-", n)})
				}
				cluster.Projects = append(cluster.Projects, project)
			}
			listed[o].Clusters = append(listed[o].Clusters, cluster)
		}
	}
	if err := fundamentdb.Insert(ctx, admin, listed...); err != nil {
		return "", err
	}
	return db, db.Exec(ctx, "VACUUM ANALYZE")
}

func startBare(ctx context.Context, binary string, body []byte) (*process.Process, error) {
	dir, err := os.MkdirTemp("", "fleetview-bench-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir) // it has read the file by the time it listens
	file := filepath.Join(dir, "overview.json.gz")
	if err := os.WriteFile(file, body, 0o600); err != nil {
		return nil, err
	}
	return process.StartService(ctx, binary, nil, file)
}
