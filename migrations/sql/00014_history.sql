-- History. The columns mean what the fields of the types in package fleet do.

-- A cluster's hours, and their sums by day and by month. Time that no row accounts for is unknown.
CREATE TABLE fleetview.periods (
    cluster_id uuid NOT NULL,
    start timestamptz NOT NULL,
    capacity_millicores bigint NOT NULL,
    capacity_mebibytes bigint NOT NULL,
    -- The sums over the machine types, so that a query need not unpack those.
    all_node_minutes bigint NOT NULL,
    all_millicore_minutes bigint NOT NULL,
    all_mebibyte_minutes bigint NOT NULL,
    pod_sum bigint NOT NULL,
    pod_peak integer NOT NULL,
    pod_minutes integer NOT NULL,
    life integer NOT NULL,
    measured integer NOT NULL,
    hibernated integer NOT NULL,
    unit text NOT NULL,
    pod_source text NOT NULL,
    -- These four run in parallel.
    machine_types text[] NOT NULL,
    node_minutes bigint[] NOT NULL,
    millicore_minutes bigint[] NOT NULL,
    mebibyte_minutes bigint[] NOT NULL,
    -- Each is a fleet.Gauge: minutes, the sums of CPU and memory, and their peaks.
    used bigint[] NOT NULL,
    requested bigint[] NOT NULL,
    CONSTRAINT periods_pk PRIMARY KEY (cluster_id, start, unit),
    CONSTRAINT periods_ck_minutes CHECK (measured >= 0 AND hibernated >= 0)
) PARTITION BY LIST (unit);
CREATE TABLE fleetview.hours PARTITION OF fleetview.periods FOR VALUES IN ('hour');
CREATE TABLE fleetview.days PARTITION OF fleetview.periods FOR VALUES IN ('day');
CREATE TABLE fleetview.months PARTITION OF fleetview.periods FOR VALUES IN ('month');
CREATE INDEX periods_idx_start ON fleetview.periods (start);

-- The sum of all clusters' fleet.Level, in the order of its method Numbers. It changes in the same transaction as they do.
CREATE TABLE fleetview.fleet_levels (
    unit text NOT NULL,
    start timestamptz NOT NULL,
    numbers bigint[] NOT NULL,
    CONSTRAINT fleet_levels_pk PRIMARY KEY (unit, start)
) WITH (fillfactor = 30);

CREATE TABLE fleetview.loads (
    cluster_id uuid NOT NULL,
    hour timestamptz NOT NULL,
    expires timestamptz NOT NULL,
    capacity_millicores bigint NOT NULL,
    capacity_mebibytes bigint NOT NULL,
    used_millicores bigint,
    used_mebibytes bigint,
    requested_millicores bigint,
    requested_mebibytes bigint,
    requests_at_least boolean NOT NULL,
    peak_millicores bigint NOT NULL,
    peak_mebibytes bigint NOT NULL,
    minutes bigint NOT NULL,
    idle_millicores bigint,
    judged boolean NOT NULL,
    oversized boolean NOT NULL,
    CONSTRAINT loads_pk PRIMARY KEY (cluster_id)
) WITH (fillfactor = 70);

-- Each cluster's fleet.Growth on the day of its last write. A row of another day is not used.
CREATE TABLE fleetview.growths (
    cluster_id uuid NOT NULL,
    day timestamptz NOT NULL,
    before double precision NOT NULL,
    after double precision NOT NULL,
    compared integer NOT NULL,
    left_out integer NOT NULL,
    CONSTRAINT growths_pk PRIMARY KEY (cluster_id)
) WITH (fillfactor = 70);

-- When the catalog's sync saw a cluster's Shoot asleep. One that has not ended lasts until sleep_watch.seen.
CREATE TABLE fleetview.sleeps (
    cluster_id uuid NOT NULL,
    began timestamptz NOT NULL,
    ended timestamptz,
    -- The Shoot's, when it was last seen.
    generation bigint NOT NULL,
    CONSTRAINT sleeps_pk PRIMARY KEY (cluster_id, began)
);
CREATE UNIQUE INDEX sleeps_uq_open ON fleetview.sleeps (cluster_id) WHERE ended IS NULL;

CREATE TABLE fleetview.sleep_watch (
    single boolean NOT NULL DEFAULT true CONSTRAINT sleep_watch_pk PRIMARY KEY CONSTRAINT sleep_watch_ck_single CHECK (single),
    seen timestamptz NOT NULL
);
INSERT INTO fleetview.sleep_watch (seen) VALUES ('epoch');

-- What is left to read of each cluster, as its last step left it.
CREATE TABLE fleetview.history_turns (
    cluster_id uuid NOT NULL,
    attempted timestamptz NOT NULL,
    -- NULL once there is nothing more to do. A change in one of the next three makes it due all the same.
    due timestamptz,
    born timestamptz NOT NULL,
    ended timestamptz,
    marked boolean NOT NULL,
    last_read timestamptz,
    settled timestamptz NOT NULL,
    technical_id text NOT NULL,
    planned_start timestamptz NOT NULL,
    planned_end timestamptz NOT NULL,
    unread timestamptz[] NOT NULL,
    unread_hours integer NOT NULL,
    gaps timestamptz[] NOT NULL,
    stride integer NOT NULL,
    failures integer NOT NULL,
    -- Why the unread hours could not be read, or empty.
    obstacle text NOT NULL,
    CONSTRAINT history_turns_pk PRIMARY KEY (cluster_id)
) WITH (fillfactor = 70);

CREATE TABLE fleetview.history_status (
    single boolean NOT NULL DEFAULT true CONSTRAINT history_status_pk PRIMARY KEY CONSTRAINT history_status_ck_single CHECK (single),
    installed timestamptz NOT NULL DEFAULT now(),
    passed timestamptz,
    backfill_hours integer NOT NULL DEFAULT 720,
    -- The HISTORY_RETENTION of `collector run`.
    retention_hours integer NOT NULL DEFAULT 0,
    waiting_hours bigint NOT NULL DEFAULT 0,
    blocked_hours bigint NOT NULL DEFAULT 0
);
INSERT INTO fleetview.history_status DEFAULT VALUES;

CREATE VIEW fleetview.cluster_lives WITH (security_invoker = true) AS
SELECT c.id, c.organization_id, c.name, o.name AS organization_name,
       date_bin('1 minute', c.created, 'epoch')::timestamptz AS born,
       date_bin('1 minute', least(c.deleted, o.deleted), 'epoch')::timestamptz AS ended, t.last_read, t.settled, c.monitored
FROM fleetview.clusters c
JOIN fleetview.organizations o ON o.id = c.organization_id
LEFT JOIN fleetview.history_turns t ON t.cluster_id = c.id
WHERE NOT c.system;

-- A marked cluster is about to lose its Prometheus, so its last hours are read at once.
CREATE VIEW fleetview.cluster_marks WITH (security_invoker = true) AS
SELECT c.id, (c.status = 'deleting' OR (g.deleting OR g.hibernating) IS TRUE)::boolean AS marked
FROM fleetview.clusters c LEFT JOIN fleetview.gardener_shoots g ON g.uid = c.shoot_uid;

-- A cluster's load counts only while the cluster does, which each reader of this view has at hand.
CREATE VIEW fleetview.load_states WITH (security_invoker = true) AS
SELECT * FROM fleetview.loads WHERE expires > now();

-- All that a tenant needs of history_status.
CREATE FUNCTION fleetview.history_backfill_hours() RETURNS integer LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
    AS $$ SELECT backfill_hours FROM fleetview.history_status $$;
REVOKE ALL ON FUNCTION fleetview.history_backfill_hours() FROM PUBLIC;

-- Only the source fundament has tenants, and the tables that this names.
SET LOCAL check_function_bodies = off;

-- The lives of the caller's clusters. Fundament's own rows come first, because the catalog is behind while no collector runs.
CREATE FUNCTION fleetview.tenant_lives() RETURNS SETOF fleetview.cluster_lives
    LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET row_security = off SET jit = off
    AS $$
WITH host AS (
    SELECT clusters.id, clusters.name::text, clusters.created::timestamptz, clusters.deleted::timestamptz
    FROM tenant.clusters WHERE clusters.organization_id = fleetview.current_organization_id()
), kept AS (
    SELECT * FROM fleetview.cluster_lives WHERE organization_id = fleetview.current_organization_id()
)
SELECT coalesce(host.id, kept.id), fleetview.current_organization_id(), coalesce(host.name, kept.name),
       (SELECT organizations.name::text FROM tenant.organizations WHERE organizations.id = fleetview.current_organization_id()),
       coalesce(date_bin('1 minute', host.created, 'epoch'), kept.born),
       CASE WHEN host.id IS NULL THEN kept.ended ELSE date_bin('1 minute', host.deleted, 'epoch') END, kept.last_read,
       kept.settled, kept.monitored IS NOT FALSE
FROM host FULL JOIN kept ON kept.id = host.id
$$;
REVOKE ALL ON FUNCTION fleetview.tenant_lives() FROM PUBLIC;

ALTER TABLE fleetview.periods ENABLE ROW LEVEL SECURITY;
CREATE POLICY periods_fleetview ON fleetview.periods TO fleetview_collector, fleetview_staff_api USING (true);
CREATE POLICY periods_fleetview_tenant ON fleetview.periods FOR SELECT TO fleetview_tenant_api
    USING (cluster_id IN (SELECT id FROM fleetview.tenant_lives()));

