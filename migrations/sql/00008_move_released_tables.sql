-- Moves our six tables out of Fundament's schema, with their rows, grants and policies.
-- A view takes each one's place, so whatever uses the released names goes on.

ALTER TABLE tenant.worker_heartbeats SET SCHEMA fleetview;
ALTER TABLE tenant.gardener_shoots SET SCHEMA fleetview;
ALTER TABLE tenant.drift_findings SET SCHEMA fleetview;
ALTER TABLE tenant.cluster_snapshots SET SCHEMA fleetview;
ALTER TABLE tenant.node_pool_snapshots SET SCHEMA fleetview;
ALTER TABLE tenant.namespace_snapshots SET SCHEMA fleetview;

DO $$
DECLARE
    moved name;
    held record;
BEGIN
    FOREACH moved IN ARRAY '{worker_heartbeats,gardener_shoots,drift_findings,cluster_snapshots,node_pool_snapshots,namespace_snapshots}'::name[] LOOP
        EXECUTE format('CREATE VIEW tenant.%1$I WITH (security_invoker = true) AS SELECT * FROM fleetview.%1$I', moved);
        -- The view gets its table's grants, so that a reader whom an operator has added keeps working too.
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
            -- Whoever reads such a view needs each of its columns on the table. The view's own grant still limits them.
            IF held.privilege = 'SELECT' THEN
                EXECUTE format('GRANT SELECT ON fleetview.%I TO %s', moved, held.grantee);
            END IF;
        END LOOP;
    END LOOP;
END $$;

-- Last, because these lock Fundament's tables. No key to the catalog replaces them:
-- after a rollback, the released collector stores clusters that no sync has copied.
ALTER TABLE fleetview.cluster_snapshots DROP CONSTRAINT IF EXISTS cluster_snapshots_fk_cluster;
ALTER TABLE fleetview.node_pool_snapshots DROP CONSTRAINT IF EXISTS node_pool_snapshots_fk_node_pool;
ALTER TABLE fleetview.namespace_snapshots DROP CONSTRAINT IF EXISTS namespace_snapshots_fk_namespace;
