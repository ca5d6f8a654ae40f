package pages

import (
	"cmp"
	"context"
	"mime"
	"net/http"
	"slices"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/fleetstore"
	"github.com/fleetview-dev/fleetview/internal/paging"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/columns"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
)

// download is a list as a CSV file. Its ids are fixed first, so no row is skipped
// or repeated. The rows then follow in batches, and neither a connection
// to the database nor another report waits for a slow visitor.
type download[Row, ID any] struct {
	name    string
	columns columns.List[Row]
	ids     func(context.Context, *store.Reader) ([]ID, error)
	rows    func(*store.Reader, context.Context, []ID) ([]Row, error)
}

func (s site) clustersCSV(w http.ResponseWriter, r *http.Request) {
	download[fleetstore.ClusterState, uuid.UUID]{
		name: "clusters", columns: columns.Clusters, rows: (*store.Reader).ClustersByID,
		ids: func(ctx context.Context, reader *store.Reader) ([]uuid.UUID, error) {
			_, query, err := clusterQueryOf(r)
			if err != nil {
				return nil, err
			}
			selection, err := reader.Select(ctx, query)
			if err != nil {
				return nil, err
			}
			ids, err := selection.IDs(ctx)
			if err != nil {
				return nil, err
			}
			said, err := selection.Caveats(ctx, len(ids) == 0)
			return ids, cmp.Or(err, s.caveats(w).addOfSearch(said))
		},
	}.serve(s, w, r)
}

func (c caveats) addWhyEmpty(why store.EmptyReason) {
	if why.Reason != "" {
		c.addText(why.Sentences())
		c.header.Set("Fleetview-Empty-Reason", mime.QEncoding.Encode("utf-8", why.Sentences()))
	}
}

func (s site) organizationsCSV(w http.ResponseWriter, r *http.Request) {
	download[fleetstore.OrganizationSummary, uuid.UUID]{
		name: "organizations", columns: columns.Organizations,
		rows: func(reader *store.Reader, ctx context.Context, ids []uuid.UUID) ([]fleetstore.OrganizationSummary, error) {
			return reader.OrganizationsByID(ctx, ids, false)
		},
		ids: func(ctx context.Context, reader *store.Reader) ([]uuid.UUID, error) {
			_, query, err := organizationQueryOf(r)
			if err != nil {
				return nil, err
			}
			ids, err := reader.OrganizationIDs(ctx, query)
			if err != nil || len(ids) > 0 {
				return ids, err
			}
			why, err := reader.WhyNoOrganizations(ctx, query)
			s.caveats(w).addWhyEmpty(why)
			return nil, err
		},
	}.serve(s, w, r)
}

func (d download[Row, ID]) serve(s site, w http.ResponseWriter, r *http.Request) {
	ids, err := store.Read(r.Context(), s.Database, func(ctx context.Context, reader *store.Reader) ([]ID, error) {
		if err := reader.Heavy(); err != nil {
			return nil, err
		}
		if err := s.caveats(w).addGeneral(reader, true); err != nil {
			return nil, err
		}
		ids, err := d.ids(ctx, reader)
		if err == nil {
			d.name, err = fileName(ctx, reader, here(r), d.name)
		}
		return ids, err
	})
	if err != nil {
		s.fail(w, r, err)
		return
	}
	s.sendCSV(w, r, d.name, func(yield func([]byte, error) bool) {
		if !yield(d.columns.EncodeHeading(), nil) {
			return
		}
		for batch := range slices.Chunk(ids, paging.MaxSize) {
			if !yield(d.read(r.Context(), s, batch)) {
				return
			}
		}
	})
}

func (d download[Row, ID]) read(ctx context.Context, s site, ids []ID) ([]byte, error) {
	return store.Read(ctx, s.Database, func(ctx context.Context, reader *store.Reader) ([]byte, error) {
		if err := reader.Heavy(); err != nil {
			return nil, err
		}
		rows, err := d.rows(reader, ctx, ids)
		return d.columns.EncodeRows(rows, reader.Freshness), err
	})
}
