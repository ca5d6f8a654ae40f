-- Our tables. NULL always means "not known", never zero.
-- The foreign keys cascade so that they can never stand in the host's way.
-- A low fillfactor leaves room to overwrite a row in place, without touching an index.

CREATE TABLE tenant.cluster_snapshots (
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
    CONSTRAINT cluster_snapshots_fk_cluster FOREIGN KEY (cluster_id) REFERENCES tenant.clusters (id) ON DELETE CASCADE,
    CONSTRAINT cluster_snapshots_ck_nodes CHECK (nodes_ready BETWEEN 0 AND nodes),
    CONSTRAINT cluster_snapshots_ck_pods CHECK (pods >= 0),
    CONSTRAINT cluster_snapshots_ck_pods_source CHECK (
        pods_source IN ('tenant-metrics', 'kube-state-metrics', 'kubelet', 'mock')),
    CONSTRAINT cluster_snapshots_ck_last_error CHECK (char_length(last_error) <= 500),
    CONSTRAINT cluster_snapshots_ck_last_error_kind CHECK (last_error_kind IN (
        'no_shoot', 'ambiguous_shoot', 'no_monitoring', 'garden', 'refused_url', 'unreachable',
        'tls', 'timeout', 'unauthorized', 'no_data', 'bad_response', 'store'))
) WITH (fillfactor = 70);

CREATE TABLE tenant.node_pool_snapshots (
    node_pool_id uuid NOT NULL,
    observed timestamptz NOT NULL,
    nodes integer NOT NULL,
    nodes_ready integer NOT NULL,
    CONSTRAINT node_pool_snapshots_pk PRIMARY KEY (node_pool_id),
    CONSTRAINT node_pool_snapshots_fk_node_pool FOREIGN KEY (node_pool_id) REFERENCES tenant.node_pools (id) ON DELETE CASCADE,
    CONSTRAINT node_pool_snapshots_ck_nodes CHECK (nodes_ready BETWEEN 0 AND nodes)
) WITH (fillfactor = 70);

-- A row that is older than its cluster's snapshot is unknown.
CREATE TABLE tenant.namespace_snapshots (
    namespace_id uuid NOT NULL,
    observed timestamptz NOT NULL,
    pods integer NOT NULL,
    CONSTRAINT namespace_snapshots_pk PRIMARY KEY (namespace_id),
    CONSTRAINT namespace_snapshots_fk_namespace FOREIGN KEY (namespace_id) REFERENCES tenant.namespaces (id) ON DELETE CASCADE,
    CONSTRAINT namespace_snapshots_ck_pods CHECK (pods >= 0)
) WITH (fillfactor = 70);

CREATE TABLE tenant.gardener_shoots (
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
    -- When reconcile first saw it awake after hibernation.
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
CREATE INDEX gardener_shoots_idx_cluster ON tenant.gardener_shoots (cluster_id) WHERE deleted IS NULL;

CREATE TABLE tenant.drift_findings (
    id uuid NOT NULL DEFAULT gen_random_uuid(),
    kind text NOT NULL,
    -- The Shoot's uid for the kinds that start with shoot_, else the cluster's id.
    subject text NOT NULL,
    -- The cluster that the finding concerns, if the database has it.
    cluster_id uuid,
    -- The Shoot that it concerns, if there is exactly one: see gardener_shoots.
    shoot_uid text,
    -- What differed when it was first detected, as a sentence.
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
CREATE UNIQUE INDEX drift_findings_uq_open ON tenant.drift_findings (kind, subject) WHERE resolved IS NULL;
CREATE INDEX drift_findings_idx_open_cluster ON tenant.drift_findings (cluster_id) WHERE resolved IS NULL;
CREATE INDEX drift_findings_idx_detected ON tenant.drift_findings (first_detected DESC, id DESC);

CREATE TABLE tenant.worker_heartbeats (
    name text NOT NULL,
    beat timestamptz NOT NULL,
    interval_seconds integer NOT NULL,
    -- The writer runs in mock mode, where reconcile does not run and is not missed.
    mock boolean NOT NULL DEFAULT false,
    CONSTRAINT worker_heartbeats_pk PRIMARY KEY (name),
    CONSTRAINT worker_heartbeats_ck_name CHECK (name IN ('inventory', 'reconcile')),
    CONSTRAINT worker_heartbeats_ck_interval CHECK (interval_seconds > 0)
);

ALTER TABLE tenant.cluster_snapshots ENABLE ROW LEVEL SECURITY;
ALTER TABLE tenant.node_pool_snapshots ENABLE ROW LEVEL SECURITY;
ALTER TABLE tenant.namespace_snapshots ENABLE ROW LEVEL SECURITY;
ALTER TABLE tenant.gardener_shoots ENABLE ROW LEVEL SECURITY;
ALTER TABLE tenant.drift_findings ENABLE ROW LEVEL SECURITY;
ALTER TABLE tenant.worker_heartbeats ENABLE ROW LEVEL SECURITY;
