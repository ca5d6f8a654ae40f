-- Converts the old layout: it carries the listings over, moves our tables, and removes our names in the schema tenant
-- and the rights of the four fun_* logins. Fundament has two roles with the same names as ours, so
-- everything goes by its own name, and nothing by the role that it is granted to. If ours were
-- renamed or dropped, Fundament may have taken their names, so those need a mark of ours too.
DO $convert$
DECLARE
    ours name[] := ARRAY(SELECT rolname FROM pg_roles WHERE rolname IN
        ('fun_fleet_collector', 'fun_fleet_tenant_api', 'fun_platform_admin_api', 'fun_platform_public_api'));
    same_names name[] := '{fun_platform_admin_api,fun_platform_public_api}';
    caller text := current_setting('role');
    login name;
    target record;
BEGIN
    CREATE TABLE IF NOT EXISTS fleetview.listings (organization_id uuid NOT NULL CONSTRAINT listings_pk PRIMARY KEY, listed boolean NOT NULL);
    -- No policy may hide a choice, and none may change between this copy and the end of its column.
    SET LOCAL row_security = off;
    LOCK TABLE tenant.organizations;
    IF EXISTS (SELECT FROM pg_attribute WHERE (attrelid, attname) = ('tenant.organizations'::regclass, 'listed_publicly')) THEN
        INSERT INTO fleetview.listings SELECT id, listed_publicly::boolean IS TRUE FROM tenant.organizations
        ON CONFLICT (organization_id) DO UPDATE SET listed = excluded.listed;
    END IF;

    DROP VIEW IF EXISTS tenant.fleet_contents, tenant.fleet_cluster_states, tenant.fleet_heartbeats,
                        tenant.fleet_tenant_syncs, tenant.fleet_clusters;
    FOR target IN
        SELECT unnest('{cluster_snapshots,node_pool_snapshots,namespace_snapshots,gardener_shoots,drift_findings,worker_heartbeats}'::name[]) AS name
    LOOP
        IF EXISTS (SELECT FROM pg_rewrite r JOIN pg_depend d ON (d.classid, d.objid) = ('pg_rewrite'::regclass, r.oid)
                   WHERE r.ev_class = to_regclass('tenant.' || target.name) AND d.refobjid = to_regclass('fleetview.' || target.name)) THEN
            EXECUTE format('DROP VIEW tenant.%I', target.name);
        ELSIF EXISTS (SELECT FROM pg_policies WHERE (schemaname, tablename, roles) = ('tenant', target.name, '{fun_fleet_collector}')) THEN
            EXECUTE format('ALTER TABLE tenant.%I SET SCHEMA fleetview', target.name);
        ELSIF to_regclass('fleetview.' || target.name) IS NULL THEN
            RAISE 'tenant.% is not the table that Fleetview created, which has a policy for fun_fleet_collector: '
                  'give ours its name back, or run that release''s deploy/uninstall.sql and install again', target.name;
        END IF;
    END LOOP;
    FOR target IN
        SELECT schemaname, tablename, policyname FROM pg_policies
        WHERE (schemaname = 'fleetview' AND roles <@ ours)
           OR (schemaname = 'tenant' AND roles <@ ours AND policyname IN (
                   tablename || '_fleet_read', tablename || '_fleet_tenant', tablename || '_fleet_confine', 'organizations_fleet_admin_lists'))
    LOOP
        EXECUTE format('DROP POLICY %I ON %I.%I', target.policyname, target.schemaname, target.tablename);
    END LOOP;
    IF pg_get_function_result(to_regprocedure('tenant.platform_overview()'))
           = 'TABLE(name text, alias text, clusters integer, projects integer, namespaces integer)' THEN
        DROP FUNCTION tenant.platform_overview();
    END IF;
    IF EXISTS (SELECT FROM pg_proc, aclexplode(proacl)
               WHERE oid = to_regprocedure('tenant.system_organization_id()') AND grantee = to_regrole('fun_fleet_collector')) THEN
        DROP FUNCTION tenant.system_organization_id();
    END IF;
    DROP FUNCTION IF EXISTS tenant.fleetview_schema_version(), tenant.fleet_current_organization_id(), tenant.fleet_current_user_id(),
                            fleetview.released_clusters();
    DROP INDEX IF EXISTS tenant.organizations_idx_fleet_name, tenant.clusters_idx_fleet_organization,
                         tenant.node_pools_idx_fleet_cluster, tenant.projects_idx_fleet_cluster,
                         tenant.namespaces_idx_fleet_project, tenant.namespaces_idx_fleet_name,
                         tenant.cluster_outbox_idx_fleet_latest_sync, tenant.cluster_events_idx_fleet_latest,
                         tenant.organizations_users_idx_fleet_member, tenant.project_members_idx_fleet_member;
    IF EXISTS (SELECT FROM pg_attribute, aclexplode(attacl)
               WHERE (attrelid, attname, grantee) = ('tenant.organizations'::regclass, 'listed_publicly', to_regrole('fun_fleet_collector'))) THEN
        ALTER TABLE tenant.organizations DROP COLUMN IF EXISTS listed_publicly;
    END IF;

    FOREACH login IN ARRAY ours LOOP
        EXECUTE format('REVOKE ALL ON ALL TABLES IN SCHEMA fleetview, fleetview_river FROM %1$I;
                        REVOKE ALL ON ALL SEQUENCES IN SCHEMA fleetview, fleetview_river FROM %1$I;
                        REVOKE ALL ON ALL FUNCTIONS IN SCHEMA fleetview, fleetview_river FROM %1$I;
                        REVOKE ALL ON SCHEMA fleetview, fleetview_river FROM %1$I', login);
    END LOOP;
    ALTER TABLE fleetview.cluster_snapshots DROP CONSTRAINT IF EXISTS cluster_snapshots_fk_cluster;
    ALTER TABLE fleetview.node_pool_snapshots DROP CONSTRAINT IF EXISTS node_pool_snapshots_fk_node_pool;
    ALTER TABLE fleetview.namespace_snapshots DROP CONSTRAINT IF EXISTS namespace_snapshots_fk_namespace;

    -- What is left of ours is grants on columns and on the schema. If one of the two roles has anything
    -- else, both may be Fundament's. Doubt is enough here, because a wrong guess would strip them.
    IF NOT EXISTS (SELECT FROM pg_shdepend d JOIN pg_roles r ON r.oid = d.refobjid JOIN pg_database db ON db.oid = d.dbid
                   WHERE r.rolname = ANY (same_names) AND db.datname = current_database() AND d.objsubid = 0
                     AND (d.classid, d.objid) <> ('pg_namespace'::regclass, 'tenant'::regnamespace)) THEN
        same_names := '{}';
    END IF;
    FOR target IN
        SELECT c.relname, r.rolname, string_agg(DISTINCT quote_ident(a.attname), ', ') AS columns
        FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid AND NOT a.attisdropped
        CROSS JOIN aclexplode(a.attacl) AS granted JOIN pg_roles r ON r.oid = granted.grantee
        WHERE c.relnamespace = 'tenant'::regnamespace AND r.rolname = ANY (ours) AND c.relname IN (
                  'organizations', 'organizations_users', 'clusters', 'node_pools', 'projects', 'project_members', 'namespaces',
                  'cluster_outbox', 'cluster_events')
          -- Fundament may have granted its role the same columns. They go only where that role loses no row by it:
          -- it may read the whole table, or no policy lets it read any of it.
          AND (r.rolname <> ALL (same_names) OR has_table_privilege(r.oid, c.oid, 'SELECT') OR (c.relrowsecurity AND NOT EXISTS (
                  SELECT FROM pg_policy p WHERE p.polrelid = c.oid AND p.polroles && ARRAY[r.oid, 0::oid])))
        GROUP BY 1, 2
    LOOP
        EXECUTE format('REVOKE SELECT (%s) ON tenant.%I FROM %I', target.columns, target.relname, target.rolname);
    END LOOP;
    -- Only the owners of the schema and of the database can take these two back.
    FOR login IN SELECT unnest(ours) EXCEPT SELECT unnest(same_names) LOOP
        PERFORM set_config('role', pg_get_userbyid(nspowner), true) FROM pg_namespace WHERE nspname = 'tenant';
        EXECUTE format('REVOKE USAGE ON SCHEMA tenant FROM %I', login);
        SET LOCAL ROLE NONE;
        IF (SELECT pg_has_role(datdba, 'USAGE') AND datacl IS NOT NULL FROM pg_database WHERE datname = current_database()) THEN
            EXECUTE format('REVOKE CONNECT ON DATABASE %I FROM %I', current_database(), login);
        END IF;
    END LOOP;
    PERFORM set_config('role', caller, true);
END $convert$;
