-- name: ClusterListLive :many
SELECT c.id, c.name, o.name AS organization, coalesce(c.shoot_status, '')::text AS shoot_status,
       (s.last_error_kind IS NOT NULL)::boolean AS failing
FROM tenant.clusters c
JOIN tenant.organizations o ON o.id = c.organization_id
LEFT JOIN tenant.cluster_snapshots s ON s.cluster_id = c.id
WHERE c.deleted IS NULL AND o.deleted IS NULL AND o.id <> tenant.system_organization_id()
ORDER BY o.name, c.name, c.id;

-- name: ClusterGetForCollection :one
-- All that an attempt needs, in one round trip. The arrays of a group run in parallel.
SELECT now()::timestamptz AS started, s.attempted,
       pools.ids::uuid[] AS pool_ids, pools.names::text[] AS pool_names, pools.minimums::integer[] AS pool_minimums,
       spaces.ids::uuid[] AS namespace_ids, spaces.names::text[] AS namespace_names,
       spaces.project_ids::uuid[] AS project_ids, spaces.project_names::text[] AS project_names
FROM tenant.clusters c
JOIN tenant.organizations o ON o.id = c.organization_id
LEFT JOIN tenant.cluster_snapshots s ON s.cluster_id = c.id
CROSS JOIN LATERAL (
    SELECT array_agg(np.id) AS ids, array_agg(np.name) AS names, array_agg(np.autoscale_min) AS minimums
    FROM tenant.node_pools np
    WHERE np.cluster_id = c.id AND np.deleted IS NULL
) pools
CROSS JOIN LATERAL (
    SELECT array_agg(n.id) AS ids, array_agg(n.name) AS names, array_agg(p.id) AS project_ids, array_agg(p.name) AS project_names
    FROM tenant.projects p
    JOIN tenant.namespaces n ON n.project_id = p.id AND n.deleted IS NULL
    WHERE p.cluster_id = c.id AND p.deleted IS NULL
) spaces
WHERE c.id = @id AND c.deleted IS NULL AND o.deleted IS NULL AND o.id <> tenant.system_organization_id();

-- name: ClusterListForReconcile :many
-- Deleted clusters too, and the system organization's, whose Shoots are no orphans.
SELECT c.id, c.kubernetes_version, c.created, c.shoot_updating::boolean AS updating,
       coalesce(c.shoot_status = 'ready', false)::boolean AS ready,
       (o.id = tenant.system_organization_id())::boolean AS system,
       c.deleted, o.deleted AS organization_deleted,
       sync.event AS sync_event, sync.status AS sync_status, sync.created AS sync_created, sync.processed AS sync_processed
FROM tenant.fleet_clusters c
JOIN tenant.organizations o ON o.id = c.organization_id
LEFT JOIN tenant.cluster_outbox sync ON sync.id = (
    SELECT latest.id FROM tenant.cluster_outbox latest
    WHERE latest.cluster_id = c.id AND latest.event <> 'ready'
    ORDER BY latest.created DESC, latest.id DESC
    LIMIT 1);
