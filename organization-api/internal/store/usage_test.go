package store_test

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/history"
	"github.com/fleetview-dev/fleetview/organization-api/internal/caller"
	"github.com/fleetview-dev/fleetview/organization-api/internal/store"
)

func TestOnlyReportsWaitForReports(t *testing.T) {
	t.Parallel()
	db := pgtest.MigratedHost(t, pgtest.Health)
	pool, err := database.Connect(t.Context(), db.URL(database.LoginTenantAPI), database.Options{MaxConns: 8})
	require.NoError(t, err)
	defer pool.Close()
	s := store.New(pool)
	var admins []caller.Caller
	for i := range 5 {
		admins = append(admins, insertTenant(t, db, fmt.Sprint("tenant-", i), uuid.New(), "admin"))
	}

	// Each report stops in the middle of its transaction.
	begun := make(chan struct{}, 30)
	stalled, resume := context.WithCancel(t.Context())
	var reports sync.WaitGroup
	defer reports.Wait()
	defer resume()
	for i := range cap(begun) {
		reports.Go(func() {
			_, err := s.Usage(t.Context(), admins[i%len(admins)], func(now time.Time) (history.Span, error) {
				begun <- struct{}{}
				<-stalled.Done()
				return history.Month.Around(now), nil
			})
			assert.NoError(t, err)
		})
	}
	<-begun
	<-begun

	for _, admin := range admins {
		_, err := s.Listed(t.Context(), admin)
		require.NoError(t, err)
	}
}
