-- name: ClusterListLive :many
SELECT c.id, c.name, o.name AS organization, c.status, c.scheduled, s.last_error_kind
FROM fleetview.clusters c
JOIN fleetview.organizations o ON o.id = c.organization_id
LEFT JOIN fleetview.cluster_snapshots s ON s.cluster_id = c.id
WHERE c.live
ORDER BY o.name, c.name, c.id;

-- name: ClusterGetForCollection :one
-- All that an attempt needs, in one round trip. The arrays of a group run in parallel.
SELECT c.id, now()::timestamptz AS started, s.attempted, s.last_error_kind, c.namespace_project,
       (shoots.live IS TRUE)::boolean AS has_shoot, (shoots.live IS FALSE)::boolean AS shoot_gone,
       pools.ids::uuid[] AS pool_ids, pools.workers::text[] AS workers,
       spaces.ids::uuid[] AS namespace_ids, spaces.names::text[] AS names_on_cluster, spaces.hashed::text[] AS hashed_names
FROM fleetview.clusters c
LEFT JOIN fleetview.cluster_snapshots s ON s.cluster_id = c.id
CROSS JOIN LATERAL (SELECT bool_or(g.deleted IS NULL) AS live FROM fleetview.gardener_shoots g WHERE g.cluster_id = c.id) shoots
CROSS JOIN LATERAL (
    SELECT array_agg(p.id) AS ids, array_agg(p.worker) AS workers
    FROM fleetview.node_pools p WHERE p.cluster_id = c.id AND p.deleted IS NULL
) pools
CROSS JOIN LATERAL (
    SELECT array_agg(n.id) AS ids, array_agg(n.name_on_cluster) AS names, array_agg(n.hashed_name) AS hashed
    FROM fleetview.namespaces n WHERE n.cluster_id = c.id AND n.deleted IS NULL AND NOT n.ambiguous AND c.namespace_project IS NULL
) spaces
WHERE c.id = @id AND c.live;
