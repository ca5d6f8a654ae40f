-- A Shoot's facts become one value, and what served only earlier releases goes.
SET LOCAL timezone = 'UTC';

-- facts is a fleet.ShootFacts, and holds Gardener's own texts: no tenant's role may read it. memory is a fleet.ShootMemory.
ALTER TABLE fleetview.gardener_shoots ADD COLUMN facts jsonb, ADD COLUMN memory jsonb;
UPDATE fleetview.gardener_shoots SET
    facts = jsonb_strip_nulls(jsonb_build_object(
        'uid', uid, 'namespace', namespace, 'name', name, 'created', created, 'deletion_mark', CASE WHEN deleting THEN last_seen END,
        'kubernetes_version', kubernetes_version, 'region', region, 'seed', seed,
        'hibernated', hibernated, 'hibernating', hibernating, 'creating', creating, 'unmonitored', testing,
        'healthy', healthy, 'unhealthy_since', unhealthy_since, 'report', report - 'pools',
        'workers', (SELECT jsonb_agg(jsonb_build_object(
                        'name', pool ->> 'worker', 'machine_type', machine_types ->> (pool ->> 'worker'), 'kubernetes', pool ->> 'kubernetes',
                        'image', substring(pool ->> 'image' FROM '^(.*):'), 'image_version', substring(pool ->> 'image' FROM '[^:]*$')))
                    FROM jsonb_array_elements(report -> 'pools') AS pool))),
    memory = jsonb_strip_nulls(jsonb_build_object('woke', woke, 'failing_since', failing_since, 'trouble_since', trouble_since, 'upgrading', upgrading)),
    digest = NULL;

-- A marked cluster is about to lose its Prometheus, so its last hours are read at once.
CREATE OR REPLACE VIEW fleetview.cluster_marks WITH (security_invoker = true) AS
SELECT c.id, (c.status = 'deleting' OR (g.facts ? 'deletion_mark' OR (g.facts -> 'falling_asleep')::boolean) IS TRUE)::boolean AS marked
FROM fleetview.clusters c LEFT JOIN fleetview.gardener_shoots g ON g.uid = c.shoot_uid;

ALTER TABLE fleetview.gardener_shoots
    ALTER COLUMN facts SET NOT NULL,
    ALTER COLUMN memory SET NOT NULL,
    DROP COLUMN searched_images, DROP COLUMN kubernetes_version, DROP COLUMN region, DROP COLUMN seed, DROP COLUMN created,
    DROP COLUMN hibernated, DROP COLUMN hibernating, DROP COLUMN creating, DROP COLUMN testing, DROP COLUMN deleting,
    DROP COLUMN healthy, DROP COLUMN unhealthy_since, DROP COLUMN machine_types, DROP COLUMN report,
    DROP COLUMN woke, DROP COLUMN failing_since, DROP COLUMN trouble_since, DROP COLUMN upgrading;

-- Go works these three out, so that SQL need not know its rules.
ALTER TABLE fleetview.loads ADD COLUMN idle_mebibytes bigint;
UPDATE fleetview.loads SET idle_mebibytes = greatest(0, capacity_mebibytes - peak_mebibytes) WHERE idle_millicores IS NOT NULL;
CREATE OR REPLACE VIEW fleetview.load_states WITH (security_invoker = true) AS SELECT * FROM fleetview.loads WHERE expires > now();

-- How far back any command may yet read.
ALTER TABLE fleetview.history_status ADD COLUMN reach_hours integer;
UPDATE fleetview.history_status SET reach_hours = coalesce(nullif(backfill_hours, 0), 720) WHERE passed IS NOT NULL;

-- Each cluster's life, and how far history has got with it. No hour before settled is left to read.
CREATE OR REPLACE VIEW fleetview.cluster_pasts WITH (security_invoker = true) AS
SELECT c.id, c.organization_id, c.name, o.name AS organization_name, life.born::timestamptz AS born, life.ended::timestamptz AS ended, t.last_read,
       greatest(past.closed,
                -- A step for another life, or with a shorter backfill, has not planned all hours.
                CASE WHEN (t.born, t.ended) IS NOT DISTINCT FROM (life.born, life.ended) AND t.planned_start <= greatest(past.closed, life.born)
                     THEN t.settled END)::timestamptz AS settled,
       c.monitored, greatest(s.final_before, o.final_before)::timestamptz AS final_before
FROM fleetview.clusters c
JOIN fleetview.organizations o ON o.id = c.organization_id
LEFT JOIN fleetview.history_turns t ON t.cluster_id = c.id
CROSS JOIN fleetview.history_status s
CROSS JOIN LATERAL (SELECT date_bin('1 minute', c.created, 'epoch') AS born, date_bin('1 minute', least(c.deleted, o.deleted), 'epoch') AS ended) AS life
-- The reach is NULL until a collector has said it.
CROSS JOIN LATERAL (SELECT greatest(s.final_before, o.final_before, date_bin('1 hour', now() - make_interval(hours => s.reach_hours), 'epoch')) AS closed) AS past
WHERE NOT c.system;

-- These are not validated, because the snapshots of schema 7 are older than the catalog.
ALTER TABLE fleetview.cluster_snapshots
    ADD CONSTRAINT cluster_snapshots_fk_cluster FOREIGN KEY (cluster_id) REFERENCES fleetview.clusters (id) NOT VALID;
ALTER TABLE fleetview.node_pool_snapshots
    ADD CONSTRAINT node_pool_snapshots_fk_node_pool FOREIGN KEY (node_pool_id) REFERENCES fleetview.node_pools (id) NOT VALID;
-- Deferred, because a collection may add the namespaces after their snapshots.
ALTER TABLE fleetview.namespace_snapshots
    ADD CONSTRAINT namespace_snapshots_fk_namespace FOREIGN KEY (namespace_id) REFERENCES fleetview.namespaces (id)
        ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED NOT VALID;

ALTER TABLE fleetview.history_turns DROP COLUMN stride, DROP COLUMN failures;
ALTER TABLE fleetview.history_status DROP COLUMN retention_hours;
DROP FUNCTION fleetview.history_backfill_hours();
DROP TABLE IF EXISTS fleetview.installation;
DO $$
DECLARE observed name;
BEGIN
    FOREACH observed IN ARRAY '{worker_heartbeats,gardener_shoots,drift_findings,cluster_snapshots,node_pool_snapshots,namespace_snapshots}'::name[] LOOP
        EXECUTE format('DROP POLICY IF EXISTS %I ON fleetview.%I', observed || '_fleetview', observed);
        EXECUTE format('ALTER TABLE fleetview.%I DISABLE ROW LEVEL SECURITY', observed);
    END LOOP;
    IF to_regclass('fleetview_river.river_job') IS NOT NULL THEN
        DELETE FROM fleetview_river.river_job WHERE kind = 'collect_slow';
    END IF;
END $$;

-- Whether a cluster has lived longer in the final part of a range than that part has on record. NULL stands for all organizations.
CREATE FUNCTION fleetview.has_latecomers(organization uuid, since timestamptz, until timestamptz) RETURNS boolean
    LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp SET jit = off
    AS $$
SELECT EXISTS (
    SELECT FROM fleetview.cluster_pasts p
    LEFT JOIN (SELECT cluster_id, sum(least(ended, until) - greatest(began, since)) AS billed
               FROM fleetview.final_lives WHERE began < until AND ended > since GROUP BY 1) f ON f.cluster_id = p.id
    WHERE least(p.ended, p.final_before, until) - greatest(p.born, since) > coalesce(f.billed, '0')
      AND (organization IS NULL OR p.organization_id = organization))
$$;
REVOKE ALL ON FUNCTION fleetview.has_latecomers(uuid, timestamptz, timestamptz) FROM PUBLIC;

-- Only the source fundament has tenants, and the function that this needs.
SET LOCAL check_function_bodies = off;

CREATE FUNCTION fleetview.tenant_has_latecomers(since timestamptz, until timestamptz) RETURNS boolean
    LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
    AS $$
SELECT own IS NOT NULL AND fleetview.has_latecomers(own, since, until) FROM fleetview.current_organization_id() AS own
$$;
REVOKE ALL ON FUNCTION fleetview.tenant_has_latecomers(timestamptz, timestamptz) FROM PUBLIC;
