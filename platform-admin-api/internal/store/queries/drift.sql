-- name: DriftFindingList :many
SELECT f.id, f.kind, f.detail, f.first_detected, f.last_detected, f.resolved,
       c.id AS cluster_id, c.name AS cluster_name, o.id AS organization_id, o.name AS organization_name,
       (o.live IS TRUE)::boolean AS organization_live,
       s.name AS shoot_name, s.namespace AS shoot_namespace
FROM fleetview.drift_findings f
LEFT JOIN fleetview.clusters c ON c.id = f.cluster_id AND NOT c.system
LEFT JOIN fleetview.organizations o ON o.id = c.organization_id
LEFT JOIN fleetview.gardener_shoots s ON s.uid = f.shoot_uid
WHERE (@include_resolved::boolean OR f.resolved IS NULL)
  AND (@kind::text = '' OR f.kind = @kind::text)
  AND (sqlc.narg(organization_id)::uuid IS NULL OR c.organization_id = sqlc.narg(organization_id)::uuid)
  AND (sqlc.narg(cluster_id)::uuid IS NULL OR f.cluster_id = sqlc.narg(cluster_id)::uuid)
  AND (sqlc.narg(after_id)::uuid IS NULL OR (f.first_detected, f.id) < (@after_detected::timestamptz, sqlc.narg(after_id)::uuid))
ORDER BY f.first_detected DESC, f.id DESC
LIMIT sqlc.narg(row_limit)::integer;

-- name: DriftFindingCountByKind :many
SELECT f.kind, count(*) AS findings
FROM fleetview.drift_findings f
LEFT JOIN fleetview.clusters c ON c.id = f.cluster_id AND NOT c.system
WHERE (@include_resolved::boolean OR f.resolved IS NULL)
  AND (sqlc.narg(organization_id)::uuid IS NULL OR c.organization_id = sqlc.narg(organization_id)::uuid)
GROUP BY f.kind
ORDER BY findings DESC, f.kind;
