// Package fundament is the catalog's source on Fundament's database. It reads through
// the functions of the migration fundament_source, which adapt to each of Fundament's releases.
package fundament

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fleetview-dev/fleetview/collector/internal/source/fundament/db"
	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/kubename"
	"github.com/fleetview-dev/fleetview/internal/text"
)

// Source implements catalog.Source.
type Source struct {
	// LockTimeout is how long a read is tried again while Fundament has one of its tables locked.
	LockTimeout time.Duration

	pool    *pgxpool.Pool
	queries *db.Queries
	// nextFullLook is when Events looks through the whole retention again.
	nextFullLook atomic.Pointer[time.Time]
}

// Open connects as the given pool does, but apart from it: a read within
// the sync's transaction would hold its locks on Fundament's tables to that one's end.
func Open(ctx context.Context, like *pgxpool.Pool) (*Source, error) {
	pool, err := database.Apart(ctx, like)
	if err != nil {
		return nil, err
	}
	return &Source{LockTimeout: 5 * time.Second, pool: pool, queries: db.New(pool)}, nil
}

// Close ends its connection.
func (s *Source) Close() { s.pool.Close() }

// Await implements catalog.Source.
func (*Source) Await(context.Context) error { return nil }

// Read implements catalog.Source.
func (s *Source) Read(ctx context.Context, shoots fleet.Shoots) ([]fleet.Organization, []fleet.Cluster, error) {
	// The clusters come first, so that each one's organization exists by the second read.
	rows, err := retryLocked(ctx, s.LockTimeout, s.queries.ClusterList)
	if err != nil {
		return nil, nil, fmt.Errorf("read Fundament's clusters: %w", err)
	}
	organizations, err := s.Organizations(ctx)
	if err != nil {
		return nil, nil, err
	}
	byID := make(map[uuid.UUID]fleet.Organization, len(organizations))
	for _, organization := range organizations {
		byID[organization.ID] = organization
	}
	clusters := make([]fleet.Cluster, len(rows))
	for i, row := range rows {
		organization, found := byID[row.OrganizationID]
		if !found {
			return nil, nil, fmt.Errorf("read Fundament's clusters: cluster %s has the organization %s, which does not exist", row.ID, row.OrganizationID)
		}
		clusters[i] = clusterOf(row, organization, shoots)
	}
	return organizations, clusters, nil
}

// Organizations returns them all, the deleted ones and the system's too.
func (s *Source) Organizations(ctx context.Context) ([]fleet.Organization, error) {
	rows, err := retryLocked(ctx, s.LockTimeout, s.queries.OrganizationList)
	if err != nil {
		return nil, fmt.Errorf("read Fundament's organizations: %w", err)
	}
	organizations := make([]fleet.Organization, len(rows))
	for i, row := range rows {
		organizations[i] = fleet.Organization{
			ID: row.ID, Name: row.Name, Alias: row.Alias, ListedPublicly: row.Listed, System: row.System, Created: row.Created, Deleted: row.Deleted,
		}
	}
	return organizations, nil
}

// SetListed records an organization's choice about the public overview. Only the owner's role may.
func (s *Source) SetListed(ctx context.Context, organization uuid.UUID, listed bool) error {
	if err := s.queries.OrganizationSetListed(ctx, db.OrganizationSetListedParams{ID: organization, Listed: listed}); err != nil {
		return fmt.Errorf("change the public listing: %w", err)
	}
	return nil
}

// Contents implements catalog.Source.
func (s *Source) Contents(ctx context.Context, _ fleet.Shoots, clusters []uuid.UUID) (map[uuid.UUID]fleet.Contents, error) {
	rows, err := retryLocked(ctx, s.LockTimeout, func(ctx context.Context) ([]db.FleetviewContentRow, error) {
		return s.queries.ContentList(ctx, clusters)
	})
	if err != nil {
		return nil, fmt.Errorf("read Fundament's pools, projects and namespaces: %w", err)
	}
	all := make(map[uuid.UUID]fleet.Contents, len(clusters))
	for _, row := range rows {
		contents := all[row.ClusterID]
		contents.Revision ^= row.Hash
		switch row.Kind {
		case "pool":
			contents.Pools = append(contents.Pools, fleet.Pool{
				ID: row.ID, Name: row.Name, Worker: kubename.Worker(row.Name), MachineType: row.Detail,
				AutoscaleMin: fleet.OrZero(row.AutoscaleMin), AutoscaleMax: fleet.OrZero(row.AutoscaleMax),
				Status: text.Name(fleet.OrZero(row.Status)), StatusMessage: text.Line(fleet.OrZero(row.StatusMessage), fleet.MaxDescription),
			})
		case "project":
			contents.Projects = append(contents.Projects, fleet.Project{ID: row.ID, Name: row.Name, Alias: fleet.OrZero(row.Detail)})
		case "namespace":
			contents.Namespaces = append(contents.Namespaces, fleet.Namespace{ID: row.ID, ProjectID: fleet.OrZero(row.ProjectID), Name: row.Name})
		}
		all[row.ClusterID] = contents
	}
	for _, contents := range all {
		nameNamespaces(contents)
	}
	return all, nil
}

// Events implements catalog.Source. Comparing months of events is dear in a large fleet, so that gets a
// hundredth of the time. The syncs between look at the last hour.
func (s *Source) Events(ctx context.Context, within time.Duration) ([]fleet.Event, error) {
	began := time.Now()
	full := began.After(fleet.OrZero(s.nextFullLook.Load()))
	if !full {
		within = min(within, time.Hour)
	}
	rows, err := retryLocked(ctx, s.LockTimeout, func(ctx context.Context) ([]db.FleetviewEventRow, error) {
		return s.queries.EventList(ctx, within.Seconds())
	})
	if err != nil {
		return nil, fmt.Errorf("read Fundament's events: %w", err)
	}
	if full && !slices.ContainsFunc(rows, func(row db.FleetviewEventRow) bool { return began.Sub(row.Created) > time.Hour }) {
		s.nextFullLook.Store(new(began.Add(100 * time.Since(began))))
	}
	events := make([]fleet.Event, len(rows))
	for i, row := range rows {
		events[i] = fleet.Event{Time: row.Created, Kind: fleet.EventFundament, To: row.Type, Message: fleet.OrZero(row.Message), ClusterID: &row.ClusterID, SourceID: &row.ID}
	}
	return events, nil
}

// nameNamespaces fills in what they are called on the cluster.
func nameNamespaces(contents fleet.Contents) {
	projects := contents.ProjectNames()
	rows := make([]kubename.Namespace, len(contents.Namespaces))
	for i, n := range contents.Namespaces {
		rows[i] = kubename.Namespace{ID: n.ID, Name: n.Name, ProjectID: n.ProjectID, Project: projects[n.ProjectID]}
	}
	ambiguous := kubename.Ambiguous(rows)
	for i, row := range rows {
		n := &contents.Namespaces[i]
		n.NameOnCluster = row.Readable()
		n.HashedName = row.Hashed()
		n.Ambiguous = ambiguous[row.ID]
	}
}
