-- name: OrganizationKeyList :many
SELECT id, name FROM tenant.organizations
WHERE deleted IS NULL AND id <> tenant.system_organization_id()
  AND (sqlc.narg(after_id)::uuid IS NULL OR (name, id) > (@after_name::text, sqlc.narg(after_id)::uuid))
  AND (@text::text = '' OR strpos(lower(name), lower(@text::text)) > 0 OR strpos(lower(alias), lower(@text::text)) > 0)
ORDER BY name, id
LIMIT sqlc.narg(row_limit)::integer;

-- name: OrganizationNameGetByID :one
SELECT name FROM tenant.organizations WHERE id = @id AND id <> tenant.system_organization_id();

-- name: OrganizationListByIDs :many
SELECT o.id, o.name, o.alias, o.listed_publicly, o.created, contents.projects, contents.namespaces,
       (SELECT count(*) FROM tenant.fleet_clusters c JOIN tenant.drift_findings f ON f.cluster_id = c.id
        WHERE c.organization_id = o.id AND f.resolved IS NULL) AS open_findings
FROM tenant.organizations o
CROSS JOIN LATERAL (
    SELECT count(*) AS projects,
           coalesce(sum((SELECT count(*) FROM tenant.namespaces n WHERE n.project_id = p.id AND n.deleted IS NULL)), 0)::bigint AS namespaces
    FROM tenant.fleet_clusters c JOIN tenant.projects p ON p.cluster_id = c.id
    WHERE c.organization_id = o.id AND c.deleted IS NULL AND p.deleted IS NULL
) AS contents
WHERE o.id = ANY (@ids::uuid[]) AND o.deleted IS NULL AND o.id <> tenant.system_organization_id()
ORDER BY o.name, o.id;
