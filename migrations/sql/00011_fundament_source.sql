-- All that we read of Fundament's tables, apart from the tenant role's own queries.
--
-- These are functions and not views, because PostgreSQL records no dependency for a
-- body that is a string. So Fundament can drop or retype what they name. Each value is
-- cast, which keeps a retyped column readable. A table goes by its own name, so that
-- the error for a missing column names it in full.
--
-- A column that only some releases have is named without its table, beside a row called
-- "absent". PostgreSQL takes it from the table if that has it, and from that row if not.

-- Fundament may lack a column today too. The sync then says which.
SET LOCAL check_function_bodies = off;

CREATE FUNCTION fleetview.system_organization_id() RETURNS uuid LANGUAGE sql IMMUTABLE PARALLEL SAFE
    AS $$ SELECT '019b4000-0000-7000-8000-000000000000'::pg_catalog.uuid $$;
CREATE FUNCTION fleetview.current_organization_id() RETURNS uuid LANGUAGE sql STABLE PARALLEL SAFE
    AS $$ SELECT nullif(pg_catalog.current_setting('app.current_organization_id', true), '')::pg_catalog.uuid $$;
CREATE FUNCTION fleetview.current_user_id() RETURNS uuid LANGUAGE sql STABLE PARALLEL SAFE
    AS $$ SELECT nullif(pg_catalog.current_setting('app.current_user_id', true), '')::pg_catalog.uuid $$;

-- The functions' result types, which are empty tables as overview_row is.

CREATE TABLE fleetview.organization_row (
    id uuid NOT NULL, name text NOT NULL, alias text NOT NULL, listed boolean NOT NULL, system boolean NOT NULL,
    created timestamptz NOT NULL, deleted timestamptz);
CREATE TABLE fleetview.cluster_row (
    id uuid NOT NULL, organization_id uuid NOT NULL, name text NOT NULL, region text, kubernetes_version text,
    created timestamptz NOT NULL, deleted timestamptz,
    shoot_status text, shoot_status_message text, shoot_status_updated timestamptz, shoot_status_since timestamptz,
    shoot_health text, shoot_updating boolean NOT NULL,
    -- The cluster's own latest sync.
    sync_event text, sync_status text, sync_retries integer, sync_info text, sync_changed timestamptz, ever_synced boolean NOT NULL,
    -- Of its live pools' latest syncs, the newest that has failed.
    pool_sync_status text, pool_sync_retries integer, pool_sync_info text);
CREATE TABLE fleetview.source_cluster_row (
    LIKE fleetview.cluster_row, last_ready timestamptz, first_trouble timestamptz, revision bigint NOT NULL);
CREATE TABLE fleetview.tenant_cluster_row (
    LIKE fleetview.cluster_row, shoot_region text, shoot_version text, hibernated boolean NOT NULL, healthy boolean);
-- A pool, whose detail is its machine type; a project, whose detail is its alias; or a namespace.
CREATE TABLE fleetview.content_row (
    cluster_id uuid NOT NULL, kind text NOT NULL, id uuid NOT NULL, project_id uuid, name text NOT NULL, detail text,
    autoscale_min integer, autoscale_max integer, hash bigint NOT NULL);

CREATE TABLE fleetview.event_row (id uuid NOT NULL, cluster_id uuid NOT NULL, type text NOT NULL, message text, created timestamptz NOT NULL);

-- The parts, which only the owner runs.

CREATE FUNCTION fleetview.host_has_listing() RETURNS boolean LANGUAGE sql STABLE AS $$
SELECT EXISTS (SELECT FROM pg_catalog.pg_attribute WHERE attrelid = 'tenant.organizations'::regclass AND attname = 'listed_publicly')
$$;

CREATE FUNCTION fleetview.host_organizations() RETURNS SETOF fleetview.organization_row
    LANGUAGE sql STABLE AS $$
SELECT host.id, host.name, host.alias,
       CASE WHEN (SELECT fleetview.host_has_listing()) THEN host.listed ELSE listings.listed END IS TRUE,
       host.id = fleetview.system_organization_id(), host.created, host.deleted
FROM (SELECT NULL AS listed_publicly) AS absent
CROSS JOIN LATERAL (
    SELECT organizations.id, organizations.name::text, coalesce(organizations.alias::text, '') AS alias,
           listed_publicly::boolean AS listed, organizations.created::timestamptz, organizations.deleted::timestamptz
    FROM tenant.organizations
) AS host
LEFT JOIN fleetview.listings ON listings.organization_id = host.id
$$;

-- Every Fundament has node_pool_id, but the tables that we create on an empty database do not.
CREATE FUNCTION fleetview.host_syncs()
    RETURNS TABLE (id uuid, cluster_id uuid, node_pool_id uuid, event text, status text, retries integer, info text,
                   created timestamptz, processed timestamptz)
    LANGUAGE sql STABLE AS $$
SELECT host.*
FROM (SELECT NULL::uuid AS node_pool_id) AS absent
CROSS JOIN LATERAL (
    SELECT cluster_outbox.id, cluster_outbox.cluster_id, node_pool_id, cluster_outbox.event::text, cluster_outbox.status::text,
           cluster_outbox.retries::integer, cluster_outbox.status_info::text,
           cluster_outbox.created::timestamptz, cluster_outbox.processed::timestamptz
    FROM tenant.cluster_outbox
    WHERE cluster_outbox.event::text IN ('created', 'updated', 'deleted', 'reconcile')
) AS host
$$;

-- Fundament's tables have no index of ours, so this joins whole sets and looks up nothing row by row.
CREATE FUNCTION fleetview.host_clusters(everyone boolean, organization uuid) RETURNS SETOF fleetview.cluster_row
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
    SELECT DISTINCT ON (node_pools.cluster_id) node_pools.cluster_id, s.status, s.retries, s.info
    FROM fleetview.host_syncs() s
    JOIN tenant.node_pools ON node_pools.id = s.node_pool_id AND node_pools.deleted IS NULL
    JOIN chosen ON chosen.id = node_pools.cluster_id
    WHERE s.status = 'failed' AND NOT EXISTS (
        SELECT FROM fleetview.host_syncs() later
        WHERE later.node_pool_id = s.node_pool_id AND (later.created, later.id) > (s.created, s.id))
    ORDER BY node_pools.cluster_id, s.created DESC, s.id DESC
)
SELECT chosen.*, latest.event, latest.status, latest.retries, latest.info, greatest(latest.created, latest.processed),
       latest.ever_completed IS TRUE, failed_pool.status, failed_pool.retries, failed_pool.info
FROM chosen
LEFT JOIN latest ON latest.cluster_id = chosen.id
LEFT JOIN failed_pool ON failed_pool.cluster_id = chosen.id
$$;

-- Each live pool, project and namespace. The hashes of a cluster's rows, joined by XOR, are
-- the revision of its contents: the sync fetches a million names only if they have changed.
CREATE FUNCTION fleetview.host_contents() RETURNS SETOF fleetview.content_row
    LANGUAGE sql STABLE AS $$
SELECT node_pools.cluster_id, 'pool', node_pools.id, NULL::uuid, node_pools.name::text, node_pools.machine_type,
       node_pools.autoscale_min, node_pools.autoscale_max, hashtextextended(node_pools::text, 0)
FROM (SELECT NULL AS machine_type) AS absent
CROSS JOIN LATERAL (
    SELECT node_pools.id, node_pools.cluster_id, node_pools.name, machine_type::text,
           node_pools.autoscale_min::integer, node_pools.autoscale_max::integer
    FROM tenant.node_pools WHERE node_pools.deleted IS NULL
) AS node_pools
UNION ALL
SELECT projects.cluster_id, 'project', projects.id, NULL, projects.name::text, projects.alias::text, NULL, NULL,
       hashtextextended(projects.name::text, hashtextextended(coalesce(projects.alias::text, ''), uuid_hash_extended(projects.id, 0)))
FROM tenant.projects WHERE projects.deleted IS NULL
UNION ALL
SELECT projects.cluster_id, 'namespace', namespaces.id, projects.id, namespaces.name::text, NULL, NULL, NULL,
       hashtextextended(namespaces.name::text, uuid_hash_extended(namespaces.id, uuid_hash_extended(projects.id, 0)))
FROM tenant.namespaces JOIN tenant.projects ON projects.id = namespaces.project_id
WHERE namespaces.deleted IS NULL AND projects.deleted IS NULL
$$;

-- While the column is the truth, our table lists nobody. An opt-out can reach the
-- column without us, and must not be undone if that column goes.
CREATE FUNCTION fleetview.set_listed(organization uuid, choice boolean) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    -- Whether the column exists must not change under us.
    LOCK TABLE tenant.organizations IN ACCESS SHARE MODE;
    IF fleetview.host_has_listing() THEN
        -- A quoted literal takes whatever type the column has.
        EXECUTE format('UPDATE tenant.organizations SET listed_publicly = %L WHERE id = $1 AND listed_publicly::boolean IS DISTINCT FROM $2', choice::text)
            USING organization, choice;
    END IF;
    INSERT INTO fleetview.listings VALUES (organization, choice AND NOT fleetview.host_has_listing())
    ON CONFLICT (organization_id) DO UPDATE SET listed = excluded.listed;
    -- A trigger or a policy refuses silently, and an opt-out must never only seem to have worked.
    IF NOT EXISTS (SELECT FROM fleetview.host_organizations() o WHERE o.id = organization AND o.listed = choice) THEN
        RAISE 'Fundament let no row of tenant.organizations be updated';
    END IF;
END $$;

-- What the services call. These run with the owner's rights, so:
--   * search_path ends in pg_temp, and nothing that a caller creates can stand in for a name;
--   * row_security = off fails a read from which a policy would silently hide rows;
--   * they are volatile, and so see rows as of when they got their locks. A table that
--     Fundament has rewritten meanwhile would look empty to the caller's older snapshot;
--   * the sync's lock_timeout is below deadlock_timeout, so that it gives way to Fundament's migration.

CREATE FUNCTION fleetview.fundament_organizations() RETURNS SETOF fleetview.organization_row
    LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET row_security = off SET lock_timeout = '500ms'
    AS $$ SELECT * FROM fleetview.host_organizations() $$;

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
)
SELECT c.*, ready.last, trouble.first, coalesce(contents.revision, 0)
FROM fleetview.host_clusters(true, NULL) c
LEFT JOIN ready ON ready.cluster_id = c.id
LEFT JOIN trouble ON trouble.cluster_id = c.id
LEFT JOIN contents ON contents.cluster_id = c.id
$$;

CREATE FUNCTION fleetview.fundament_contents(clusters uuid[]) RETURNS SETOF fleetview.content_row
    LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET row_security = off SET lock_timeout = '500ms'
    -- Only a plan made for these ids looks them up in a hash table.
    SET max_parallel_workers_per_gather = 0 SET plan_cache_mode = force_custom_plan SET jit = off
    AS $$ BEGIN RETURN QUERY SELECT * FROM fleetview.host_contents() c WHERE c.cluster_id = ANY (clusters); END $$;

-- The newest events that we have not copied. No time can mark our place, since an event may be committed late.
-- The limit bounds the memory of a sync that finds months of them.
CREATE FUNCTION fleetview.fundament_events(retention interval) RETURNS SETOF fleetview.event_row
    LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET row_security = off SET lock_timeout = '500ms'
    SET max_parallel_workers_per_gather = 0 SET enable_nestloop = off SET jit = off SET work_mem = '32MB'
    AS $$
SELECT host.id, host.cluster_id, host.event_type, host.text, host.created
FROM (SELECT NULL AS message) AS absent
CROSS JOIN LATERAL (
    SELECT cluster_events.id, cluster_events.cluster_id, cluster_events.event_type::text, left(message::text, 1000) AS text,
           cluster_events.created::timestamptz
    FROM tenant.cluster_events
) AS host
JOIN tenant.clusters ON clusters.id = host.cluster_id AND clusters.organization_id <> fleetview.system_organization_id()
WHERE host.created > now() - retention AND NOT EXISTS (SELECT FROM fleetview.events e WHERE e.source_id = host.id AND e.happened > now() - retention)
ORDER BY host.created DESC LIMIT 20000
$$;

-- All that the public API's role can learn.
CREATE FUNCTION fleetview.public_overview() RETURNS SETOF fleetview.overview_row
    LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET row_security = off SET jit = off
    AS $$
SELECT o.name, o.alias, count(DISTINCT clusters.id)::integer, count(DISTINCT projects.id)::integer, count(namespaces.id)::integer, false
FROM fleetview.host_organizations() o
LEFT JOIN tenant.clusters ON clusters.organization_id = o.id AND clusters.deleted IS NULL
LEFT JOIN tenant.projects ON projects.cluster_id = clusters.id AND projects.deleted IS NULL
LEFT JOIN tenant.namespaces ON namespaces.project_id = projects.id AND namespaces.deleted IS NULL
WHERE o.listed AND o.deleted IS NULL AND NOT o.system
GROUP BY o.id, o.name, o.alias
$$;

-- The tenant role's three are confined to the organization that its transaction names.

CREATE FUNCTION fleetview.tenant_clusters() RETURNS SETOF fleetview.tenant_cluster_row
    LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET row_security = off SET jit = off
    AS $$
SELECT c.*, s.region, s.kubernetes_version, s.hibernated IS TRUE, s.healthy
FROM fleetview.host_clusters(false, fleetview.current_organization_id()) c
LEFT JOIN fleetview.gardener_shoots s ON s.cluster_id = c.id AND s.deleted IS NULL AND NOT s.contested
$$;

CREATE FUNCTION fleetview.tenant_listed() RETURNS boolean
    LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET row_security = off
    AS $$ SELECT listed FROM fleetview.host_organizations() WHERE id = fleetview.current_organization_id() $$;

CREATE FUNCTION fleetview.tenant_set_listed(choice boolean) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET row_security = off
    AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM tenant.organizations_users
                   WHERE organization_id = fleetview.current_organization_id() AND user_id = fleetview.current_user_id()
                     AND permission::text = 'admin' AND status::text = 'accepted' AND deleted IS NULL) THEN
        RAISE insufficient_privilege USING MESSAGE = 'only an admin of the organization may change its listing';
    END IF;
    PERFORM fleetview.set_listed(fleetview.current_organization_id(), choice);
END $$;

REVOKE ALL ON ALL FUNCTIONS IN SCHEMA fleetview FROM PUBLIC;

-- Last, because a new policy locks its table. A policy pins the columns that it names, so these name only keys.
--
-- Permissive policies add up, and Fundament may have some for every role. So ours only let
-- the role in, and the restrictive ones, which nothing can widen, say how far.
CREATE POLICY organizations_fleetview_tenant ON tenant.organizations FOR SELECT TO fleetview_tenant_api USING (true);
CREATE POLICY organizations_fleetview_confine ON tenant.organizations AS RESTRICTIVE TO fleetview_tenant_api
    USING (id = fleetview.current_organization_id());
CREATE POLICY organizations_users_fleetview_tenant ON tenant.organizations_users FOR SELECT TO fleetview_tenant_api USING (true);
CREATE POLICY organizations_users_fleetview_confine ON tenant.organizations_users AS RESTRICTIVE TO fleetview_tenant_api
    USING (organization_id = fleetview.current_organization_id() AND user_id = fleetview.current_user_id());
CREATE POLICY clusters_fleetview_tenant ON tenant.clusters FOR SELECT TO fleetview_tenant_api USING (true);
CREATE POLICY clusters_fleetview_confine ON tenant.clusters AS RESTRICTIVE TO fleetview_tenant_api
    USING (organization_id = fleetview.current_organization_id());

-- A row is visible when its parent is: each subquery is under the parent's own policy.
CREATE POLICY node_pools_fleetview_tenant ON tenant.node_pools FOR SELECT TO fleetview_tenant_api USING (true);
CREATE POLICY node_pools_fleetview_confine ON tenant.node_pools AS RESTRICTIVE TO fleetview_tenant_api
    USING (EXISTS (SELECT FROM tenant.clusters c WHERE c.id = node_pools.cluster_id));
CREATE POLICY projects_fleetview_tenant ON tenant.projects FOR SELECT TO fleetview_tenant_api USING (true);
CREATE POLICY projects_fleetview_confine ON tenant.projects AS RESTRICTIVE TO fleetview_tenant_api
    USING (EXISTS (SELECT FROM tenant.clusters c WHERE c.id = projects.cluster_id));
CREATE POLICY project_members_fleetview_tenant ON tenant.project_members FOR SELECT TO fleetview_tenant_api USING (true);
CREATE POLICY project_members_fleetview_confine ON tenant.project_members AS RESTRICTIVE TO fleetview_tenant_api
    USING (user_id = fleetview.current_user_id() AND EXISTS (SELECT FROM tenant.projects p WHERE p.id = project_members.project_id));
CREATE POLICY namespaces_fleetview_tenant ON tenant.namespaces FOR SELECT TO fleetview_tenant_api USING (true);
CREATE POLICY namespaces_fleetview_confine ON tenant.namespaces AS RESTRICTIVE TO fleetview_tenant_api
    USING (EXISTS (SELECT FROM tenant.projects p WHERE p.id = namespaces.project_id));
