-- Removes all that `collector migrate` added to a database, with the snapshots, the
-- findings and who is listed publicly. Fundament's tables and rows stay.
-- Stop Fleetview first, and run it as a superuser:
--
--     psql "$DATABASE_URL" --set ON_ERROR_STOP=1 --file deploy/uninstall.sql

BEGIN;
SET LOCAL lock_timeout = '5s';

-- Their grants and policies in this database. They own nothing.
DROP OWNED BY fun_fleet_collector, fun_platform_admin_api, fun_platform_public_api, fun_fleet_tenant_api;

DROP VIEW tenant.fleet_contents, tenant.fleet_cluster_states, tenant.fleet_heartbeats,
          tenant.fleet_tenant_syncs, tenant.fleet_clusters;
DROP TABLE tenant.cluster_snapshots, tenant.node_pool_snapshots, tenant.namespace_snapshots,
           tenant.gardener_shoots, tenant.drift_findings, tenant.worker_heartbeats;
DROP FUNCTION tenant.platform_overview(), tenant.system_organization_id(), tenant.fleetview_schema_version(),
              tenant.fleet_current_organization_id(), tenant.fleet_current_user_id();
DROP INDEX tenant.organizations_idx_fleet_name, tenant.clusters_idx_fleet_organization,
           tenant.node_pools_idx_fleet_cluster, tenant.projects_idx_fleet_cluster,
           tenant.namespaces_idx_fleet_project, tenant.namespaces_idx_fleet_name,
           tenant.cluster_outbox_idx_fleet_latest_sync, tenant.cluster_events_idx_fleet_latest,
           tenant.organizations_users_idx_fleet_member, tenant.project_members_idx_fleet_member;
ALTER TABLE tenant.organizations DROP COLUMN listed_publicly;
DROP SCHEMA fleetview, fleetview_river CASCADE;

COMMIT;
