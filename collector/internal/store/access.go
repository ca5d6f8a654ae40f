package store

import (
	"context"
	"errors"
	"strings"
)

// written are the tables without which no collection can be stored.
var written = []string{
	"fleetview.cluster_snapshots", "fleetview.node_pool_snapshots", "fleetview.namespace_snapshots", "fleetview.worker_heartbeats",
	"fleetview_river.river_job",
}

// DeniedError names the tables that the collector's role may not write.
type DeniedError []string

func (e DeniedError) Error() string {
	return "the collector's role may not write " + strings.Join(e, ", ")
}

// CheckWritable returns nil if this connection could store a collection. It writes nothing.
func (s *Store) CheckWritable(ctx context.Context) error {
	switch access, err := s.queries.WriteAccessGet(ctx, written); {
	case err != nil:
		return failed("reach a database that takes writes", err)
	case access.ReadOnly:
		return errors.New("the database is a standby, or set to read-only")
	case len(access.Denied) > 0:
		return DeniedError(access.Denied)
	}
	return nil
}
