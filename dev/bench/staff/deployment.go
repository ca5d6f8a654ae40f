package staff

import (
	"context"
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/fleetview-dev/fleetview/dev/e2e/staff/sample"
	"github.com/fleetview-dev/fleetview/dev/postgres"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/tokens"
	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

//go:embed garden.sql
var gardenSQL string

// deployment is the real binary, under its own role, on a fleet of its own.
type deployment struct {
	process  *process.Process
	token    string
	clusters int
	db       postgres.Database
	// organization and cluster are the ids of one of each.
	organization, cluster string
}

func deploy(ctx context.Context, server *postgres.Server, name string, clusters int, history past) (*deployment, error) {
	binary, err := process.Build(ctx, "platform-admin-api")
	if err != nil {
		return nil, err
	}
	db, err := server.NewDatabase(ctx, "fleet_"+name, fleet.Fundament)
	if err != nil {
		return nil, err
	}
	admin, err := database.Connect(ctx, db.AdminURL(), database.Options{Application: "fleetview-bench", MaxConns: 1, CallTimeout: time.Hour})
	if err != nil {
		return nil, err
	}
	defer admin.Close()
	// The rows fit together as they are made, and checking their foreign keys would double the time to write them.
	if _, err := admin.Exec(ctx, "SET session_replication_role = replica"); err != nil {
		return nil, err
	}
	generated := sample.Generate(clusters)
	if err := generated.Insert(ctx, admin); err != nil {
		return nil, err
	}
	checks, err := json.Marshal(fleet.CheckNames())
	if err != nil {
		return nil, err
	}
	if _, err := admin.Exec(ctx, gardenSQL, pgx.QueryExecModeSimpleProtocol, string(checks)); err != nil {
		return nil, err
	}
	if err := history.write(ctx, admin); err != nil {
		return nil, err
	}
	// This is the state that autovacuum keeps, reached before the clock starts.
	for _, statement := range []string{"VACUUM ANALYZE", "CHECKPOINT"} {
		if _, err := admin.Exec(ctx, statement); err != nil {
			return nil, err
		}
	}

	secret := rand.Text()
	running, err := process.StartService(ctx, binary, process.Env{"DATABASE_URL": db.URL(database.LoginStaffAPI), "JWT_SECRET": secret})
	if err != nil {
		return nil, err
	}
	some := generated.Organizations[0]
	return &deployment{
		process: running, token: tokens.Staff(secret), clusters: clusters, db: db,
		organization: some.ID.String(), cluster: some.Clusters[0].ID.String(),
	}, nil
}

// Do sends a request as staff.
func (d *deployment) Do(request *http.Request) (*http.Response, error) {
	request.Header.Set("Authorization", "Bearer "+d.token)
	return http.DefaultClient.Do(request)
}
