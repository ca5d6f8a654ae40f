-- name: DriftFindingList :many
SELECT f.id, f.kind, f.detail, f.first_detected, f.last_detected, f.resolved,
       f.cluster_id, f.cluster_name, f.organization_id, f.organization_name, f.owned,
       s.name AS shoot_name, s.namespace AS shoot_namespace, k.key::text[] AS sort_key
FROM fleetview.finding_states f
LEFT JOIN fleetview.gardener_shoots s ON s.uid = f.shoot_uid
CROSS JOIN LATERAL (SELECT CASE @order_by::text
    WHEN 'kind' THEN ARRAY[f.kind]
    WHEN 'cluster' THEN ARRAY[((f.cluster_name IS NULL) <> @reverse::boolean)::text, coalesce(f.organization_name, ''), coalesce(f.cluster_name, '')]
    WHEN 'shoot' THEN ARRAY[((s.name IS NULL) <> @reverse::boolean)::text, coalesce(s.namespace, ''), coalesce(s.name, '')]
    ELSE '{}' END AS key) AS k
WHERE (@include_resolved::boolean OR f.resolved IS NULL)
  AND (@kind::text = '' OR f.kind = @kind::text)
  AND (sqlc.narg(organization_id)::uuid IS NULL OR f.organization_id = sqlc.narg(organization_id)::uuid)
  AND NOT (@unowned::boolean AND f.owned)
  AND (sqlc.narg(cluster_id)::uuid IS NULL OR f.cluster_id = sqlc.narg(cluster_id)::uuid)
  AND (sqlc.narg(after_id)::uuid IS NULL OR CASE
       WHEN k.key <> @after_key::text[] THEN (k.key > @after_key::text[]) <> @reverse::boolean
       WHEN @reverse::boolean THEN (f.first_detected, f.id) > (@after_detected::timestamptz, sqlc.narg(after_id)::uuid)
       ELSE (f.first_detected, f.id) < (@after_detected::timestamptz, sqlc.narg(after_id)::uuid) END)
ORDER BY CASE WHEN @reverse::boolean THEN k.key END DESC, CASE WHEN @reverse::boolean THEN f.first_detected END, CASE WHEN @reverse::boolean THEN f.id END,
         k.key, f.first_detected DESC, f.id DESC
LIMIT sqlc.narg(row_limit)::integer;

-- name: DriftFindingCountByKind :many
SELECT f.kind, count(*) AS findings
FROM fleetview.finding_states f
WHERE (@include_resolved::boolean OR f.resolved IS NULL)
  AND (sqlc.narg(organization_id)::uuid IS NULL OR f.organization_id = sqlc.narg(organization_id)::uuid)
  AND NOT (@unowned::boolean AND f.owned)
  AND (sqlc.narg(cluster_id)::uuid IS NULL OR f.cluster_id = sqlc.narg(cluster_id)::uuid)
GROUP BY f.kind
ORDER BY findings DESC, f.kind;

-- name: DriftFindingCountByOrganization :many
SELECT f.organization_id::uuid AS id, f.organization_name::text AS name, count(*) AS findings
FROM fleetview.finding_states f
WHERE (@include_resolved::boolean OR f.resolved IS NULL) AND f.organization_id IS NOT NULL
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
