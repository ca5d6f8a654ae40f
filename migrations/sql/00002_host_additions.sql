-- What we add to the host's tables. Our names carry "fleet", to stay clear of the host's.

CREATE FUNCTION tenant.system_organization_id() RETURNS uuid
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    AS $$ SELECT '019b4000-0000-7000-8000-000000000000'::pg_catalog.uuid $$;
REVOKE ALL ON FUNCTION tenant.system_organization_id() FROM PUBLIC;
GRANT EXECUTE ON FUNCTION tenant.system_organization_id()
    TO fun_fleet_collector, fun_platform_admin_api, fun_fleet_tenant_api;

-- tenant.clusters with the two columns that only newer hosts have. `collector migrate`
-- rebuilds this view on each run, to pass them through once they exist.
CREATE VIEW tenant.fleet_clusters WITH (security_invoker = true) AS
SELECT id, organization_id, name, region, kubernetes_version,
       shoot_status, shoot_status_message, shoot_status_updated, created, deleted,
       NULL::text AS shoot_health, false AS shoot_updating
FROM tenant.clusters;

CREATE INDEX clusters_idx_fleet_organization ON tenant.clusters (organization_id, name, id);
CREATE INDEX node_pools_idx_fleet_cluster ON tenant.node_pools (cluster_id) WHERE deleted IS NULL;
CREATE INDEX projects_idx_fleet_cluster ON tenant.projects (cluster_id) WHERE deleted IS NULL;
CREATE INDEX namespaces_idx_fleet_project ON tenant.namespaces (project_id) WHERE deleted IS NULL;
CREATE INDEX cluster_outbox_idx_fleet_latest_sync ON tenant.cluster_outbox (cluster_id, created DESC, id DESC)
    WHERE event <> 'ready';
CREATE INDEX cluster_events_idx_fleet_latest ON tenant.cluster_events (cluster_id, event_type, created DESC);

-- Last, because its lock stops even readers until the transaction ends.
ALTER TABLE tenant.organizations ADD COLUMN listed_publicly boolean NOT NULL DEFAULT false;
