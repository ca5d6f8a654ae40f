-- Which pool's sync has failed and when, and the status that a newer Fundament gives its pools.
-- The migration fundament_source explains how these functions are written.
SET LOCAL check_function_bodies = off;

DROP FUNCTION fleetview.fundament_clusters();
DROP FUNCTION fleetview.tenant_clusters();
DROP TABLE fleetview.source_cluster_row;
DROP TABLE fleetview.tenant_cluster_row;

ALTER TABLE fleetview.cluster_row ADD COLUMN pool_sync_name text, ADD COLUMN pool_sync_changed timestamptz;
ALTER TABLE fleetview.content_row ADD COLUMN status text, ADD COLUMN status_message text;
CREATE TABLE fleetview.source_cluster_row (
    LIKE fleetview.cluster_row, last_ready timestamptz, first_trouble timestamptz, revision bigint NOT NULL,
    -- Of its live pools whose status is error, the first by name.
    failed_pool text, failed_pool_message text);
CREATE TABLE fleetview.tenant_cluster_row (
    LIKE fleetview.cluster_row, shoot_region text, shoot_version text, hibernated boolean NOT NULL, healthy boolean, falling_asleep boolean NOT NULL);

CREATE FUNCTION fleetview.host_has_pool_status() RETURNS boolean LANGUAGE sql STABLE AS $$
SELECT EXISTS (SELECT FROM pg_catalog.pg_attribute WHERE attrelid = 'tenant.node_pools'::regclass AND attname = 'status')
$$;

CREATE OR REPLACE FUNCTION fleetview.host_clusters(everyone boolean, organization uuid) RETURNS SETOF fleetview.cluster_row
    LANGUAGE sql STABLE AS $$
WITH chosen AS NOT MATERIALIZED (
    SELECT host.*
    FROM (SELECT NULL AS region, NULL AS kubernetes_version, NULL AS shoot_status_since, NULL AS shoot_health, NULL AS shoot_updating) AS absent
    CROSS JOIN LATERAL (
        SELECT clusters.id, clusters.organization_id, clusters.name::text, region::text, kubernetes_version::text,
               clusters.created::timestamptz, clusters.deleted::timestamptz,
               clusters.shoot_status::text, clusters.shoot_status_message::text, clusters.shoot_status_updated::timestamptz,
               shoot_status_since::timestamptz, shoot_health::text, shoot_updating::boolean IS TRUE
        FROM tenant.clusters
        WHERE everyone OR clusters.organization_id = organization
    ) AS host
), newest AS (
    SELECT s.cluster_id, max(s.created) AS created, bool_or(s.status = 'completed') AS ever_completed
    FROM fleetview.host_syncs() s JOIN chosen ON chosen.id = s.cluster_id
    GROUP BY s.cluster_id
), latest AS (
    SELECT DISTINCT ON (s.cluster_id) s.*, newest.ever_completed
    FROM fleetview.host_syncs() s JOIN newest ON newest.cluster_id = s.cluster_id AND newest.created = s.created
    ORDER BY s.cluster_id, s.id DESC
), failed_pool AS (
    SELECT DISTINCT ON (node_pools.cluster_id) node_pools.cluster_id, s.status, s.retries, s.info, node_pools.name::text,
           greatest(s.created, s.processed) AS changed
    FROM fleetview.host_syncs() s
    JOIN tenant.node_pools ON node_pools.id = s.node_pool_id AND node_pools.deleted IS NULL
    JOIN chosen ON chosen.id = node_pools.cluster_id
    WHERE s.status = 'failed' AND NOT EXISTS (
        SELECT FROM fleetview.host_syncs() later
        WHERE later.node_pool_id = s.node_pool_id AND (later.created, later.id) > (s.created, s.id))
      -- A Fundament whose pools have a status takes any later sync that completes for a repair, since each applies the whole Shoot.
      AND NOT EXISTS (
        SELECT FROM fleetview.host_syncs() later LEFT JOIN tenant.node_pools sibling ON sibling.id = later.node_pool_id
        WHERE (SELECT fleetview.host_has_pool_status()) AND later.status = 'completed'
          AND coalesce(later.cluster_id, sibling.cluster_id) = node_pools.cluster_id AND (later.created, later.id) > (s.created, s.id))
    ORDER BY node_pools.cluster_id, s.created DESC, s.id DESC
)
SELECT chosen.*, latest.event, latest.status, latest.retries, latest.info, greatest(latest.created, latest.processed),
       latest.ever_completed IS TRUE, failed_pool.status, failed_pool.retries, failed_pool.info, failed_pool.name, failed_pool.changed
FROM chosen
LEFT JOIN latest ON latest.cluster_id = chosen.id
LEFT JOIN failed_pool ON failed_pool.cluster_id = chosen.id
$$;

CREATE OR REPLACE FUNCTION fleetview.host_contents() RETURNS SETOF fleetview.content_row
    LANGUAGE sql STABLE AS $$
SELECT node_pools.cluster_id, 'pool', node_pools.id, NULL::uuid, node_pools.name::text, node_pools.machine_type,
       node_pools.autoscale_min, node_pools.autoscale_max, hashtextextended(node_pools::text, 0), node_pools.status, node_pools.message
FROM (SELECT NULL AS machine_type, NULL AS status, NULL AS status_message) AS absent
CROSS JOIN LATERAL (
    SELECT node_pools.id, node_pools.cluster_id, node_pools.name, machine_type::text,
           node_pools.autoscale_min::integer, node_pools.autoscale_max::integer, status::text, left(status_message::text, 1000) AS message
    FROM tenant.node_pools WHERE node_pools.deleted IS NULL
) AS node_pools
UNION ALL
SELECT projects.cluster_id, 'project', projects.id, NULL, projects.name::text, projects.alias::text, NULL, NULL,
       hashtextextended(projects.name::text, hashtextextended(coalesce(projects.alias::text, ''), uuid_hash_extended(projects.id, 0))), NULL, NULL
FROM tenant.projects WHERE projects.deleted IS NULL
UNION ALL
SELECT projects.cluster_id, 'namespace', namespaces.id, projects.id, namespaces.name::text, NULL, NULL, NULL,
       hashtextextended(namespaces.name::text, uuid_hash_extended(namespaces.id, uuid_hash_extended(projects.id, 0))), NULL, NULL
FROM tenant.namespaces JOIN tenant.projects ON projects.id = namespaces.project_id
WHERE namespaces.deleted IS NULL AND projects.deleted IS NULL
$$;

CREATE FUNCTION fleetview.fundament_clusters() RETURNS SETOF fleetview.source_cluster_row
    LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET row_security = off SET lock_timeout = '500ms'
    -- One core of Fundament's server, and no plan that scans a table once for each cluster.
    SET max_parallel_workers_per_gather = 0 SET enable_nestloop = off SET jit = off SET work_mem = '32MB'
    AS $$
WITH ready AS (
    SELECT cluster_events.cluster_id, max(cluster_events.created::timestamptz) AS last
    FROM tenant.cluster_events WHERE cluster_events.event_type::text = 'status_ready' GROUP BY 1
), trouble AS (
    SELECT cluster_events.cluster_id, min(cluster_events.created::timestamptz) AS first
    FROM tenant.cluster_events LEFT JOIN ready ON ready.cluster_id = cluster_events.cluster_id
    WHERE cluster_events.event_type::text IN ('status_error', 'status_lost')
      AND cluster_events.created::timestamptz > coalesce(ready.last, '-infinity')
    GROUP BY 1
), contents AS (
    SELECT cluster_id, bit_xor(hash) AS revision FROM fleetview.host_contents() GROUP BY 1
), failed_pool AS (
    SELECT DISTINCT ON (cluster_id) cluster_id, name, status_message FROM fleetview.host_contents()
    WHERE kind = 'pool' AND status = 'error' ORDER BY cluster_id, name, id
)
SELECT c.*, ready.last, trouble.first, coalesce(contents.revision, 0), failed_pool.name, failed_pool.status_message
FROM fleetview.host_clusters(true, NULL) c
LEFT JOIN ready ON ready.cluster_id = c.id
LEFT JOIN trouble ON trouble.cluster_id = c.id
LEFT JOIN contents ON contents.cluster_id = c.id
LEFT JOIN failed_pool ON failed_pool.cluster_id = c.id
$$;

CREATE FUNCTION fleetview.tenant_clusters() RETURNS SETOF fleetview.tenant_cluster_row
    LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET row_security = off SET jit = off
    AS $$
SELECT c.*, s.facts ->> 'region', s.facts ->> 'kubernetes_version', (s.facts -> 'hibernated')::boolean IS TRUE, (s.facts -> 'healthy')::boolean,
       (s.facts -> 'falling_asleep')::boolean IS TRUE
FROM fleetview.host_clusters(false, fleetview.current_organization_id()) c
LEFT JOIN fleetview.gardener_shoots s ON s.cluster_id = c.id AND s.deleted IS NULL AND NOT s.contested
$$;

REVOKE ALL ON FUNCTION fleetview.host_has_pool_status(), fleetview.fundament_clusters(), fleetview.tenant_clusters() FROM PUBLIC;
