-- name: DriftFindingListByIDs :many
SELECT f.id, f.kind, f.detail, f.first_detected, f.last_detected, f.resolved,
       f.cluster_id, f.cluster_name, f.organization_id, f.organization_name, f.owned, s.name AS shoot_name, s.namespace AS shoot_namespace
FROM fleetview.finding_states f
LEFT JOIN fleetview.gardener_shoots s ON s.uid = f.shoot_uid
WHERE f.id = ANY (@ids::uuid[])
ORDER BY array_position(@ids::uuid[], f.id);

-- name: DriftFindingCountByOrganization :many
SELECT f.organization_id::uuid AS id, f.organization_name::text AS name, count(*) AS findings
FROM fleetview.finding_states f
WHERE (@include_resolved::boolean OR f.resolved IS NULL) AND @kind::text IN ('', f.kind) AND f.organization_id IS NOT NULL
GROUP BY 1, 2 ORDER BY 2, 1;

-- name: UnjudgedList :many
SELECT c.id AS cluster_id, c.name AS cluster_name, o.name AS organization_name, u.detail, count(*) OVER () AS total
FROM fleetview.unjudged_differences u
LEFT JOIN fleetview.clusters c ON c.id = u.cluster_id AND NOT c.system
LEFT JOIN fleetview.organizations o ON o.id = u.organization_id AND o.live
WHERE (sqlc.narg(organization_id)::uuid IS NULL OR u.organization_id = sqlc.narg(organization_id)::uuid)
  AND NOT (@unowned::boolean AND o.id IS NOT NULL)
  AND (sqlc.narg(cluster_id)::uuid IS NULL OR u.cluster_id = sqlc.narg(cluster_id)::uuid)
ORDER BY o.name, c.name, u.detail
LIMIT @row_limit::integer;
