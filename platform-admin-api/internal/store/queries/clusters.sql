-- name: ClusterListByIDs :many
SELECT sqlc.embed(c), state.organization_name, state.organization_live, state.stale, (state.namespaces IS NOT NULL)::boolean AS namespaces_known,
       (c.counted AND c.monitored AND n.observed IS NOT NULL AND state.observed IS NULL)::boolean AS outdated,
       n.attempted, n.observed, n.nodes, n.nodes_ready, n.pods, n.pods_source, n.pods_allocatable, n.cpu_allocatable_m,
       n.memory_allocatable_mi, n.pods_source_reason, n.pods_nodes_covered, n.nodes_unmatched, n.node_facts, g.last_seen,
       -- Go's zero time stands for NULL, which sqlc cannot type on an aggregate.
       (SELECT coalesce(min(u.due), '0001-01-01 00:00Z') FROM fleetview.forced_upgrades u WHERE u.cluster_id = c.id)::timestamptz AS next_expiry,
       EXISTS (SELECT FROM fleetview.forced_upgrades u WHERE u.cluster_id = c.id AND u.due IS NULL) AS unpredictable,
       n.last_error, n.last_error_kind, n.last_error_at, n.failing_since, n.failures
FROM fleetview.clusters c
JOIN fleetview.cluster_states state ON state.id = c.id
LEFT JOIN fleetview.cluster_snapshots n ON n.cluster_id = c.id
LEFT JOIN fleetview.gardener_shoots g ON g.uid = c.shoot_uid
WHERE c.id = ANY (@ids::uuid[]);

-- name: NodePoolSnapshotListByIDs :many
SELECT node_pool_id, observed, nodes, nodes_ready FROM fleetview.node_pool_snapshots WHERE node_pool_id = ANY (@ids::uuid[]);

-- name: NamespaceSnapshotListByIDs :many
SELECT namespace_id, observed, pods FROM fleetview.namespace_snapshots WHERE namespace_id = ANY (@ids::uuid[]);

-- name: HistoryObstacleList :many
SELECT unread_hours, obstacle FROM fleetview.history_turns WHERE cluster_id = @cluster_id AND obstacle <> '';

-- name: NodePoolCountAtMinimum :many
-- Only for the clusters whose last snapshot has all their pools.
SELECT p.cluster_id, count(*) FILTER (WHERE s.nodes <= p.autoscale_min)::integer AS at_minimum
FROM fleetview.node_pools p
JOIN fleetview.cluster_snapshots n ON n.cluster_id = p.cluster_id
LEFT JOIN fleetview.node_pool_snapshots s ON s.node_pool_id = p.id AND s.observed = n.observed
WHERE p.cluster_id = ANY (@ids::uuid[]) AND p.deleted IS NULL
GROUP BY p.cluster_id HAVING count(s.nodes) = count(*);

-- name: NameExists :one
SELECT (EXISTS (SELECT FROM fleetview.organizations WHERE live AND lower(@name::text) IN (lower(name), lower(alias)))
        OR EXISTS (SELECT FROM fleetview.cluster_states WHERE live AND lower(@name::text) IN (lower(name), lower(organization_name || '/' || name))))::boolean;

-- name: TagsListByClusters :many
SELECT cluster_id, tags FROM fleetview.cluster_tags WHERE cluster_id = ANY (@ids::uuid[]) AND ended IS NULL;

-- name: CheckListByClusters :many
SELECT cluster_id, results FROM fleetview.cluster_checks WHERE cluster_id = ANY (@ids::uuid[]);

-- name: TagsCountSeenLate :one
-- Each part of a life comes with the end of its first month in a report.
SELECT count(DISTINCT t.cluster_id) FROM (SELECT unnest(@ids::uuid[]) AS id, unnest(@ends::timestamptz[]) AS ended) AS month
JOIN fleetview.cluster_tags t ON t.cluster_id = month.id AND t.began = 'epoch' AND t.first_seen >= month.ended;
