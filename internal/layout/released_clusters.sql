-- Puts a function between the released view tenant.fleet_clusters and Fundament's table, so
-- that no view of ours keeps Fundament from dropping region or kubernetes_version. The
-- planner inlines it, and it runs with its caller's rights. The two columns of newer hosts
-- pass through only once they are granted, which is why each `collector migrate` runs this.
DO $rebuild$
DECLARE
    newer text := (SELECT string_agg(attname, ', ') FROM pg_attribute
                   WHERE attrelid = 'tenant.clusters'::regclass AND attname IN ('shoot_health', 'shoot_updating'));
    -- A view keeps its columns' types for life.
    as_released text := (SELECT string_agg(format('%1$I::%2$s AS %1$I', attname, format_type(atttypid, atttypmod)), ', ' ORDER BY attnum)
                         FROM pg_attribute WHERE attrelid = to_regclass('tenant.fleet_clusters') AND attnum > 0);
BEGIN
    IF as_released IS NULL THEN
        RETURN; -- it went with a DROP ... CASCADE of Fundament's
    END IF;
    IF newer IS NOT NULL THEN
        EXECUTE format('GRANT SELECT (%s) ON tenant.clusters TO fun_fleet_collector, fun_platform_admin_api, fun_fleet_tenant_api', newer);
    END IF;
    EXECUTE format($function$
        CREATE OR REPLACE FUNCTION fleetview.released_clusters()
            RETURNS TABLE (id uuid, organization_id uuid, name text, region text, kubernetes_version text, shoot_status text,
                           shoot_status_message text, shoot_status_updated timestamptz, created timestamptz, deleted timestamptz,
                           shoot_health text, shoot_updating boolean)
            LANGUAGE sql STABLE AS $body$
        SELECT host.* FROM (SELECT ''::text AS region, ''::text AS kubernetes_version) AS absent
        CROSS JOIN LATERAL (
            SELECT c.id, c.organization_id, c.name::text, region::text, kubernetes_version::text, c.shoot_status::text,
                   c.shoot_status_message::text, c.shoot_status_updated::timestamptz, c.created::timestamptz, c.deleted::timestamptz,
                   %s::text, %s IS TRUE
            FROM tenant.clusters c
        ) AS host $body$
        $function$,
        CASE WHEN newer LIKE '%health%' THEN 'c.shoot_health' ELSE 'NULL' END,
        CASE WHEN newer LIKE '%updating%' THEN 'c.shoot_updating' ELSE 'false' END);
    -- Whoever may read the view must be able to run it.
    GRANT EXECUTE ON FUNCTION fleetview.released_clusters() TO PUBLIC;
    -- Replacing the view stops its readers, so that is done only once.
    IF pg_get_viewdef('tenant.fleet_clusters') NOT LIKE '%released_clusters%' THEN
        EXECUTE format('CREATE OR REPLACE VIEW tenant.fleet_clusters WITH (security_invoker = true) AS SELECT %s FROM fleetview.released_clusters()',
                       as_released);
    END IF;
END $rebuild$;
