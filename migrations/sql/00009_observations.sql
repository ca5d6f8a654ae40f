-- What the collector observes. NULL always means "not known", never zero.
-- At schema 7 these tables exist. Migrations 2 to 8 made the old layout, which `collector migrate` converts before it goes on.
-- A low fillfactor leaves room to overwrite a row in place, without touching an index.

CREATE TABLE IF NOT EXISTS fleetview.worker_heartbeats (
    name text NOT NULL,
    beat timestamptz NOT NULL,
    interval_seconds integer NOT NULL,
    -- The writer runs in mock mode, which has no reconcile.
    mock boolean NOT NULL DEFAULT false,
    CONSTRAINT worker_heartbeats_pk PRIMARY KEY (name),
    CONSTRAINT worker_heartbeats_ck_interval CHECK (interval_seconds > 0)
);
ALTER TABLE fleetview.worker_heartbeats
    -- The writer asks a central store, for which the advice on failures differs.
    ADD COLUMN central boolean NOT NULL DEFAULT false,
    -- Why the worker cannot record its results, or NULL if it can.
    ADD COLUMN fault text,
    DROP CONSTRAINT IF EXISTS worker_heartbeats_ck_name,
    ADD CONSTRAINT worker_heartbeats_ck_name CHECK (name IN ('inventory', 'reconcile', 'catalog'));

CREATE TABLE IF NOT EXISTS fleetview.gardener_shoots (
    uid text NOT NULL,
    name text NOT NULL,
    namespace text NOT NULL,
    -- NULL if the label is missing or no UUID. No foreign key: a Shoot may name any id.
    cluster_id uuid,
    -- Another Shoot claims the same cluster, so neither may stand for it.
    contested boolean NOT NULL DEFAULT false,
    kubernetes_version text NOT NULL,
    region text NOT NULL,
    seed text,
    hibernated boolean NOT NULL,
    -- When we first saw it awake after hibernation.
    woke timestamptz,
    -- NULL while Gardener has not judged it.
    healthy boolean,
    unhealthy_since timestamptz,
    created timestamptz NOT NULL,
    first_seen timestamptz NOT NULL,
    last_seen timestamptz NOT NULL,
    deleted timestamptz,
    CONSTRAINT gardener_shoots_pk PRIMARY KEY (uid)
) WITH (fillfactor = 50);
ALTER TABLE fleetview.gardener_shoots
    -- Hibernation is wanted and not reached yet.
    ADD COLUMN hibernating boolean NOT NULL DEFAULT false,
    -- Its first creation is not known to have succeeded.
    ADD COLUMN creating boolean NOT NULL DEFAULT true,
    -- Its purpose is testing, for which Gardener runs no Prometheus.
    ADD COLUMN testing boolean NOT NULL DEFAULT false,
    ADD COLUMN deleting boolean NOT NULL DEFAULT false,
    -- By worker name.
    ADD COLUMN machine_types jsonb NOT NULL DEFAULT '{}',
    -- What the source gardener remembers from one sync to the next.
    ADD COLUMN upgrading boolean NOT NULL DEFAULT false,
    ADD COLUMN trouble_since timestamptz,
    -- When a list lacked it along with most others, which the next list must confirm.
    ADD COLUMN missed timestamptz,
    -- A fleet.Report, which holds Gardener's own texts. No tenant's role may read it.
    ADD COLUMN report jsonb,
    -- The pools' images as a JSON list, spelled as the search by image compares them.
    ADD COLUMN searched_images text GENERATED ALWAYS AS (lower(translate(jsonb_path_query_array(report, '$.pools[*].image')::text, ' :-', ''))) STORED,
    -- When its operation first failed, through all retries.
    ADD COLUMN failing_since timestamptz,
    -- Its resource version then, and what stands for all that was last written of it.
    ADD COLUMN revision bigint,
    ADD COLUMN digest bigint;
CREATE INDEX IF NOT EXISTS gardener_shoots_idx_cluster ON fleetview.gardener_shoots (cluster_id) WHERE deleted IS NULL;

CREATE TABLE IF NOT EXISTS fleetview.drift_findings (
    id uuid NOT NULL DEFAULT gen_random_uuid(),
    kind text NOT NULL,
    -- The Shoot's uid for the kinds that start with shoot_, else the cluster's id.
    subject text NOT NULL,
    -- The cluster that the finding concerns, if the catalog has it.
    cluster_id uuid,
    -- The Shoot that it concerns, if there is exactly one.
    shoot_uid text,
    -- What the latest pass saw, as a sentence.
    detail text NOT NULL,
    first_detected timestamptz NOT NULL,
    last_detected timestamptz NOT NULL,
    resolved timestamptz,
    CONSTRAINT drift_findings_pk PRIMARY KEY (id),
    CONSTRAINT drift_findings_ck_kind CHECK (kind IN (
        'shoot_without_cluster', 'shoot_of_deleted_cluster', 'cluster_without_shoot',
        'kubernetes_version_mismatch', 'shoot_invalid_cluster_id', 'cluster_with_several_shoots',
        'shoot_unlabeled'))
);
-- For the kinds that start with shoot_, the organization whose garden namespace holds the Shoot.
ALTER TABLE fleetview.drift_findings ADD COLUMN namespace_organization_id uuid;
CREATE UNIQUE INDEX IF NOT EXISTS drift_findings_uq_open ON fleetview.drift_findings (kind, subject) WHERE resolved IS NULL;
CREATE INDEX IF NOT EXISTS drift_findings_idx_open_cluster ON fleetview.drift_findings (cluster_id) WHERE resolved IS NULL;
CREATE INDEX IF NOT EXISTS drift_findings_idx_detected ON fleetview.drift_findings (first_detected DESC, id DESC);

-- What the latest pass could call neither agreement nor drift. Without it, no findings would read as an all-clear.
CREATE TABLE fleetview.unjudged_differences (
    -- PostgreSQL refuses to delete from a table without a key if the database publishes its changes.
    id bigint GENERATED ALWAYS AS IDENTITY CONSTRAINT unjudged_differences_pk PRIMARY KEY,
    organization_id uuid,
    cluster_id uuid,
    detail text NOT NULL
);

CREATE TABLE IF NOT EXISTS fleetview.cluster_snapshots (
    cluster_id uuid NOT NULL,
    observed timestamptz,
    nodes integer,
    nodes_ready integer,
    pods integer,
    pods_source text,
    pods_allocatable integer,
    cpu_allocatable_m bigint,
    memory_allocatable_mi bigint,
    attempted timestamptz NOT NULL DEFAULT now(),
    last_error text,
    last_error_kind text,
    last_error_at timestamptz,
    -- The current run of failures: its length sets the retry delay.
    failures integer NOT NULL DEFAULT 0,
    failing_since timestamptz,
    CONSTRAINT cluster_snapshots_pk PRIMARY KEY (cluster_id),
    CONSTRAINT cluster_snapshots_ck_nodes CHECK (nodes_ready BETWEEN 0 AND nodes),
    CONSTRAINT cluster_snapshots_ck_pods CHECK (pods >= 0),
    CONSTRAINT cluster_snapshots_ck_pods_source CHECK (
        pods_source IN ('tenant-metrics', 'kube-state-metrics', 'kubelet', 'mock')),
    CONSTRAINT cluster_snapshots_ck_last_error CHECK (char_length(last_error) <= 500),
    CONSTRAINT cluster_snapshots_ck_last_error_kind CHECK (last_error_kind IN (
        'no_shoot', 'ambiguous_shoot', 'no_monitoring', 'garden', 'refused_url', 'unreachable',
        'tls', 'timeout', 'unauthorized', 'no_data', 'bad_response', 'store'))
) WITH (fillfactor = 70);
-- These mean what the fields of fleet.Snapshot do.
ALTER TABLE fleetview.cluster_snapshots
    ADD COLUMN pods_source_reason text,
    ADD COLUMN pods_nodes_covered integer,
    ADD COLUMN nodes_unmatched integer,
    ADD COLUMN node_facts jsonb,
    -- The versions in node_facts, apart, because every search by version reads them. An empty one stands for nodes whose version is unknown.
    ADD COLUMN kubelet_versions text[];

-- In the next two, a row that is older than its cluster's snapshot is unknown.
CREATE TABLE IF NOT EXISTS fleetview.node_pool_snapshots (
    node_pool_id uuid NOT NULL,
    observed timestamptz NOT NULL,
    nodes integer NOT NULL,
    nodes_ready integer NOT NULL,
    CONSTRAINT node_pool_snapshots_pk PRIMARY KEY (node_pool_id),
    CONSTRAINT node_pool_snapshots_ck_nodes CHECK (nodes_ready BETWEEN 0 AND nodes)
);

CREATE TABLE IF NOT EXISTS fleetview.namespace_snapshots (
    namespace_id uuid NOT NULL,
    observed timestamptz NOT NULL,
    pods integer NOT NULL,
    CONSTRAINT namespace_snapshots_pk PRIMARY KEY (namespace_id),
    CONSTRAINT namespace_snapshots_ck_pods CHECK (pods >= 0)
);

-- Each round overwrites every row, and one statement can overwrite a whole page. That changes
-- nothing that the planner needs to know, so by default autovacuum would analyze them far too often.
ALTER TABLE fleetview.node_pool_snapshots SET (fillfactor = 50, autovacuum_analyze_scale_factor = 4);
ALTER TABLE fleetview.namespace_snapshots SET (fillfactor = 50, autovacuum_analyze_scale_factor = 4);
