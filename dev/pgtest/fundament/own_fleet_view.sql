-- Fundament's own FUN-23, which takes the names of our old layout.

DO $$
DECLARE role name;
BEGIN
    FOREACH role IN ARRAY '{fun_platform_admin_api,fun_platform_public_api}'::name[] LOOP
        BEGIN
            EXECUTE format('CREATE ROLE %I LOGIN', role);
        EXCEPTION WHEN duplicate_object OR unique_violation THEN
            NULL; -- roles belong to the server, and another test came first
        END;
    END LOOP;
END $$;

SET ROLE fun_owner;

CREATE TABLE tenant.cluster_snapshots (cluster_id uuid REFERENCES tenant.clusters, node_count integer);
CREATE TABLE tenant.node_pool_snapshots (node_pool_id uuid REFERENCES tenant.node_pools, node_count integer);
CREATE TABLE tenant.namespace_snapshots (namespace_id uuid REFERENCES tenant.namespaces, pod_count integer);
CREATE TABLE tenant.gardener_shoots (shoot_name text);
CREATE TABLE tenant.drift_findings (finding text);
CREATE TABLE tenant.worker_heartbeats (worker text);
INSERT INTO tenant.drift_findings VALUES ('one of Fundament''s');
ALTER TABLE tenant.cluster_snapshots ENABLE ROW LEVEL SECURITY;
ALTER TABLE tenant.organizations ADD COLUMN listed_publicly boolean NOT NULL DEFAULT false;

CREATE FUNCTION tenant.system_organization_id() RETURNS uuid LANGUAGE sql AS $$ SELECT '019b4000-0000-7000-8000-000000000000'::uuid $$;
CREATE FUNCTION tenant.platform_overview() RETURNS bigint LANGUAGE sql SECURITY DEFINER AS 'SELECT count(*) FROM tenant.organizations';
REVOKE ALL ON FUNCTION tenant.platform_overview() FROM PUBLIC;

GRANT USAGE ON SCHEMA tenant TO fun_platform_admin_api, fun_platform_public_api;
GRANT EXECUTE ON FUNCTION tenant.platform_overview() TO fun_platform_public_api;
GRANT SELECT ON tenant.organizations, tenant.clusters, tenant.cluster_outbox, tenant.cluster_snapshots, tenant.drift_findings
    TO fun_platform_admin_api;
CREATE POLICY organizations_platform_admin ON tenant.organizations FOR SELECT TO fun_platform_admin_api USING (true);
CREATE POLICY clusters_fleet_admin ON tenant.clusters FOR SELECT TO fun_platform_admin_api USING (true);
CREATE POLICY cluster_snapshots_platform_admin ON tenant.cluster_snapshots FOR SELECT TO fun_platform_admin_api USING (true);

RESET ROLE;
