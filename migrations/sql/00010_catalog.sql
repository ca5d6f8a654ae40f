-- The catalog: our own copy of what exists, which the collector's sync keeps.
-- Rows are marked deleted and stay. A digest stands for all that the sync last
-- wrote of a row and its contents, and is NULL once the source no longer returns it.

CREATE TABLE fleetview.organizations (
    id uuid NOT NULL,
    name text NOT NULL,
    alias text NOT NULL,
    listed_publicly boolean NOT NULL,
    -- The platform's own organization, which staff never see.
    system boolean NOT NULL,
    -- Neither deleted nor the system's.
    live boolean NOT NULL,
    created timestamptz NOT NULL,
    deleted timestamptz,
    digest bigint,
    -- Counts up from 1 and never changes, so that a page token can list many rows in few bytes.
    number integer NOT NULL CONSTRAINT organizations_uq_number UNIQUE,
    CONSTRAINT organizations_pk PRIMARY KEY (id)
);
CREATE INDEX organizations_idx_name ON fleetview.organizations (name, id) WHERE live;

-- The columns mean what the fields of fleet.Cluster do.
CREATE TABLE fleetview.clusters (
    id uuid NOT NULL,
    organization_id uuid NOT NULL,
    name text NOT NULL,
    region text,
    requested_version text,
    system boolean NOT NULL,
    live boolean NOT NULL,
    created timestamptz NOT NULL,
    deleted timestamptz,

    status text NOT NULL,
    status_message text,
    needs_attention boolean NOT NULL,
    needs_attention_since timestamptz,
    cause text,
    cause_detail text,
    muted boolean NOT NULL DEFAULT false,
    -- NULL unless a latest sync has failed.
    sync_error text,

    shoot_uid text,
    shoot_version text,
    seed text,

    scheduled boolean NOT NULL,
    counted boolean NOT NULL,
    monitored boolean NOT NULL,
    up_since timestamptz NOT NULL,
    -- When it last stopped being counted, as by going to sleep. A snapshot from before that never counts again.
    uncounted_since timestamptz NOT NULL DEFAULT 'epoch',

    ready boolean NOT NULL,
    updating boolean NOT NULL,
    sync_event text,
    sync_status text,
    changed timestamptz NOT NULL,

    -- What it holds, so that no list has to count it.
    node_pools integer NOT NULL,
    autoscale_min bigint NOT NULL,
    autoscale_max bigint NOT NULL,
    projects integer NOT NULL,
    namespaces integer,
    -- If set, collection and not the sync keeps its namespaces and their count, which may be unknown.
    namespace_project uuid,

    digest bigint,
    -- As in organizations.
    number integer NOT NULL CONSTRAINT clusters_uq_number UNIQUE,
    CONSTRAINT clusters_pk PRIMARY KEY (id),
    CONSTRAINT clusters_fk_organization FOREIGN KEY (organization_id) REFERENCES fleetview.organizations (id)
) WITH (fillfactor = 90);
CREATE INDEX clusters_idx_organization ON fleetview.clusters (organization_id, name, id);
-- These let a trend count the clusters, and a search list the versions, without a look at each row.
CREATE INDEX clusters_idx_created ON fleetview.clusters (live, created) INCLUDE (monitored);
CREATE INDEX clusters_idx_version ON fleetview.clusters (shoot_version) WHERE live;
CREATE INDEX clusters_idx_attention ON fleetview.clusters (id) WHERE needs_attention;

-- The next three are written with their cluster. They have no foreign keys, because
-- checking a million of them would double the time of the first sync.
CREATE TABLE fleetview.node_pools (
    id uuid NOT NULL,
    cluster_id uuid NOT NULL,
    name text NOT NULL,
    -- Its name in the Shoot and on its nodes.
    worker text NOT NULL,
    -- NULL if the source does not record it. The Shoot's then applies.
    machine_type text,
    autoscale_min integer NOT NULL,
    autoscale_max integer NOT NULL,
    deleted timestamptz,
    CONSTRAINT node_pools_pk PRIMARY KEY (id)
);
CREATE INDEX node_pools_idx_cluster ON fleetview.node_pools (cluster_id) WHERE deleted IS NULL;

CREATE TABLE fleetview.projects (
    id uuid NOT NULL,
    cluster_id uuid NOT NULL,
    name text NOT NULL,
    alias text NOT NULL,
    deleted timestamptz,
    CONSTRAINT projects_pk PRIMARY KEY (id)
);
CREATE INDEX projects_idx_cluster ON fleetview.projects (cluster_id) WHERE deleted IS NULL;

CREATE TABLE fleetview.namespaces (
    id uuid NOT NULL,
    cluster_id uuid NOT NULL,
    project_id uuid NOT NULL,
    name text NOT NULL,
    -- It may be on the cluster under either of these.
    name_on_cluster text NOT NULL,
    hashed_name text NOT NULL,
    -- One of those two fits another namespace as well.
    ambiguous boolean NOT NULL,
    -- If not 0, the row stands for that many namespaces.
    summed integer NOT NULL,
    deleted timestamptz,
    CONSTRAINT namespaces_pk PRIMARY KEY (id)
);
CREATE INDEX namespaces_idx_cluster ON fleetview.namespaces (cluster_id) WHERE deleted IS NULL;
-- Not partial, because only then does the planner learn from it how common a name is.
CREATE INDEX namespaces_idx_name ON fleetview.namespaces (lower(name) text_pattern_ops);

-- Who agreed to the public overview, for a source that has no place for that choice.
CREATE TABLE IF NOT EXISTS fleetview.listings (
    organization_id uuid NOT NULL,
    listed boolean NOT NULL,
    CONSTRAINT listings_pk PRIMARY KEY (organization_id)
);

-- The result type of public_overview(), which each source defines. It is a table
-- that stays empty, because sqlc reads the columns of no other kind of type.
CREATE TABLE fleetview.overview_row (
    name text NOT NULL, alias text NOT NULL, clusters integer NOT NULL, projects integer NOT NULL,
    namespaces integer, namespaces_incomplete boolean NOT NULL);

-- Only a table's owner may analyze it, and a sync must after it has filled the catalog.
CREATE FUNCTION fleetview.analyze_catalog() RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
    AS $$
BEGIN
    ANALYZE (SKIP_LOCKED) fleetview.organizations, fleetview.clusters, fleetview.node_pools, fleetview.projects, fleetview.namespaces,
        fleetview.gardener_shoots, fleetview.events, fleetview.forced_upgrades;
END $$;
REVOKE ALL ON FUNCTION fleetview.analyze_catalog() FROM PUBLIC;

-- One row for each worker, whether it has ever reported or not.
CREATE VIEW fleetview.worker_states WITH (security_invoker = true) AS
SELECT expected.name::text AS name, h.beat, h.interval_seconds, mode.mock::boolean AS mock, (h.central IS TRUE)::boolean AS central, h.fault,
       -- What is older than this is past the allowance.
       allowance.cutoff::timestamptz AS cutoff,
       coalesce(h.beat < allowance.cutoff, expected.name <> 'reconcile' OR NOT mode.mock)::boolean AS overdue
FROM (SELECT 'inventory' AS name UNION ALL SELECT 'catalog'
      UNION ALL SELECT 'reconcile' WHERE fleetview.fleet_source() = 'fundament') AS expected
LEFT JOIN fleetview.worker_heartbeats h ON h.name = expected.name
CROSS JOIN LATERAL (SELECT now() - h.interval_seconds * interval '3 seconds' AS cutoff) AS allowance
CROSS JOIN (SELECT EXISTS (SELECT FROM fleetview.worker_heartbeats WHERE name = 'inventory' AND mock) AS mock) AS mode;

-- One row for each tenant's cluster, with what it adds to a total. Every count, list
-- and gauge goes through this view, so that no two of them can disagree.
CREATE VIEW fleetview.cluster_states WITH (security_invoker = true) AS
SELECT c.id, c.number, c.name, c.organization_id, o.name AS organization_name, o.alias AS organization_alias, o.live AS organization_live,
       c.live, c.region, c.shoot_version, c.seed, c.status, c.needs_attention, c.needs_attention_since,
       c.cause, c.cause_detail, c.muted, c.shoot_uid, c.counted, c.monitored, c.projects,
       CASE WHEN c.namespace_project IS NULL OR n.observed > c.uncounted_since THEN c.namespaces END AS namespaces,
       coalesce(c.counted AND c.monitored AND
                greatest(n.observed, c.up_since) < (SELECT w.cutoff FROM fleetview.worker_states w WHERE w.name = 'inventory'),
                false)::boolean AS stale,
       CASE WHEN n.observed > c.uncounted_since THEN n.observed END AS observed,
       CASE WHEN n.observed > c.uncounted_since THEN n.nodes END AS nodes,
       CASE WHEN n.observed > c.uncounted_since THEN n.nodes_ready END AS nodes_ready,
       CASE WHEN n.observed > c.uncounted_since THEN n.pods END AS pods,
       CASE WHEN n.observed > c.uncounted_since THEN n.pods_source END AS pods_source,
       CASE WHEN n.observed > c.uncounted_since THEN n.pods_allocatable END AS pods_allocatable,
       CASE WHEN n.observed > c.uncounted_since THEN n.cpu_allocatable_m END AS cpu_allocatable_m,
       CASE WHEN n.observed > c.uncounted_since THEN n.memory_allocatable_mi END AS memory_allocatable_mi,
       CASE WHEN n.observed > c.uncounted_since THEN n.node_facts END AS node_facts,
       CASE WHEN n.observed > c.uncounted_since THEN n.kubelet_versions END AS kubelet_versions,
       n.last_error_kind AS failure_kind, n.last_error AS failure, n.failing_since
FROM fleetview.clusters c
-- It always matches. As an outer join, it is left out of a query that needs no organization.
LEFT JOIN fleetview.organizations o ON o.id = c.organization_id
-- The snapshots of all other clusters have stopped moving.
LEFT JOIN fleetview.cluster_snapshots n ON n.cluster_id = c.id AND c.counted AND c.monitored
WHERE NOT c.system;

-- Each finding with its cluster and its organization. One that is not owned by a live organization is nobody's.
CREATE VIEW fleetview.finding_states WITH (security_invoker = true) AS
SELECT f.id, f.kind, f.detail, f.shoot_uid, f.first_detected, f.last_detected, f.resolved,
       f.cluster_id, c.name AS cluster_name, o.id AS organization_id, o.name AS organization_name, (o.live IS TRUE)::boolean AS owned
FROM fleetview.drift_findings f
LEFT JOIN fleetview.clusters c ON c.id = f.cluster_id AND NOT c.system
LEFT JOIN fleetview.organizations o ON o.id = coalesce(f.namespace_organization_id, c.organization_id) AND NOT o.system;
