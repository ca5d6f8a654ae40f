package store

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/e2e/staff/sample"
	"github.com/fleetview-dev/fleetview/dev/fundamentdb"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/paging"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// Rows are counted in place of time, which a busy machine would distort.
func TestAPageInDefaultOrderReadsOnlyItsOwnRows(t *testing.T) {
	const clusters, pageSize = 3000, 5
	for _, organizations := range []int{1, 300, clusters} {
		fleet := &sample.Fleet{Heartbeats: sample.Beating()}
		for i := range organizations {
			fleet.Organization(fmt.Sprint("org-", i), "")
		}
		for i := range clusters {
			fleet.Cluster(fleet.Organizations[i%organizations], &fundamentdb.Cluster{Name: fmt.Sprint("cluster-", i)}, &sample.Shoot{}, &sample.Snapshot{})
		}
		db := pgtest.New(t)
		require.NoError(t, fleet.Insert(t.Context(), db.Admin))
		require.NoError(t, db.Exec(t.Context(), "ANALYZE"))

		rows, err := Read(t.Context(), NewDatabase(db.Pool(t, database.LoginStaffAPI), time.Minute), func(_ context.Context, r *Reader) (rows int, err error) {
			first, err := r.Clusters(t.Context(), ClusterQuery{}, paging.Page{Size: pageSize})
			require.NoError(t, err)
			second, err := r.Clusters(t.Context(), ClusterQuery{}, paging.Page{Size: pageSize, Token: first.Next})
			require.NoError(t, err)
			require.Len(t, second.Clusters, pageSize)
			err = r.Tx.QueryRow(t.Context(), "SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_xact_user_tables").Scan(&rows)
			return rows, err
		})
		require.NoError(t, err)
		assert.Positive(t, rows)
		assert.Less(t, rows, clusters/10, "with %d organizations", organizations)
	}
}
