-- Removes all that `collector migrate` added to a database, with either source: the catalog, the snapshots,
-- the history, and who is listed publicly unless Fundament keeps that. Fundament's tables, rows, policies and roles stay.
-- Stop Fleetview first, and run it as a superuser:
--
--     psql "$DATABASE_URL" --set ON_ERROR_STOP=1 --file deploy/uninstall.sql

BEGIN;
SET LOCAL lock_timeout = '5s';

DO $$
DECLARE
    target record;
    dependents text;
BEGIN
    IF to_regclass('tenant.clusters_idx_fleet_organization') IS NOT NULL OR to_regproc('tenant.fleetview_schema_version') IS NOT NULL THEN
        RAISE 'nothing was removed, because the database has the old layout: use the script of the release that made it, or run collector migrate --isolated first';
    END IF;

    FOR target IN SELECT tablename, policyname FROM pg_policies WHERE schemaname = 'tenant' AND roles = '{fleetview_tenant_api}' LOOP
        EXECUTE format('DROP POLICY %I ON tenant.%I', target.policyname, target.tablename);
    END LOOP;
    FOR target IN
        SELECT rolname FROM pg_roles WHERE rolname IN ('fleetview_collector', 'fleetview_staff_api', 'fleetview_public_api', 'fleetview_tenant_api')
    LOOP
        IF to_regclass('tenant.organizations') IS NOT NULL THEN
            EXECUTE format('REVOKE ALL ON tenant.organizations, tenant.organizations_users, tenant.clusters, tenant.node_pools,
                                          tenant.projects, tenant.project_members, tenant.namespaces FROM %1$I;
                            REVOKE ALL ON SCHEMA tenant FROM %1$I', target.rolname);
        END IF;
        IF (SELECT datacl IS NOT NULL FROM pg_database WHERE datname = current_database()) THEN
            EXECUTE format('REVOKE CONNECT ON DATABASE %I FROM %I', current_database(), target.rolname);
        END IF;
    END LOOP;

    -- CASCADE would take somebody else's view, policy, key or column along. Ours is what is in our schemas, with its parts.
    WITH RECURSIVE ours (class, id) AS (
        SELECT classid, objid FROM pg_depend
        WHERE refclassid = 'pg_namespace'::regclass AND refobjid IN ('fleetview'::regnamespace, 'fleetview_river'::regnamespace)
        UNION
        SELECT classid, objid FROM pg_depend JOIN ours ON (refclassid, refobjid) = (class, id) WHERE deptype IN ('a', 'i')
    )
    SELECT string_agg(DISTINCT pg_describe_object(classid, objid, objsubid), '; ') INTO dependents
    FROM pg_depend WHERE (refclassid, refobjid) IN (TABLE ours) AND (classid, objid) NOT IN (TABLE ours);
    IF dependents IS NOT NULL THEN
        RAISE 'nothing was removed, because these depend on Fleetview''s objects and are not ours to drop: %', dependents;
    END IF;
END $$;
DROP SCHEMA fleetview, fleetview_river CASCADE;

COMMIT;
