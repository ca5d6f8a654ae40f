package pages

import (
	"context"
	"encoding/csv"
	"fmt"
	"iter"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/common/rpc"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/paging"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
)

// batchWriteTimeout is how long a visitor may take to receive one batch of rows.
const batchWriteTimeout = time.Minute

// download is a list as a CSV file. Its ids are fixed first, so no row is skipped
// or repeated. The rows then follow in batches, and no connection to the
// database waits for a slow visitor.
type download[Row any] struct {
	name    string
	columns []column[Row]
	ids     func(context.Context, *store.Reader) ([]uuid.UUID, error)
	rows    func(*store.Reader, context.Context, []uuid.UUID) ([]Row, error)
}

func (s site) clustersCSV(w http.ResponseWriter, r *http.Request) {
	download[fleet.ClusterState]{
		name: "clusters", columns: clusterColumns, rows: (*store.Reader).ClustersByID,
		ids: func(ctx context.Context, reader *store.Reader) ([]uuid.UUID, error) {
			_, query, err := clusterQueryOf(r)
			if err != nil {
				return nil, err
			}
			unsearched, err := reader.CountUnsearched(ctx, query)
			if err != nil {
				return nil, err
			}
			for header, count := range map[string]int64{"Fleetview-Clusters-Namespaces-Unsearched": unsearched.Namespaces, "Fleetview-Clusters-Unsearched": unsearched.Facts} {
				if count > 0 {
					w.Header().Set(header, strconv.FormatInt(count, 10))
				}
			}
			return reader.ClusterIDs(ctx, query)
		},
	}.serve(s, w, r)
}

func (s site) organizationsCSV(w http.ResponseWriter, r *http.Request) {
	download[fleet.OrganizationSummary]{
		name: "organizations", columns: organizationColumns, rows: (*store.Reader).OrganizationsByID,
		ids: func(ctx context.Context, reader *store.Reader) ([]uuid.UUID, error) {
			_, query := organizationQueryOf(r)
			return reader.OrganizationIDs(ctx, query)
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
	sendCSV(s, w, r, d.name, d.columns, func(yield func([]Row, error) bool) {
		for batch := range slices.Chunk(ids, paging.MaxSize) {
			if !yield(d.read(r.Context(), s, batch)) {
				return
			}
		}
	})
}

func (d download[Row]) read(ctx context.Context, s site, ids []uuid.UUID) ([]Row, error) {
	ctx, cancel := context.WithTimeout(ctx, s.Timeout)
	defer cancel()
	return store.Read(ctx, s.Pool, func(reader *store.Reader) ([]Row, error) { return d.rows(reader, ctx, ids) })
}

func sendCSV[Row any](s site, w http.ResponseWriter, r *http.Request, name string, columns []column[Row], batches iter.Seq2[[]Row, error]) {
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="%s-%s.csv"`, name, time.Now().UTC().Format("20060102-1504")))
	if err := streamCSV(w, columns, batches); err != nil {
		_ = rpc.SanitizeError(r.Context(), s.Logger, r.URL.Path, err) // for its log entry
		// Cutting the connection is the only way left to say that the file is not whole.
		panic(http.ErrAbortHandler)
	}
}

func streamCSV[Row any](w http.ResponseWriter, columns []column[Row], batches iter.Seq2[[]Row, error]) error {
	file, connection := csv.NewWriter(w), http.NewResponseController(w)
	send := func(records [][]string) error {
		if err := connection.SetWriteDeadline(time.Now().Add(batchWriteTimeout)); err != nil {
			return err
		}
		if err := file.WriteAll(records); err != nil {
			return err
		}
		return connection.Flush()
	}
	heading := make([]string, len(columns))
	for i, column := range columns {
		heading[i] = column.name
	}
	if err := send([][]string{heading}); err != nil {
		return err
	}
	for rows, err := range batches {
		if err != nil {
			return err
		}
		records := make([][]string, len(rows))
		for i, row := range rows {
			for _, column := range columns {
				records[i] = append(records[i], column.value(row))
			}
		}
		if err := send(records); err != nil {
			return err
		}
	}
	return nil
}
