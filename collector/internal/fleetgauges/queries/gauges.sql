-- name: HeartbeatList :many
SELECT name, overdue, (beat IS NOT NULL)::boolean AS reported,
       coalesce(extract(epoch FROM now() - beat), 0)::float8 AS age_seconds,
       coalesce(interval_seconds, 0)::float8 AS interval_seconds
FROM tenant.fleet_heartbeats;

-- name: FleetContentsGet :one
SELECT organizations, projects, namespaces FROM tenant.fleet_contents;

-- name: ClusterGroupList :many
SELECT status, counted, stale,
       coalesce(seed, '')::text AS seed,
       coalesce(shoot_version, '')::text AS version,
       coalesce(failure_kind, '')::text AS failure_kind,
       count(*) AS clusters
FROM tenant.fleet_cluster_states
WHERE live
GROUP BY 1, 2, 3, 4, 5, 6;

-- A sum is -1 if there are ready, awake clusters and none of them has the number.
-- name: UsageGet :one
SELECT coalesce(sum(nodes), -least(count(*), 1))::bigint AS nodes,
       coalesce(sum(nodes_ready), -least(count(*), 1))::bigint AS nodes_ready,
       coalesce(sum(pods), -least(count(*), 1))::bigint AS pods,
       coalesce(sum(pods) FILTER (WHERE pods_source IN ('tenant-metrics', 'kube-state-metrics')), 0)::bigint AS exact_pods,
       coalesce(sum(pods_allocatable), -least(count(*), 1))::bigint AS pods_allocatable,
       coalesce(sum(cpu_allocatable_m), -least(count(*), 1))::bigint AS cpu_allocatable_m,
       coalesce(sum(memory_allocatable_mi), -least(count(*), 1))::bigint AS memory_allocatable_mi,
       count(*) FILTER (WHERE nodes IS NULL) AS unmeasured
FROM tenant.fleet_cluster_states
WHERE live AND counted;

-- name: DriftFindingCountOpen :many
SELECT kind, count(*) AS findings FROM tenant.drift_findings WHERE resolved IS NULL GROUP BY kind;
