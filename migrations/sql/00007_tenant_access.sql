-- What the organization API may do: read one organization, and list or unlist it.
-- It names the organization and the user per transaction; without them it sees nothing.

CREATE FUNCTION tenant.fleet_current_organization_id() RETURNS uuid
    LANGUAGE sql STABLE PARALLEL SAFE
    AS $$ SELECT nullif(pg_catalog.current_setting('app.current_organization_id', true), '')::pg_catalog.uuid $$;
CREATE FUNCTION tenant.fleet_current_user_id() RETURNS uuid
    LANGUAGE sql STABLE PARALLEL SAFE
    AS $$ SELECT nullif(pg_catalog.current_setting('app.current_user_id', true), '')::pg_catalog.uuid $$;
REVOKE ALL ON FUNCTION tenant.fleet_current_organization_id(), tenant.fleet_current_user_id() FROM PUBLIC;
GRANT EXECUTE ON FUNCTION tenant.fleet_current_organization_id(), tenant.fleet_current_user_id() TO fun_fleet_tenant_api;

-- cluster_outbox has no row security, so the role reads it only through this view, which
-- runs with its owner's rights. The barrier keeps a caller's conditions behind the filter.
CREATE VIEW tenant.fleet_tenant_syncs WITH (security_barrier = true) AS
SELECT c.id AS cluster_id, latest.status, latest.retries, latest.status_info,
       EXISTS (SELECT FROM tenant.cluster_outbox o
               WHERE o.cluster_id = c.id AND o.event <> 'ready' AND o.status = 'completed') AS ever_completed
FROM tenant.clusters c
CROSS JOIN LATERAL (
    SELECT o.status, o.retries, o.status_info
    FROM tenant.cluster_outbox o
    WHERE o.cluster_id = c.id AND o.event <> 'ready'
    ORDER BY o.created DESC, o.id DESC
    LIMIT 1
) AS latest
WHERE c.organization_id = tenant.fleet_current_organization_id();

GRANT SELECT ON tenant.fleet_clusters, tenant.fleet_tenant_syncs TO fun_fleet_tenant_api;
GRANT SELECT (id, listed_publicly, deleted), UPDATE (listed_publicly) ON tenant.organizations TO fun_fleet_tenant_api;
GRANT SELECT (id, organization_id, name, region, kubernetes_version, shoot_status, shoot_status_message,
              shoot_status_updated, created, deleted)
    ON tenant.clusters TO fun_fleet_tenant_api;
GRANT SELECT (id, cluster_id, name, autoscale_min, deleted) ON tenant.node_pools TO fun_fleet_tenant_api;
GRANT SELECT (id, cluster_id, name, deleted) ON tenant.projects TO fun_fleet_tenant_api;
GRANT SELECT (id, project_id, name, deleted) ON tenant.namespaces TO fun_fleet_tenant_api;
GRANT SELECT (organization_id, user_id, permission, status, deleted) ON tenant.organizations_users TO fun_fleet_tenant_api;
GRANT SELECT (project_id, user_id, deleted) ON tenant.project_members TO fun_fleet_tenant_api;
GRANT SELECT (cluster_id, contested, hibernated, healthy, deleted) ON tenant.gardener_shoots TO fun_fleet_tenant_api;

-- Permissive policies add up, and the host may have some for every role. So ours only let
-- the role in, and the restrictive ones, which nothing can widen, say how far.
CREATE POLICY organizations_fleet_tenant ON tenant.organizations TO fun_fleet_tenant_api USING (true);
CREATE POLICY clusters_fleet_tenant ON tenant.clusters FOR SELECT TO fun_fleet_tenant_api USING (true);
CREATE POLICY node_pools_fleet_tenant ON tenant.node_pools FOR SELECT TO fun_fleet_tenant_api USING (true);
CREATE POLICY projects_fleet_tenant ON tenant.projects FOR SELECT TO fun_fleet_tenant_api USING (true);
CREATE POLICY namespaces_fleet_tenant ON tenant.namespaces FOR SELECT TO fun_fleet_tenant_api USING (true);
CREATE POLICY organizations_users_fleet_tenant ON tenant.organizations_users FOR SELECT TO fun_fleet_tenant_api USING (true);
CREATE POLICY project_members_fleet_tenant ON tenant.project_members FOR SELECT TO fun_fleet_tenant_api USING (true);
CREATE POLICY gardener_shoots_tenant ON tenant.gardener_shoots FOR SELECT TO fun_fleet_tenant_api USING (true);

CREATE POLICY organizations_fleet_confine ON tenant.organizations AS RESTRICTIVE TO fun_fleet_tenant_api
    USING (id = tenant.fleet_current_organization_id());
CREATE POLICY clusters_fleet_confine ON tenant.clusters AS RESTRICTIVE TO fun_fleet_tenant_api
    USING (organization_id = tenant.fleet_current_organization_id());
CREATE POLICY organizations_users_fleet_confine ON tenant.organizations_users AS RESTRICTIVE TO fun_fleet_tenant_api
    USING (organization_id = tenant.fleet_current_organization_id() AND user_id = tenant.fleet_current_user_id());

-- A row is visible when its parent is: each subquery is under the parent's own policy.
CREATE POLICY node_pools_fleet_confine ON tenant.node_pools AS RESTRICTIVE TO fun_fleet_tenant_api
    USING (EXISTS (SELECT FROM tenant.clusters c WHERE c.id = node_pools.cluster_id));
CREATE POLICY projects_fleet_confine ON tenant.projects AS RESTRICTIVE TO fun_fleet_tenant_api
    USING (EXISTS (SELECT FROM tenant.clusters c WHERE c.id = projects.cluster_id));
CREATE POLICY gardener_shoots_confine ON tenant.gardener_shoots AS RESTRICTIVE TO fun_fleet_tenant_api
    USING (EXISTS (SELECT FROM tenant.clusters c WHERE c.id = gardener_shoots.cluster_id));
CREATE POLICY namespaces_fleet_confine ON tenant.namespaces AS RESTRICTIVE TO fun_fleet_tenant_api
    USING (EXISTS (SELECT FROM tenant.projects p WHERE p.id = namespaces.project_id));
CREATE POLICY project_members_fleet_confine ON tenant.project_members AS RESTRICTIVE TO fun_fleet_tenant_api
    USING (user_id = tenant.fleet_current_user_id()
           AND EXISTS (SELECT FROM tenant.projects p WHERE p.id = project_members.project_id));

CREATE POLICY organizations_fleet_admin_lists ON tenant.organizations AS RESTRICTIVE FOR UPDATE TO fun_fleet_tenant_api
    USING (EXISTS (SELECT FROM tenant.organizations_users m
                   WHERE m.organization_id = organizations.id
                     AND m.permission = 'admin' AND m.status = 'accepted' AND m.deleted IS NULL));

-- Every call starts by looking up the caller's membership.
CREATE INDEX organizations_users_idx_fleet_member ON tenant.organizations_users (organization_id, user_id) WHERE deleted IS NULL;
CREATE INDEX project_members_idx_fleet_member ON tenant.project_members (project_id, user_id) WHERE deleted IS NULL;
