package pages

import (
	"cmp"
	"context"
	"iter"
	"mime"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/paging"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
)

// download is a list as a CSV file. Its ids are fixed first, so no row is skipped
// or repeated. The rows then follow in batches, and no connection to the
// database waits for a slow visitor.
type download[Row any] struct {
	name    string
	columns []column[Row]
	ids     func(context.Context, *store.Reader) ([]uuid.UUID, error)
	rows    func(*store.Reader, context.Context, []uuid.UUID) ([]Row, error)
	// seen may be nil. It returns when a row's own Shoot was read, if it has one.
	seen func(Row) *time.Time
}

// dated is a row, with the time at which its facts were read from Gardener. That is nil if it never was.
type dated[Row any] struct {
	row  Row
	read *time.Time
	age  *int64
}

// withAges takes seen as a download has it.
func withAges[Row any](reader *store.Reader, rows []Row, seen func(Row) *time.Time) []dated[Row] {
	all := make([]dated[Row], len(rows))
	for i, row := range rows {
		if all[i] = (dated[Row]{row: row, read: reader.GardenRead()}); seen != nil {
			all[i].read = cmp.Or(seen(row), all[i].read)
		}
		if read := all[i].read; read != nil {
			all[i].age = new(int64(max(0, reader.Now.Sub(*read).Seconds())))
		}
	}
	return all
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
	download[fleet.ClusterState]{
		name: "clusters", columns: clusterColumns, rows: (*store.Reader).ClustersByID, seen: func(c fleet.ClusterState) *time.Time { return c.ShootSeen },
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
	download[fleet.OrganizationSummary]{
		name: "organizations", columns: organizationColumns,
		rows: func(reader *store.Reader, ctx context.Context, ids []uuid.UUID) ([]fleet.OrganizationSummary, error) {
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

func (d download[Row]) serve(s site, w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), s.Timeout)
	defer cancel()
	ids, err := store.Read(ctx, s.Pool, func(reader *store.Reader) ([]uuid.UUID, error) { return d.ids(ctx, reader) })
	if err != nil {
		s.fail(ctx, w, r, err)
		return
	}
	sendCSV(s, w, r, d.name, datedColumns(d.columns), func(yield func([]dated[Row], error) bool) {
		for batch := range slices.Chunk(ids, paging.MaxSize) {
			if !yield(d.read(r.Context(), s, batch)) {
				return
			}
		}
	})
}

func (d download[Row]) read(ctx context.Context, s site, ids []uuid.UUID) ([]dated[Row], error) {
	ctx, cancel := context.WithTimeout(ctx, s.Timeout)
	defer cancel()
	return store.Read(ctx, s.Pool, func(reader *store.Reader) ([]dated[Row], error) {
		rows, err := d.rows(reader, ctx, ids)
		return withAges(reader, rows, d.seen), err
	})
}

// inBatches is for a list that is in memory.
func inBatches[Row any](rows []Row) iter.Seq2[[]Row, error] {
	return func(yield func([]Row, error) bool) {
		for batch := range slices.Chunk(rows, paging.MaxSize) {
			if !yield(batch, nil) {
				return
			}
		}
	}
}
