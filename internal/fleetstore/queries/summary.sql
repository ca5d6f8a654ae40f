-- name: WorkerList :many
SELECT name, beat, coalesce(interval_seconds, 0)::integer AS interval_seconds, mock, central, fault, overdue, now()::timestamptz AS now
FROM fleetview.worker_states;

-- name: OrganizationCountLive :one
SELECT count(*) FROM fleetview.organizations WHERE live;

-- name: FindingCountOpenByKind :many
SELECT kind, count(*) AS findings FROM fleetview.drift_findings WHERE resolved IS NULL GROUP BY kind;

-- name: FindingCountUnowned :one
SELECT count(*) FROM fleetview.finding_states WHERE resolved IS NULL AND NOT owned;

-- name: UnjudgedCount :one
SELECT count(*) FROM fleetview.unjudged_differences;

-- ClusterGroupList sums live clusters by every property that a summary is broken
-- down by, so that one pass over the fleet serves all breakdowns. With
-- organization_ids it covers those organizations, each apart.
-- name: ClusterGroupList :many
SELECT CASE WHEN sqlc.narg(organization_ids)::uuid[] IS NULL THEN '00000000-0000-0000-0000-000000000000'
            ELSE organization_id END::uuid AS organization_id,
       status, counted, monitored, stale,
       coalesce(region, '')::text AS region,
       coalesce(shoot_version, '')::text AS version,
       coalesce(pods_source, '')::text AS pods_source,
       coalesce(failure_kind, '')::text AS failure_kind,
       coalesce(CASE WHEN @every_seed::boolean OR failure_kind IS NOT NULL OR needs_attention THEN seed END, '')::text AS seed,
       coalesce(cause, '')::text AS cause, (muted AND needs_attention)::boolean AS muted,
       count(*) AS clusters,
       sum(projects)::bigint AS projects,
       count(namespaces) AS clusters_with_namespaces,
       coalesce(sum(namespaces), 0)::bigint AS namespaces,
       count(nodes) AS clusters_with_nodes,
       count(pods) AS clusters_with_pods,
       count(pods_allocatable) AS clusters_with_pods_allocatable,
       count(cpu_allocatable_m) AS clusters_with_cpu,
       count(memory_allocatable_mi) AS clusters_with_memory,
       coalesce(sum(nodes), 0)::bigint AS nodes,
       coalesce(sum(nodes_ready), 0)::bigint AS nodes_ready,
       coalesce(sum(pods), 0)::bigint AS pods,
       coalesce(sum(pods_allocatable), 0)::bigint AS pods_allocatable,
       coalesce(sum(cpu_allocatable_m), 0)::bigint AS cpu_allocatable_m,
       coalesce(sum(memory_allocatable_mi), 0)::bigint AS memory_allocatable_mi,
       -- Go's zero time stands for NULL, which sqlc cannot type on an aggregate.
       coalesce(min(observed), '0001-01-01 00:00Z')::timestamptz AS oldest_observed,
       coalesce(min(failing_since), '0001-01-01 00:00Z')::timestamptz AS failing_since,
       coalesce(min(failure), '')::text AS failure,
       coalesce(min(needs_attention_since), '0001-01-01 00:00Z')::timestamptz AS trouble_since,
       coalesce(min(cause_detail), '')::text AS detail
FROM fleetview.cluster_states
WHERE live AND (sqlc.narg(organization_ids)::uuid[] IS NULL OR organization_id = ANY (sqlc.narg(organization_ids)::uuid[]))
GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12;
