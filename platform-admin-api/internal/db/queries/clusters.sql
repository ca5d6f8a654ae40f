-- name: ClusterListByIDs :many
SELECT c.id, c.name, c.organization_id, c.organization_name, c.organization_live,
       c.region, c.requested_version, c.created, c.deleted, c.live,
       c.shoot_uid, c.shoot_version, c.seed, c.status, c.status_message, c.needs_attention, c.needs_attention_since,
       c.counted, c.stale, c.failure_kind,
       n.attempted, n.observed, n.nodes, n.nodes_ready, n.pods, n.pods_source, n.pods_allocatable, n.cpu_allocatable_m,
       n.memory_allocatable_mi, n.last_error, n.last_error_kind, n.last_error_at, n.failing_since,
       pools.node_pools, pools.autoscale_min, pools.autoscale_max, contents.projects, contents.namespaces
FROM tenant.fleet_cluster_states c
LEFT JOIN tenant.cluster_snapshots n ON n.cluster_id = c.id
CROSS JOIN LATERAL (
    SELECT count(*) AS node_pools, coalesce(sum(p.autoscale_min), 0)::bigint AS autoscale_min,
           coalesce(sum(p.autoscale_max), 0)::bigint AS autoscale_max
    FROM tenant.node_pools p WHERE p.cluster_id = c.id AND p.deleted IS NULL
) AS pools
CROSS JOIN LATERAL (
    SELECT count(*) AS projects,
           coalesce(sum((SELECT count(*) FROM tenant.namespaces s WHERE s.project_id = p.id AND s.deleted IS NULL)), 0)::bigint AS namespaces
    FROM tenant.projects p WHERE p.cluster_id = c.id AND p.deleted IS NULL
) AS contents
WHERE c.id = ANY (@ids::uuid[]);

-- name: ShootGetByUID :one
SELECT uid, name, namespace, kubernetes_version, region, seed, hibernated, healthy, unhealthy_since, created, last_seen
FROM tenant.gardener_shoots WHERE uid = @uid;

-- name: NodePoolListByCluster :many
SELECT p.id, p.name, p.machine_type, p.autoscale_min, p.autoscale_max, n.nodes, n.nodes_ready, n.observed
FROM tenant.node_pools p
LEFT JOIN tenant.node_pool_snapshots n ON n.node_pool_id = p.id
WHERE p.cluster_id = @cluster_id AND p.deleted IS NULL
ORDER BY p.name, p.id;

-- name: ProjectListByCluster :many
SELECT id, name, alias FROM tenant.projects WHERE cluster_id = @cluster_id AND deleted IS NULL ORDER BY name, id;

-- name: NamespaceListByCluster :many
SELECT s.id, s.name, p.id AS project_id, p.name AS project_name, n.pods, n.observed
FROM tenant.projects p
JOIN tenant.namespaces s ON s.project_id = p.id AND s.deleted IS NULL
LEFT JOIN tenant.namespace_snapshots n ON n.namespace_id = s.id
WHERE p.cluster_id = @cluster_id AND p.deleted IS NULL
ORDER BY s.name, s.id;
