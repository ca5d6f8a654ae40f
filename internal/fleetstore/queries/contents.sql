-- name: NodePoolListByCluster :many
SELECT p.id, p.name, p.worker,
       coalesce(p.machine_type, jsonb_path_query_first(s.facts, '$.workers[*] ? (@.name == $name)', jsonb_build_object('name', p.worker)) ->> 'machine_type') AS machine_type,
       p.autoscale_min, p.autoscale_max, p.status, p.status_message
FROM fleetview.node_pools p
JOIN fleetview.clusters c ON c.id = p.cluster_id
LEFT JOIN fleetview.gardener_shoots s ON s.uid = c.shoot_uid
WHERE p.cluster_id = @cluster_id AND p.deleted IS NULL
ORDER BY p.name, p.id;

-- name: ProjectListByCluster :many
SELECT id, name, alias FROM fleetview.projects WHERE cluster_id = @cluster_id AND deleted IS NULL ORDER BY name, id;

-- name: NamespaceListByCluster :many
SELECT id, project_id, name, name_on_cluster, hashed_name, ambiguous, summed
FROM fleetview.namespaces WHERE cluster_id = @cluster_id AND deleted IS NULL ORDER BY summed, name, id;
