-- A cause has its own age, an event its seed, each step of a forecast its row, and a bill only machines.
-- The columns mean what the fields of the types in the packages fleet and history do.

ALTER TABLE fleetview.clusters ADD COLUMN cause_since timestamptz, ADD COLUMN unaccounted boolean NOT NULL DEFAULT false;
UPDATE fleetview.clusters SET cause_since = needs_attention_since WHERE needs_attention;
ALTER TABLE fleetview.node_pools ADD COLUMN status text NOT NULL DEFAULT '', ADD COLUMN status_message text NOT NULL DEFAULT '';
-- The cluster that a Shoot claimed before its label last changed.
ALTER TABLE fleetview.gardener_shoots ADD COLUMN left_cluster_id uuid;
ALTER TABLE fleetview.seeds ADD COLUMN faults jsonb NOT NULL DEFAULT 'null';

CREATE OR REPLACE VIEW fleetview.cluster_states WITH (security_invoker = true) AS
SELECT c.id, c.number, c.name, c.organization_id, o.name AS organization_name, o.alias AS organization_alias, o.live AS organization_live,
       c.live, c.region, c.shoot_version, c.seed, c.status, c.needs_attention, c.needs_attention_since,
       c.cause, c.cause_detail, c.muted, c.shoot_uid, c.counted, c.monitored, c.projects,
       CASE WHEN c.namespace_project IS NULL OR n.observed > c.uncounted_since THEN c.namespaces END AS namespaces,
       coalesce(c.counted AND c.monitored AND
                greatest(CASE WHEN n.observed <= (SELECT now() + interval '1 minute') THEN n.observed END,
                         CASE WHEN c.up_since <= (SELECT now() + interval '1 minute') THEN c.up_since END,
                         '-infinity') < (SELECT w.cutoff FROM fleetview.worker_states w WHERE w.name = 'inventory'),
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
       n.last_error_kind AS failure_kind, n.last_error AS failure, n.failing_since, c.cause_since, c.unaccounted
FROM fleetview.clusters c
-- It always matches. As an outer join, it is left out of a query that needs no organization.
LEFT JOIN fleetview.organizations o ON o.id = c.organization_id
-- The snapshots of all other clusters have stopped moving.
LEFT JOIN fleetview.cluster_snapshots n ON n.cluster_id = c.id AND c.counted AND c.monitored
WHERE NOT c.system;

-- A cluster's seed at a past time. It is NULL from before we first saw the Shoot, which may have moved until then.
CREATE FUNCTION fleetview.seed_at(cluster uuid, at timestamptz) RETURNS text LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
    AS $$
SELECT coalesce((SELECT e.from_value FROM fleetview.events e WHERE e.cluster_id = c.id AND e.kind = 'seed' AND e.happened > at ORDER BY e.happened LIMIT 1), c.seed)
FROM fleetview.clusters c JOIN fleetview.gardener_shoots g ON g.uid = c.shoot_uid
WHERE c.id = cluster AND g.first_seen <= at
$$;
REVOKE ALL ON FUNCTION fleetview.seed_at(uuid, timestamptz) FROM PUBLIC;

CREATE INDEX events_idx_moves ON fleetview.events (cluster_id, happened) WHERE kind = 'seed';
ALTER TABLE fleetview.events ADD COLUMN seed text;
UPDATE fleetview.events SET seed = fleetview.seed_at(cluster_id, happened) WHERE cluster_id IS NOT NULL;
CREATE INDEX events_idx_seed ON fleetview.events (seed, happened, id);

ALTER TABLE fleetview.forced_upgrades
    ADD COLUMN step integer NOT NULL DEFAULT 1,
    ADD COLUMN blocked boolean NOT NULL DEFAULT false,
    DROP CONSTRAINT forced_upgrades_pk,
    ADD CONSTRAINT forced_upgrades_pk PRIMARY KEY (cluster_id, component, worker, step);
INSERT INTO fleetview.forced_upgrades (
    cluster_id, component, worker, image, step, from_version, to_version, expires, window_start, window_end, minor, obstacle, due, later, digest)
SELECT u.cluster_id, u.component, u.worker, u.image, 1 + l.place, s."from", s."to", s.expires, s.window_start, s.window_end, s.minor IS TRUE, s.obstacle,
       greatest(u.due, max(coalesce(s.expires, s.window_start)) OVER (PARTITION BY u.cluster_id, u.component, u.worker ORDER BY l.place)), 'null', u.digest
FROM fleetview.forced_upgrades u,
     jsonb_array_elements(nullif(u.later, 'null')) WITH ORDINALITY AS l (step, place),
     jsonb_to_record(l.step) AS s ("from" text, "to" text, expires timestamptz, window_start timestamptz, window_end timestamptz, minor boolean, obstacle text);
UPDATE fleetview.forced_upgrades SET blocked = true WHERE to_version IS NULL AND due IS NOT NULL;
ALTER TABLE fleetview.forced_upgrades DROP COLUMN later, DROP COLUMN minor_due, DROP COLUMN obstacle_due;

ALTER TABLE fleetview.periods
    ADD COLUMN pod_slot_minutes bigint NOT NULL DEFAULT 0,
    ADD COLUMN accelerator_minutes bigint NOT NULL DEFAULT 0,
    -- The minutes of nodes, millicores and mebibytes, or NULL for none.
    ADD COLUMN unmanaged bigint[];
ALTER TABLE fleetview.growths ADD COLUMN left_out_cores double precision NOT NULL DEFAULT 0;
ALTER TABLE fleetview.loads ADD COLUMN need text NOT NULL DEFAULT '';
CREATE OR REPLACE VIEW fleetview.load_states WITH (security_invoker = true) AS SELECT * FROM fleetview.loads WHERE expires > now();
