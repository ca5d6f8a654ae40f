-- name: OrganizationKeyList :many
SELECT id, name FROM fleetview.organizations
WHERE live
  AND (sqlc.narg(after_id)::uuid IS NULL OR (name, id) > (@after_name::text, sqlc.narg(after_id)::uuid))
  AND (@text::text = '' OR strpos(lower(name), lower(@text::text)) > 0 OR strpos(lower(alias), lower(@text::text)) > 0)
ORDER BY name, id
LIMIT sqlc.narg(row_limit)::integer;

-- name: OrganizationNameGetByID :one
SELECT name FROM fleetview.organizations WHERE id = @id AND NOT system;

-- name: OrganizationListByIDs :many
SELECT o.id, o.name, o.alias, o.listed_publicly, o.created,
       (SELECT count(*) FROM fleetview.clusters c JOIN fleetview.drift_findings f ON f.cluster_id = c.id
        WHERE c.organization_id = o.id AND f.resolved IS NULL) AS open_findings
FROM fleetview.organizations o
WHERE o.id = ANY (@ids::uuid[]) AND o.live
ORDER BY o.name, o.id;
