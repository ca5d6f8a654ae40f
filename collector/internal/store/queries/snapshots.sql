-- The three writes share a fence: `attempted` only moves forward. River does not
-- stop a worker that was paused and wakes after another has done its job.

-- name: SnapshotStore :one
-- One statement, so that a snapshot is stored whole or not at all.
WITH stored AS (
    INSERT INTO tenant.cluster_snapshots AS s (
        cluster_id, observed, attempted, nodes, nodes_ready, pods, pods_source,
        pods_allocatable, cpu_allocatable_m, memory_allocatable_mi)
    SELECT c.id, @observed::timestamptz, @observed::timestamptz, @nodes::integer, @nodes_ready::integer,
           sqlc.narg(pods)::integer, sqlc.narg(pods_source)::text, sqlc.narg(pods_allocatable)::integer,
           sqlc.narg(cpu_allocatable_m)::bigint, sqlc.narg(memory_allocatable_mi)::bigint
    FROM tenant.clusters c
    WHERE c.id = @cluster_id AND c.deleted IS NULL
    ON CONFLICT (cluster_id) DO UPDATE SET
        observed = excluded.observed, attempted = excluded.attempted,
        nodes = excluded.nodes, nodes_ready = excluded.nodes_ready,
        pods = excluded.pods, pods_source = excluded.pods_source, pods_allocatable = excluded.pods_allocatable,
        cpu_allocatable_m = excluded.cpu_allocatable_m, memory_allocatable_mi = excluded.memory_allocatable_mi,
        last_error = NULL, last_error_kind = NULL, last_error_at = NULL, failures = 0, failing_since = NULL
    WHERE greatest(s.attempted, s.observed) < excluded.attempted
    RETURNING s.observed
), pools AS (
    INSERT INTO tenant.node_pool_snapshots (node_pool_id, observed, nodes, nodes_ready)
    SELECT unnest(@pool_ids::uuid[]), stored.observed, unnest(@pool_nodes::integer[]), unnest(@pool_nodes_ready::integer[])
    FROM stored
    ON CONFLICT (node_pool_id) DO UPDATE SET
        observed = excluded.observed, nodes = excluded.nodes, nodes_ready = excluded.nodes_ready
), spaces AS (
    INSERT INTO tenant.namespace_snapshots (namespace_id, observed, pods)
    SELECT unnest(@namespace_ids::uuid[]), stored.observed, unnest(@namespace_pods::integer[])
    FROM stored
    ON CONFLICT (namespace_id) DO UPDATE SET observed = excluded.observed, pods = excluded.pods
)
SELECT count(*) FROM stored;

-- name: SnapshotRecordFailure :execrows
INSERT INTO tenant.cluster_snapshots AS s (cluster_id, attempted, last_error, last_error_kind, last_error_at, failures, failing_since)
SELECT c.id, @attempted::timestamptz, @message::text, @kind::text, now(), 1, now()
FROM tenant.clusters c
WHERE c.id = @cluster_id AND c.deleted IS NULL
ON CONFLICT (cluster_id) DO UPDATE SET
    attempted = excluded.attempted, last_error = excluded.last_error, last_error_kind = excluded.last_error_kind,
    last_error_at = excluded.last_error_at, failures = s.failures + 1,
    failing_since = coalesce(s.failing_since, excluded.failing_since)
WHERE greatest(s.attempted, s.observed) < excluded.attempted;

-- name: SnapshotRecordHibernation :execrows
INSERT INTO tenant.cluster_snapshots AS s (cluster_id, attempted)
SELECT c.id, @attempted::timestamptz
FROM tenant.clusters c
WHERE c.id = @cluster_id AND c.deleted IS NULL
ON CONFLICT (cluster_id) DO UPDATE SET
    attempted = excluded.attempted,
    last_error = NULL, last_error_kind = NULL, last_error_at = NULL, failures = 0, failing_since = NULL
WHERE greatest(s.attempted, s.observed) < excluded.attempted;

-- name: SnapshotGetOldestAge :one
-- Of the ready, awake clusters that have a snapshot. No row if there is none.
SELECT extract(epoch FROM now() - min(observed))::double precision
FROM tenant.fleet_cluster_states
HAVING count(observed) > 0;

-- name: SnapshotCountByPodsSource :many
SELECT coalesce(pods_source, '')::text AS pods_source, count(*) AS clusters
FROM tenant.fleet_cluster_states
WHERE counted
GROUP BY 1;
