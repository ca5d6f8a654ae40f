package main

import (
	"context"
	"errors"
	"time"

	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fleetview-dev/fleetview/dev/fundamentdb"
	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/postgres"
	"github.com/fleetview-dev/fleetview/dev/process"
)

// fill runs two rounds with trouble in between, so that every table gets rows. It returns the clusters' ids.
func fill(ctx context.Context, db postgres.Database, env process.Env) (ids []string, err error) {
	if err := collector(ctx, env, "migrate"); err != nil {
		return nil, err
	}
	garden, err := landscape.Start(landscape.Options{})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, garden.Close()) }()
	env["GARDENER_KUBECONFIG"] = garden.Kubeconfig

	organizations, shoots := newFleet()
	for _, shoot := range shoots {
		if err := garden.Add(shoot); err != nil {
			return nil, err
		}
		if *source == "gardener" {
			ids = append(ids, shoot.UID())
		} else {
			ids = append(ids, shoot.ClusterID)
		}
	}
	if *source == "fundament" {
		if err := insert(ctx, db, organizations); err != nil {
			return nil, err
		}
	}
	soon := time.Now().AddDate(0, 0, 20)
	garden.PutProfile("", "aws", landscape.Profile(
		[]gardener.ExpirableVersion{landscape.Version("1.33.4", soon), landscape.Version("1.33.5", soon.AddDate(0, 0, 9)), landscape.Version("1.34.1", time.Time{})},
		[]gardener.ExpirableVersion{landscape.Version("1.0.0", time.Time{})}))
	if err := collector(ctx, env, "once"); err != nil {
		return nil, err
	}
	if err := collector(ctx, env, "history"); err != nil {
		return nil, err
	}

	garden.Update(shoots["mended"], func(s *landscape.Shoot) { s.Version = "1.33.4" })
	garden.Update(shoots["asleep"], func(s *landscape.Shoot) { s.Hibernated = true })
	garden.Update(shoots["broken"], func(s *landscape.Shoot) {
		s.Fault = landscape.Unavailable
		s.Health = "unhealthy"
		s.UnhealthySince = time.Now().Add(-time.Hour)
		s.Failure = "The quota is exceeded."
	})
	garden.Remove(shoots["gone"])
	if err := collector(ctx, env, "listing", "acme", "on"); err != nil {
		return nil, err
	}
	return ids, collector(ctx, env, "once")
}

func newFleet() ([]*fundamentdb.Organization, map[string]*landscape.Shoot) {
	acme := &fundamentdb.Organization{ID: uuid.New(), Name: "acme", Members: []fundamentdb.Member{{User: uuid.New(), Role: "admin"}}}
	zeta := &fundamentdb.Organization{ID: uuid.New(), Name: "zeta"}
	now := time.Now().UTC()
	shoots := map[string]*landscape.Shoot{}
	add := func(owner *fundamentdb.Organization, name string, created time.Time) *landscape.Shoot {
		cluster := &fundamentdb.Cluster{
			ID: uuid.New(), Name: name, Region: "eu-west", Version: "1.33", Created: created,
			Pools:    []*fundamentdb.Pool{{Name: "general", MachineType: "m5.xlarge", Min: 2, Max: 3}},
			Projects: []*fundamentdb.Project{{ID: uuid.New(), Name: "shop", Namespaces: []*fundamentdb.Namespace{{Name: "web"}, {Name: "api"}}}},
			Syncs:    []fundamentdb.Sync{{Event: "created", Status: "completed"}},
			Events:   []fundamentdb.Event{{Type: "status_ready", At: created}},
		}
		owner.Clusters = append(owner.Clusters, cluster)
		shoot := landscape.ShootFor(owner, cluster, 4)
		if *source == "gardener" {
			shoot = landscape.PlainShootFor(owner, cluster, 4)
		}
		shoot.Version = "1.33.4"
		shoot.Created = created
		shoot.TenantMetrics = landscape.Up
		shoots[name] = shoot
		return shoot
	}
	recently := now.Add(-3 * time.Hour)
	add(acme, "web", recently).Edit = func(shoot *gardener.Shoot) { landscape.UseProfile(shoot, "aws", "1.0.0") }
	add(acme, "broken", recently)
	add(acme, "asleep", recently)
	add(acme, "gone", recently)
	add(zeta, "mended", recently).Version = "1.31.1"
	add(zeta, "behind", recently).Version = "1.30.1"
	add(zeta, "trial", recently).Testing = true

	// It is read without a request, and makes last month final.
	old := add(zeta, "old", time.Date(now.Year(), now.Month(), 1, -10, 0, 0, 0, time.UTC))
	old.Workerless = true
	old.Workers = nil
	old.Nodes = nil
	old.Pods = nil
	return []*fundamentdb.Organization{acme, zeta}, shoots
}

func insert(ctx context.Context, db postgres.Database, organizations []*fundamentdb.Organization) error {
	admin, err := pgxpool.New(ctx, db.AdminURL())
	if err != nil {
		return err
	}
	defer admin.Close()
	return fundamentdb.Insert(ctx, admin, organizations...)
}
