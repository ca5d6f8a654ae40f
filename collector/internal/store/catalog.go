package store

import (
	"cmp"
	"context"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/collector/internal/store/db"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// Digests holds, by id, the digest that each row was last written with. It lacks the rows that are marked gone.
type Digests map[uuid.UUID]int64

// OrganizationDigests returns those of the catalog's organizations.
func (s *Store) OrganizationDigests(ctx context.Context) (Digests, error) {
	rows, err := s.queries.OrganizationListDigests(ctx)
	digests := make(Digests, len(rows))
	for _, row := range rows {
		digests[row.ID] = row.Digest
	}
	return digests, failed("read the catalog's organizations", err)
}

// ClusterDigests returns those of the catalog's clusters.
func (s *Store) ClusterDigests(ctx context.Context) (Digests, error) {
	rows, err := s.queries.ClusterListDigests(ctx)
	digests := make(Digests, len(rows))
	for _, row := range rows {
		digests[row.ID] = row.Digest
	}
	return digests, failed("read the catalog's clusters", err)
}

// PutOrganizations adds or overwrites organizations.
func (s *Store) PutOrganizations(ctx context.Context, organizations []fleet.Organization, digest func(fleet.Organization) int64) (err error) {
	rows := make([]db.OrganizationUpsertParams, len(organizations))
	for i, o := range organizations {
		rows[i] = db.OrganizationUpsertParams{
			ID: o.ID, Name: o.Name, Alias: o.Alias, ListedPublicly: o.ListedPublicly, System: o.System, Live: o.Live(),
			Created: o.Created, Deleted: o.Deleted, Digest: new(digest(o)),
		}
	}
	s.queries.OrganizationUpsert(ctx, rows).Exec(func(_ int, rowErr error) { err = cmp.Or(err, rowErr) })
	return failed("write organizations", err)
}

// Clusters returns those among these that the catalog has, by id.
func (s *Store) Clusters(ctx context.Context, ids []uuid.UUID) (map[uuid.UUID]fleet.Cluster, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	clusters, err := s.shared.Clusters(ctx, ids)
	byID := make(map[uuid.UUID]fleet.Cluster, len(clusters))
	for _, cluster := range clusters {
		byID[cluster.ID] = cluster
	}
	return byID, err
}

// AllClusters returns every one that the catalog has ever had, the system organization's too.
func (s *Store) AllClusters(ctx context.Context) ([]fleet.Cluster, error) {
	return s.shared.Clusters(ctx, nil)
}

// Pools returns the live ones of each of these clusters.
func (s *Store) Pools(ctx context.Context, clusters []uuid.UUID) (map[uuid.UUID][]fleet.Pool, error) {
	rows, err := s.queries.NodePoolListByClusters(ctx, clusters)
	pools := map[uuid.UUID][]fleet.Pool{}
	for _, p := range rows {
		pools[p.ClusterID] = append(pools[p.ClusterID], fleet.Pool{
			ID:            p.ID,
			Name:          p.Name,
			Worker:        p.Worker,
			MachineType:   p.MachineType,
			AutoscaleMin:  p.AutoscaleMin,
			AutoscaleMax:  p.AutoscaleMax,
			Status:        p.Status,
			StatusMessage: p.StatusMessage,
		})
	}
	return pools, failed("read the catalog's pools", err)
}

// PutClusters adds or overwrites clusters. Whatever else is in them than their contents is marked deleted.
func (s *Store) PutClusters(ctx context.Context, clusters []fleet.Cluster, contents map[uuid.UUID]fleet.Contents, digest func(fleet.Cluster) int64) (err error) {
	rows := make([]db.ClusterUpsertParams, len(clusters))
	ids := make([]uuid.UUID, len(clusters))
	for i, c := range clusters {
		size := contents[c.ID].Size()
		ids[i] = c.ID
		rows[i] = db.ClusterUpsertParams{
			ID: c.ID, OrganizationID: c.OrganizationID, Name: c.Name, Region: c.Region, RequestedVersion: c.RequestedVersion,
			System: c.System, Live: c.Live, Created: c.Created, Deleted: c.Deleted,
			Status: string(c.Status), StatusMessage: c.StatusMessage, NeedsAttention: c.NeedsAttention(), NeedsAttentionSince: c.NeedsAttentionSince,
			Cause: fleet.OrNil(string(c.Cause)), CauseDetail: fleet.OrNil(c.Detail), CauseSince: c.CauseSince, Muted: c.Muted, SyncError: c.SyncError,
			ShootUID: c.ShootUID, ShootVersion: c.ShootVersion, Seed: c.Seed,
			Scheduled: c.Scheduled, Counted: c.Counted, Unaccounted: c.Unaccounted, Monitored: c.Monitored, UpSince: c.UpSince,
			Ready: c.Ready, Updating: c.Updating, SyncEvent: fleet.OrNil(c.SyncEvent), SyncStatus: fleet.OrNil(c.SyncStatus), Changed: c.Changed,
			NodePools: size.NodePools, AutoscaleMin: size.AutoscaleMin, AutoscaleMax: size.AutoscaleMax,
			Projects: size.Projects, Namespaces: size.Namespaces, NamespaceProject: contents[c.ID].NamespaceProject, Digest: new(digest(c)),
		}
	}
	s.queries.ClusterUpsert(ctx, rows).Exec(func(_ int, rowErr error) { err = cmp.Or(err, rowErr) })
	if err != nil {
		return failed("write clusters", err)
	}
	return failed("write the clusters' contents", s.putContents(ctx, ids, contents))
}

func (s *Store) putContents(ctx context.Context, clusters []uuid.UUID, contents map[uuid.UUID]fleet.Contents) error {
	pools := db.NodePoolReplaceParams{Clusters: clusters}
	projects := db.ProjectReplaceParams{Clusters: clusters}
	var spaces db.NamespaceReplaceParams
	for _, cluster := range clusters {
		for _, p := range contents[cluster].Pools {
			pools.Ids = append(pools.Ids, p.ID)
			pools.ClusterIds = append(pools.ClusterIds, cluster)
			pools.Names = append(pools.Names, p.Name)
			pools.Workers = append(pools.Workers, p.Worker)
			pools.MachineTypes = append(pools.MachineTypes, fleet.OrZero(p.MachineType))
			pools.Minimums = append(pools.Minimums, p.AutoscaleMin)
			pools.Maximums = append(pools.Maximums, p.AutoscaleMax)
			pools.Statuses = append(pools.Statuses, p.Status)
			pools.StatusMessages = append(pools.StatusMessages, p.StatusMessage)
		}
		for _, p := range contents[cluster].Projects {
			projects.Ids = append(projects.Ids, p.ID)
			projects.ClusterIds = append(projects.ClusterIds, cluster)
			projects.Names = append(projects.Names, p.Name)
			projects.Aliases = append(projects.Aliases, p.Alias)
		}
		if contents[cluster].NamespaceProject == nil {
			addNamespaces(&spaces, cluster, contents[cluster].Namespaces)
		}
	}
	// After one fails, the others only say that the transaction has.
	return cmp.Or(s.queries.NodePoolReplace(ctx, pools), s.queries.ProjectReplace(ctx, projects), s.queries.NamespaceReplace(ctx, spaces))
}

func addNamespaces(to *db.NamespaceReplaceParams, cluster uuid.UUID, namespaces []fleet.Namespace) {
	to.Clusters = append(to.Clusters, cluster)
	for _, n := range namespaces {
		to.Ids = append(to.Ids, n.ID)
		to.ClusterIds = append(to.ClusterIds, cluster)
		to.ProjectIds = append(to.ProjectIds, n.ProjectID)
		to.Names = append(to.Names, n.Name)
		to.NamesOnCluster = append(to.NamesOnCluster, n.NameOnCluster)
		to.HashedNames = append(to.HashedNames, n.HashedName)
		to.Ambiguous = append(to.Ambiguous, n.Ambiguous)
		to.Summed = append(to.Summed, n.Summed)
	}
}

// putNamed makes a cluster's namespaces those that its shoot has named. If the
// shoot could not, the last known rows stay, and their count becomes unknown.
func (s *Store) putNamed(ctx context.Context, cluster uuid.UUID, named *fleet.NamedNamespaces) error {
	count := db.ClusterSetNamespacesParams{ID: cluster}
	if named != nil {
		var spaces db.NamespaceReplaceParams
		addNamespaces(&spaces, cluster, named.Rows)
		// A tenant chooses the names, so the deleted rows need a limit too.
		oldest := db.NamespaceForgetOldestParams{ClusterID: cluster, Keep: fleet.MaxNamespaces}
		if err := cmp.Or(s.queries.NamespaceReplace(ctx, spaces), s.queries.NamespaceForgetOldest(ctx, oldest)); err != nil {
			return err
		}
		count.Namespaces = &named.Count
	}
	return s.queries.ClusterSetNamespaces(ctx, count)
}

// MarkGone marks the organizations and clusters as deleted, because the source has no trace of them.
func (s *Store) MarkGone(ctx context.Context, organizations, clusters []uuid.UUID) error {
	return failed("mark what is gone", cmp.Or(
		s.queries.OrganizationMarkGone(ctx, organizations),
		s.queries.ClusterMarkGone(ctx, db.ClusterMarkGoneParams{Ids: clusters, Status: string(fleet.Deleted)})))
}

// AnalyzeCatalog refreshes the planner's statistics, which autovacuum would do only a minute later.
func (s *Store) AnalyzeCatalog(ctx context.Context) error {
	return failed("analyze the catalog", s.queries.CatalogAnalyze(ctx))
}
