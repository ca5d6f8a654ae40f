-- What the collector and the staff API may do. Grants on the host's tables name
-- their columns, because the host has more columns than we have any business reading.

GRANT SELECT (id, name, alias, listed_publicly, created, deleted)
    ON tenant.organizations TO fun_fleet_collector, fun_platform_admin_api;
GRANT SELECT (id, organization_id, name, region, kubernetes_version, shoot_status, shoot_status_message,
              shoot_status_updated, created, deleted)
    ON tenant.clusters TO fun_fleet_collector, fun_platform_admin_api;
GRANT SELECT (id, cluster_id, name, machine_type, autoscale_min, autoscale_max, created, deleted)
    ON tenant.node_pools TO fun_fleet_collector, fun_platform_admin_api;
GRANT SELECT (id, cluster_id, name, alias, created, deleted)
    ON tenant.projects TO fun_fleet_collector, fun_platform_admin_api;
GRANT SELECT (id, project_id, name, created, deleted)
    ON tenant.namespaces TO fun_fleet_collector, fun_platform_admin_api;
GRANT SELECT (id, cluster_id, event, status, created, processed)
    ON tenant.cluster_outbox TO fun_fleet_collector, fun_platform_admin_api;
GRANT SELECT (id, cluster_id, event_type, created)
    ON tenant.cluster_events TO fun_fleet_collector, fun_platform_admin_api;
GRANT SELECT ON tenant.fleet_clusters TO fun_fleet_collector, fun_platform_admin_api;

CREATE POLICY organizations_fleet_read ON tenant.organizations
    FOR SELECT TO fun_fleet_collector, fun_platform_admin_api USING (true);
CREATE POLICY clusters_fleet_read ON tenant.clusters
    FOR SELECT TO fun_fleet_collector, fun_platform_admin_api USING (true);
CREATE POLICY node_pools_fleet_read ON tenant.node_pools
    FOR SELECT TO fun_fleet_collector, fun_platform_admin_api USING (true);
CREATE POLICY projects_fleet_read ON tenant.projects
    FOR SELECT TO fun_fleet_collector, fun_platform_admin_api USING (true);
CREATE POLICY namespaces_fleet_read ON tenant.namespaces
    FOR SELECT TO fun_fleet_collector, fun_platform_admin_api USING (true);
CREATE POLICY cluster_events_fleet_read ON tenant.cluster_events
    FOR SELECT TO fun_fleet_collector, fun_platform_admin_api USING (true);

GRANT SELECT, INSERT, UPDATE
    ON tenant.cluster_snapshots, tenant.node_pool_snapshots, tenant.namespace_snapshots,
       tenant.gardener_shoots, tenant.drift_findings, tenant.worker_heartbeats
    TO fun_fleet_collector;
GRANT SELECT
    ON tenant.cluster_snapshots, tenant.node_pool_snapshots, tenant.namespace_snapshots,
       tenant.gardener_shoots, tenant.drift_findings, tenant.worker_heartbeats
    TO fun_platform_admin_api;

CREATE POLICY cluster_snapshots_collector ON tenant.cluster_snapshots TO fun_fleet_collector USING (true);
CREATE POLICY cluster_snapshots_staff ON tenant.cluster_snapshots FOR SELECT TO fun_platform_admin_api USING (true);
CREATE POLICY node_pool_snapshots_collector ON tenant.node_pool_snapshots TO fun_fleet_collector USING (true);
CREATE POLICY node_pool_snapshots_staff ON tenant.node_pool_snapshots FOR SELECT TO fun_platform_admin_api USING (true);
CREATE POLICY namespace_snapshots_collector ON tenant.namespace_snapshots TO fun_fleet_collector USING (true);
CREATE POLICY namespace_snapshots_staff ON tenant.namespace_snapshots FOR SELECT TO fun_platform_admin_api USING (true);
CREATE POLICY gardener_shoots_collector ON tenant.gardener_shoots TO fun_fleet_collector USING (true);
CREATE POLICY gardener_shoots_staff ON tenant.gardener_shoots FOR SELECT TO fun_platform_admin_api USING (true);
CREATE POLICY drift_findings_collector ON tenant.drift_findings TO fun_fleet_collector USING (true);
CREATE POLICY drift_findings_staff ON tenant.drift_findings FOR SELECT TO fun_platform_admin_api USING (true);
CREATE POLICY worker_heartbeats_collector ON tenant.worker_heartbeats TO fun_fleet_collector USING (true);
CREATE POLICY worker_heartbeats_staff ON tenant.worker_heartbeats FOR SELECT TO fun_platform_admin_api USING (true);
