// Command record lets a release fill a database, and writes a dump of it and the staff API's answers to dev/releases/stored.
// Run it on the oldest supported PostgreSQL, so that the dump loads on all:
//
//	make build && POSTGRES_VERSION=15 go run ./dev/releases/record -bin bin -source gardener -name schema17-gardener
package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"time"

	"github.com/fleetview-dev/fleetview/dev/install"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/postgres"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/releases"
)

var (
	bin    = flag.String("bin", "bin", "the folder with the release's collector and platform-admin-api")
	source = flag.String("source", "fundament", "fundament or gardener")
	name   = flag.String("name", "", "the files' name, such as schema17-gardener")
)

func main() {
	flag.Parse()
	if *name == "" {
		log.Fatal("give a -name")
	}
	if err := record(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func record(ctx context.Context) (err error) {
	server, err := postgres.Start(ctx, postgres.Options{})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Close()) }()
	db, err := postgres.CreateDatabase(ctx, server.URL, "fleet", "")
	if err != nil {
		return err
	}
	if *source == "fundament" {
		if err := db.Exec(ctx, "CREATE ROLE fun_owner;"+pgtest.August.SQL()); err != nil {
			return err
		}
	}
	env := process.Env{"DATABASE_URL": db.AdminURL(), "FLEET_SOURCE": *source, "JWT_SECRET": releases.Secret, "HISTORY_BACKFILL": "1500h"}
	clusters, err := fill(ctx, db, env)
	if err != nil {
		return err
	}
	answers, err := ask(ctx, env, clusters)
	if err != nil {
		return err
	}
	statements, err := dump(ctx, db)
	if err != nil {
		return err
	}
	return errors.Join(save(".json.gz", answers), save(".sql.gz", statements))
}

// collector accepts that some clusters fail.
func collector(ctx context.Context, env process.Env, args ...string) error {
	result, err := process.Run(ctx, filepath.Join(*bin, "collector"), env, args...)
	if result.ExitCode == 1 {
		return fmt.Errorf("collector %v: %s", args, result.Stderr)
	}
	return err
}

func ask(ctx context.Context, env process.Env, clusters []string) ([]byte, error) {
	api, err := process.StartService(ctx, filepath.Join(*bin, "platform-admin-api"), env)
	if err != nil {
		return nil, err
	}
	defer api.Kill()
	calls := []releases.Call{
		{Method: "ListOrganizations", Request: []byte(`{}`)},
		{Method: "ListClusters", Request: []byte(`{}`)},
		{Method: "ListDriftFindings", Request: []byte(`{"includeResolved": true}`)},
		{Method: "ListEvents", Request: []byte(`{}`)},
		{Method: "GetUsageReport", Request: fmt.Appendf(nil, `{"month": %q}`, time.Now().UTC().Format("2006-01"))},
	}
	for _, id := range clusters {
		calls = append(calls, releases.Call{Method: "GetCluster", Request: fmt.Appendf(nil, `{"clusterId": %q}`, id)})
	}
	for i, call := range calls {
		calls[i].Answer, err = call.Send(ctx, api.URL)
		if err != nil {
			return nil, err
		}
	}
	return json.MarshalIndent(calls, "", "  ")
}

// psqlCommand matches the lines that are no SQL.
var psqlCommand = regexp.MustCompile(`(?m)^\\(un)?restrict .*$`)

func dump(ctx context.Context, db postgres.Database) ([]byte, error) {
	programs, err := install.Postgres(ctx)
	if err != nil {
		return nil, err
	}
	statements, err := exec.CommandContext(ctx, filepath.Join(programs, "pg_dump"), "--rows-per-insert=1000", db.AdminURL()).Output()
	return psqlCommand.ReplaceAll(statements, nil), err
}

func save(ending string, content []byte) error {
	root, err := process.Root()
	if err != nil {
		return err
	}
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write(content) // a buffer never fails
	_ = writer.Close()
	return os.WriteFile(filepath.Join(root, "dev", "releases", "stored", *name+ending), packed.Bytes(), 0o644)
}
