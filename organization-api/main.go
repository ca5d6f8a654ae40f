// Command organization-api is the tenant-facing read side of Fundament's
// organization API: clusters, their live metrics, and the public listing.
package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetsource"
	"github.com/fleetview-dev/fleetview/internal/gardenconn"
	"github.com/fleetview-dev/fleetview/internal/service"
	"github.com/fleetview-dev/fleetview/internal/settings"
	"github.com/fleetview-dev/fleetview/internal/shoots"
	"github.com/fleetview-dev/fleetview/internal/usageapi"
	"github.com/fleetview-dev/fleetview/organization-api/internal/api"
	"github.com/fleetview-dev/fleetview/organization-api/internal/live"
	"github.com/fleetview-dev/fleetview/organization-api/internal/store"
)

const name = "organization-api"

type config struct {
	settings.Process
	settings.Database
	Source fundamentOnly `env:"FLEET_SOURCE" envDefault:"fundament" help:"only fundament"`
	settings.Tokens
	settings.CORS
	gardenconn.Access
	gardenconn.Prometheus
	usageapi.TargetSetting
	SelfService bool `env:"PUBLIC_LISTING_SELF_SERVICE" envDefault:"false" help:"true or false: whether an organization's admins may opt in to the public overview; set it only after legal sign-off"`
}

var errNoTenants = errors.New("organization-api does not run with the source gardener, which has no tenant tokens and no memberships to check them against")

// fundamentOnly refuses while the settings are read, so that nobody hunts for a JWT_SECRET first.
type fundamentOnly struct{ fleet.Source }

func (f *fundamentOnly) UnmarshalText(text []byte) error {
	if fleet.Source(text) == fleet.Gardener {
		return errNoTenants
	}
	return f.Source.UnmarshalText(text)
}

func main() {
	service.Main(name, "serves each tenant its clusters, their live metrics and its public listing", run)
}

func run(ctx context.Context, process *service.Process, config config) error {
	// With Go's default, one tenant at every limit takes the process to over 400 MiB.
	service.DefaultGOGC(50)
	fundament := fleetsource.Setting{Source: fleet.Fundament}
	source, err := gardenconn.Open(gardenconn.Settings{Setting: fundament, Access: config.Access}, config.Prometheus, process.Logger, process.Metrics)
	if err != nil {
		return err
	}
	pool, err := fundament.Open(ctx, string(config.DatabaseURL), database.Options{Application: name, MaxConns: 8})
	if _, mismatch := errors.AsType[*fleetsource.MismatchError](err); mismatch {
		return fmt.Errorf("DATABASE_URL names a database of the other source: %w", errNoTenants)
	}
	if err != nil {
		return err
	}
	defer pool.Close()
	if err := source.RefuseOtherGarden(ctx, pool); err != nil {
		return err
	}
	probe, err := database.Apart(ctx, pool)
	if err != nil {
		return err
	}
	defer probe.Close()

	defer source.Follow(ctx)()

	return process.Serve(ctx, service.Parts{
		Ready:   func(ctx context.Context) error { return errors.Join(probe.Ping(ctx), source.Listed(ctx)) },
		Workers: []func(context.Context) error{source.IdentityGuard(probe)},
		Handler: api.New(api.Options{
			Store:          store.New(pool),
			Reader:         live.NewReader(shoots.From(source), config.Mode.Central(), process.Logger),
			JWTSecret:      string(config.JWTSecret),
			AllowedOrigins: config.AllowedOrigins,
			Target:         config.Target, SelfService: config.SelfService,
			Shutdown: ctx.Done(),
			Logger:   process.Logger,
		}),
	})
}
