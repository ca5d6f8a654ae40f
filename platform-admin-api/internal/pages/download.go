package pages

import (
	"cmp"
	"context"
	"mime"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/fleetstore"
	"github.com/fleetview-dev/fleetview/internal/paging"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
)

// download is a list as a CSV file. Its ids are fixed first, so no row is skipped
// or repeated. The rows then follow in batches, and neither a connection
// to the database nor another report waits for a slow visitor.
type download[Row any, ID comparable] struct {
	name    string
	columns []column[Row]
	ids     func(context.Context, *store.Reader) ([]ID, error)
	rows    func(*store.Reader, context.Context, []ID) ([]Row, error)
	// seen may be nil. It returns when a row's own Shoot was read, if it has one.
	seen func(Row) *time.Time
}

// dated is a row, with the time at which its facts were read from Gardener. That is nil if it never was.
type dated[Row any] struct {
	row  Row
	read *time.Time
	age  *int64
}

func datedColumns[Row any](own []column[Row]) (all []column[dated[Row]]) {
	for _, c := range own {
		all = append(all, column[dated[Row]]{c.name, func(d dated[Row]) string { return c.value(d.row) }})
	}
	return append(all,
		column[dated[Row]]{"gardener_observed", func(d dated[Row]) string { return instant(d.read) }},
		column[dated[Row]]{"gardener_age_seconds", func(d dated[Row]) string { return whole(d.age) }})
}

func (s site) clustersCSV(w http.ResponseWriter, r *http.Request) {
	download[fleetstore.ClusterState, uuid.UUID]{
		name: "clusters", columns: clusterColumns, rows: (*store.Reader).ClustersByID, seen: func(c fleetstore.ClusterState) *time.Time { return c.ShootSeen },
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
			return ids, writeCaveats(ctx, w.Header(), selection, len(ids) == 0)
		},
	}.serve(s, w, r)
}

// writeCaveats puts into headers what the page says above its list.
func writeCaveats(ctx context.Context, header http.Header, selection store.Selection, empty bool) error {
	unsearched, err := selection.Unsearched(ctx)
	for name, count := range map[string]int64{
		"Fleetview-Clusters-Namespaces-Unsearched": unsearched.Namespaces, "Fleetview-Clusters-Unsearched": unsearched.Facts,
		"Fleetview-Clusters-Version-Unknown": unsearched.Versions,
	} {
		if count > 0 {
			header.Set(name, strconv.FormatInt(count, 10))
		}
	}
	if err != nil || !empty {
		return err
	}
	why, err := selection.WhyEmpty(ctx)
	writeWhyEmpty(header, why)
	return err
}

func writeWhyEmpty(header http.Header, why store.EmptyReason) {
	if why.Reason != "" {
		header.Set("Fleetview-Empty-Reason", mime.QEncoding.Encode("utf-8", why.Sentences()))
	}
}

func (s site) organizationsCSV(w http.ResponseWriter, r *http.Request) {
	download[fleetstore.OrganizationSummary, uuid.UUID]{
		name: "organizations", columns: organizationColumns,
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
			writeWhyEmpty(w.Header(), why)
			return nil, err
		},
	}.serve(s, w, r)
}

func (d download[Row, ID]) serve(s site, w http.ResponseWriter, r *http.Request) {
	ids, err := store.Read(r.Context(), s.Database, func(ctx context.Context, reader *store.Reader) ([]ID, error) {
		if err := reader.Heavy(); err != nil {
			return nil, err
		}
		return d.ids(ctx, reader)
	})
	if err != nil {
		s.fail(w, r, err)
		return
	}
	s.sendCSV(w, r, d.name, func(yield func([]byte, error) bool) {
		if !yield(encodeHeading(datedColumns(d.columns)), nil) {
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
		batch := make([]dated[Row], len(rows))
		for i, row := range rows {
			if batch[i] = (dated[Row]{row: row, read: reader.GardenRead()}); d.seen != nil {
				batch[i].read = cmp.Or(d.seen(row), batch[i].read)
			}
			if read := batch[i].read; read != nil {
				batch[i].age = new(int64(max(0, reader.Now.Sub(*read).Seconds())))
			}
		}
		return encodeRows(datedColumns(d.columns), batch), err
	})
}
