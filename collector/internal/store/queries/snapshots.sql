-- The three writes share a fence: `attempted` only moves forward. River does not
-- stop a worker that was paused and wakes after another has done its job.
-- A time in the future is no fence: the clock has stepped back.

-- name: SnapshotStore :one
-- It returns whether it has stored the snapshot.
WITH stored AS (
    INSERT INTO fleetview.cluster_snapshots AS s (
        cluster_id, observed, attempted, nodes, nodes_ready, pods, pods_source,
        pods_allocatable, cpu_allocatable_m, memory_allocatable_mi, pods_source_reason, pods_nodes_covered, nodes_unmatched,
        node_facts, kubelet_versions)
    SELECT c.id, @observed::timestamptz, @observed::timestamptz, sqlc.narg(nodes)::integer, sqlc.narg(nodes_ready)::integer,
           sqlc.narg(pods)::integer, sqlc.narg(pods_source)::text, sqlc.narg(pods_allocatable)::integer,
           sqlc.narg(cpu_allocatable_m)::bigint, sqlc.narg(memory_allocatable_mi)::bigint, sqlc.narg(pods_source_reason)::text,
           sqlc.narg(pods_nodes_covered)::integer, @nodes_unmatched::integer, sqlc.narg(node_facts)::text::jsonb, @kubelet_versions::text[]
    FROM fleetview.clusters c WHERE c.id = @cluster_id AND c.live
    ON CONFLICT (cluster_id) DO UPDATE SET
        observed = excluded.observed, attempted = excluded.attempted,
        nodes = excluded.nodes, nodes_ready = excluded.nodes_ready,
        pods = excluded.pods, pods_source = excluded.pods_source, pods_allocatable = excluded.pods_allocatable,
        cpu_allocatable_m = excluded.cpu_allocatable_m, memory_allocatable_mi = excluded.memory_allocatable_mi,
        pods_source_reason = excluded.pods_source_reason, pods_nodes_covered = excluded.pods_nodes_covered, nodes_unmatched = excluded.nodes_unmatched,
        node_facts = excluded.node_facts, kubelet_versions = excluded.kubelet_versions,
        last_error = NULL, last_error_kind = NULL, last_error_at = NULL, failures = 0, failing_since = NULL
    WHERE (s.attempted BETWEEN excluded.attempted AND clock_timestamp() OR s.observed BETWEEN excluded.attempted AND clock_timestamp()) IS NOT TRUE
      -- Invented numbers never replace real ones.
      AND (excluded.pods_source IS DISTINCT FROM 'mock' OR s.pods_source = 'mock' OR s.observed IS NULL)
    RETURNING s.observed
), pools AS (
    INSERT INTO fleetview.node_pool_snapshots (node_pool_id, observed, nodes, nodes_ready)
    SELECT unnest(@pool_ids::uuid[]), stored.observed, unnest(@pool_nodes::integer[]), unnest(@pool_nodes_ready::integer[]) FROM stored
    ON CONFLICT (node_pool_id) DO UPDATE SET
        observed = excluded.observed, nodes = excluded.nodes, nodes_ready = excluded.nodes_ready
), spaces AS (
    INSERT INTO fleetview.namespace_snapshots (namespace_id, observed, pods)
    SELECT unnest(@namespace_ids::uuid[]), stored.observed, unnest(@namespace_pods::integer[]) FROM stored
    ON CONFLICT (namespace_id) DO UPDATE SET observed = excluded.observed, pods = excluded.pods
)
SELECT EXISTS (SELECT FROM stored);

-- name: SnapshotRecordFailure :execrows
INSERT INTO fleetview.cluster_snapshots AS s (cluster_id, attempted, last_error, last_error_kind, last_error_at, failures, failing_since)
SELECT c.id, @attempted::timestamptz, @message::text, @kind::text, now(), 1, now()
FROM fleetview.clusters c
WHERE c.id = @cluster_id AND c.live
ON CONFLICT (cluster_id) DO UPDATE SET
    attempted = excluded.attempted, last_error = excluded.last_error, last_error_kind = excluded.last_error_kind,
    last_error_at = excluded.last_error_at, failures = s.failures + 1,
    failing_since = coalesce(s.failing_since, excluded.failing_since)
WHERE (s.attempted BETWEEN excluded.attempted AND clock_timestamp() OR s.observed BETWEEN excluded.attempted AND clock_timestamp()) IS NOT TRUE;

-- name: SnapshotRecordNotAsked :execrows
INSERT INTO fleetview.cluster_snapshots AS s (cluster_id, attempted)
SELECT c.id, @attempted::timestamptz
FROM fleetview.clusters c
WHERE c.id = @cluster_id AND c.live
ON CONFLICT (cluster_id) DO UPDATE SET
    attempted = excluded.attempted,
    last_error = NULL, last_error_kind = NULL, last_error_at = NULL, failures = 0, failing_since = NULL
WHERE (s.attempted BETWEEN excluded.attempted AND clock_timestamp() OR s.observed BETWEEN excluded.attempted AND clock_timestamp()) IS NOT TRUE;

-- name: SnapshotGetOldestAge :one
-- Of the counted clusters that have a snapshot. No row if there is none.
SELECT extract(epoch FROM now() - min(observed))::double precision
FROM fleetview.cluster_states
HAVING count(observed) > 0;

-- name: SnapshotAnyReal :one
SELECT EXISTS (SELECT FROM fleetview.cluster_snapshots WHERE observed IS NOT NULL AND pods_source IS DISTINCT FROM 'mock')::boolean;
