package faults_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/tcprelay"
)

func TestEverythingGoesOnWhenOpenConnectionsGoSilent(t *testing.T) {
	t.Parallel()
	for name, poolMode := range map[string]string{"directly": "", "behind PgBouncer": "transaction"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db := *pgtest.New(t)
			if poolMode != "" {
				pooled, stop, err := db.BehindPgBouncer(t.Context(), poolMode)
				require.NoError(t, err)
				t.Cleanup(stop)
				db.Database = pooled
			}
			line := tcprelay.New(t, db.Address())
			db.Database = db.At(line.Address)
			p := startPlatform(t, &db)

			// The silence begins while a transaction of the collector holds the lock that every sync needs.
			holdUp, err := p.Admin.Begin(t.Context())
			require.NoError(t, err)
			_, err = holdUp.Exec(t.Context(), "LOCK fleetview.seeds")
			require.NoError(t, err)
			p.Await(`SELECT count(*) > 0 FROM pg_locks JOIN pg_database d ON d.oid = database
				WHERE datname = current_database() AND relation = 'fleetview.seeds'::regclass AND NOT granted`)
			line.SilenceAfter(0)
			silenced := time.Now()
			require.NoError(t, holdUp.Rollback(t.Context()))

			p.awaitWork(platformClusters)
			t.Logf("every worker went on after %s", time.Since(silenced).Round(time.Second))
			p.awaitRecovery()
		})
	}
}
