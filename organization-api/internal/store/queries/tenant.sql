-- Each query names the organization itself. Row security is the second line, not the only one.
-- The casts keep a query working when Fundament retypes a column.

-- name: CallerSet :exec
SELECT set_config('app.current_organization_id', sqlc.arg(organization_id)::uuid::text, true),
       set_config('app.current_user_id', sqlc.arg(user_id)::uuid::text, true);

-- name: MemberListPermissions :many
SELECT m.permission::text
FROM tenant.organizations_users m
JOIN tenant.organizations o ON o.id = m.organization_id
WHERE m.organization_id = @organization_id AND m.user_id = @user_id AND m.status::text = 'accepted' AND m.deleted IS NULL
  AND o.deleted IS NULL AND o.id <> fleetview.system_organization_id();

-- name: ClusterList :many
SELECT c.*,
       (SELECT count(*) FROM tenant.projects p WHERE p.cluster_id = c.id AND p.deleted IS NULL)::integer AS project_count,
       (SELECT count(*) FROM tenant.node_pools n WHERE n.cluster_id = c.id AND n.deleted IS NULL)::integer AS node_pool_count
FROM fleetview.tenant_clusters() c
WHERE c.organization_id = @organization_id::uuid
  AND (c.id = sqlc.narg(cluster_id)::uuid OR sqlc.narg(cluster_id)::uuid IS NULL)
  AND (c.deleted IS NULL OR c.shoot_status IS DISTINCT FROM 'deleted')
ORDER BY c.created DESC, c.id DESC;

-- name: ClusterListToMeasure :many
-- A cluster that is being deleted is found by its id, but is no part of the organization's sums.
SELECT id, name::text, created::timestamptz, coalesce(deleted IS NULL AND shoot_status::text = 'ready', false)::boolean AS ready
FROM tenant.clusters
WHERE organization_id = @organization_id
  AND (id = sqlc.narg(cluster_id) OR (sqlc.narg(cluster_id) IS NULL AND deleted IS NULL))
  AND (deleted IS NULL OR shoot_status::text IS DISTINCT FROM 'deleted')
ORDER BY name, id;

-- name: ProjectGetByID :one
SELECT p.cluster_id,
       EXISTS (SELECT FROM tenant.project_members m
               WHERE m.project_id = p.id AND m.user_id = @user_id AND m.deleted IS NULL) AS is_member
FROM tenant.projects p
JOIN tenant.clusters c ON c.id = p.cluster_id
WHERE p.id = @project_id AND p.deleted IS NULL AND c.organization_id = @organization_id AND c.deleted IS NULL;

-- name: NamespaceListByCluster :many
SELECT n.id, n.name::text AS name, p.id AS project_id, p.name::text AS project
FROM tenant.namespaces n
JOIN tenant.projects p ON p.id = n.project_id
JOIN tenant.clusters c ON c.id = p.cluster_id
WHERE c.id = @cluster_id AND c.organization_id = @organization_id AND p.deleted IS NULL AND n.deleted IS NULL
ORDER BY n.id;

-- name: NodePoolListByCluster :many
SELECT n.id, n.name::text AS name, n.autoscale_min::integer AS autoscale_min
FROM tenant.node_pools n
JOIN tenant.clusters c ON c.id = n.cluster_id
WHERE c.id = @cluster_id AND c.organization_id = @organization_id AND n.deleted IS NULL;

-- name: OrganizationGetListed :one
SELECT fleetview.tenant_listed();

-- name: OrganizationSetListed :exec
SELECT fleetview.tenant_set_listed(@listed::boolean);

-- name: ClusterListDeleted :many
SELECT id, created::timestamptz, deleted::timestamptz FROM tenant.clusters
WHERE organization_id = @organization_id AND deleted > @since::timestamptz
ORDER BY deleted, id;

-- name: NamespaceListDeleted :many
-- A name that is live again is asked for, and so lacks nothing.
SELECT n.created::timestamptz, n.deleted::timestamptz FROM tenant.namespaces n
WHERE n.project_id = @project_id AND n.deleted > @since::timestamptz
  AND NOT EXISTS (SELECT FROM tenant.namespaces again WHERE again.project_id = n.project_id AND again.name = n.name AND again.deleted IS NULL);
