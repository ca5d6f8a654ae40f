-- Moves our six tables out of Fundament's schema, with their rows, grants and policies.
-- A view takes each one's place, so whatever uses the released names goes on.

DO $$
DECLARE
    moved name;
    held record;
BEGIN
    FOREACH moved IN ARRAY '{worker_heartbeats,gardener_shoots,drift_findings,cluster_snapshots,node_pool_snapshots,namespace_snapshots}'::name[] LOOP
        IF NOT EXISTS (SELECT FROM pg_policies WHERE (schemaname, tablename, roles) = ('tenant', moved, '{fun_fleet_collector}')) THEN
            RAISE 'tenant.% is not the table that Fleetview created, which has a policy for fun_fleet_collector: '
                  'give ours its name back, or run deploy/uninstall.sql and install again', moved;
        END IF;
        EXECUTE format('ALTER TABLE tenant.%1$I SET SCHEMA fleetview;
                        CREATE VIEW tenant.%1$I WITH (security_invoker = true) AS SELECT * FROM fleetview.%1$I', moved);
        -- The view gets its table's grants in place of the default ones, so that a reader whom an operator has added keeps working too.
        FOR held IN
            SELECT DISTINCT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END AS grantee
            FROM pg_class, aclexplode(relacl) WHERE oid = format('tenant.%I', moved)::regclass AND grantee <> relowner
        LOOP
            EXECUTE format('REVOKE ALL ON tenant.%I FROM %s', moved, held.grantee);
        END LOOP;
        FOR held IN
            SELECT granted.privilege_type AS privilege, target.column_list,
                   CASE granted.grantee WHEN 0 THEN 'PUBLIC' ELSE granted.grantee::regrole::text END AS grantee
            FROM pg_class c
            CROSS JOIN LATERAL (SELECT '', c.relacl
                                UNION ALL
                                SELECT format('(%I)', attname), attacl FROM pg_attribute WHERE attrelid = c.oid
                               ) AS target (column_list, acl)
            CROSS JOIN aclexplode(target.acl) AS granted
            WHERE c.oid = format('fleetview.%I', moved)::regclass AND granted.grantee <> c.relowner
        LOOP
            EXECUTE format('GRANT %s %s ON tenant.%I TO %s', held.privilege, held.column_list, moved, held.grantee);
            -- PostgreSQL lets nobody read such a view who may not read all of its columns in the table.
            -- Row security still applies, and a column that is added later stays closed.
            IF held.privilege = 'SELECT' AND held.column_list <> '' THEN
                EXECUTE format('GRANT SELECT (%s) ON fleetview.%I TO %s',
                               (SELECT string_agg(quote_ident(attname), ', ') FROM pg_attribute WHERE attrelid = format('tenant.%I', moved)::regclass),
                               moved, held.grantee);
            END IF;
        END LOOP;
    END LOOP;
END $$;

-- Last, because these lock Fundament's tables. No key to the catalog replaces them:
-- after a rollback, the released collector stores clusters that no sync has copied.
ALTER TABLE fleetview.cluster_snapshots DROP CONSTRAINT IF EXISTS cluster_snapshots_fk_cluster;
ALTER TABLE fleetview.node_pool_snapshots DROP CONSTRAINT IF EXISTS node_pool_snapshots_fk_node_pool;
ALTER TABLE fleetview.namespace_snapshots DROP CONSTRAINT IF EXISTS namespace_snapshots_fk_namespace;
