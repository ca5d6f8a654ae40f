-- Node time and its details are read apart, each at its own pace. Only the release before writes stride and failures.
ALTER TABLE fleetview.history_turns
    ADD COLUMN undetailed timestamptz[] NOT NULL DEFAULT '{}',
    ADD COLUMN paces jsonb NOT NULL DEFAULT '{}',
    ALTER COLUMN stride SET DEFAULT 0,
    ALTER COLUMN failures SET DEFAULT 0;

-- A collection asks whether its cluster has a Shoot, or only deleted ones.
CREATE INDEX gardener_shoots_idx_claims ON fleetview.gardener_shoots (cluster_id);

-- The garden that this database belongs to. A collector may add the row, and only the owner may change it.
CREATE TABLE fleetview.garden (
    single boolean NOT NULL DEFAULT true CONSTRAINT garden_pk PRIMARY KEY CONSTRAINT garden_ck_single CHECK (single),
    identity text NOT NULL
);

-- The command that keeps the catalog, and with it the scope and the retention.
CREATE TABLE fleetview.keeper (
    single boolean NOT NULL DEFAULT true CONSTRAINT keeper_pk PRIMARY KEY CONSTRAINT keeper_ck_single CHECK (single),
    -- run or sync, and when that last synced. Empty while only one-off commands have.
    command text NOT NULL,
    seen timestamptz NOT NULL,
    -- Empty until a sync has read the garden.
    scope text NOT NULL DEFAULT '',
    -- Since when the source suddenly lacks most clusters.
    loss_seen timestamptz
);
INSERT INTO fleetview.keeper (command, seen)
SELECT 'run', coalesce(max(beat), 'epoch') FROM fleetview.worker_heartbeats WHERE name = 'inventory';

-- The times in which a cluster could come and go unseen. Only the source gardener forgets such a cluster.
CREATE TABLE fleetview.unwatched_spans (
    began timestamptz NOT NULL,
    ended timestamptz NOT NULL,
    CONSTRAINT unwatched_spans_pk PRIMARY KEY (ended, began)
);

-- The months before these times are final: for all organizations, and for one.
ALTER TABLE fleetview.history_status ADD COLUMN final_before timestamptz NOT NULL DEFAULT 'epoch';
ALTER TABLE fleetview.organizations ADD COLUMN final_before timestamptz NOT NULL DEFAULT 'epoch';

-- The clusters' lives and names as they were when their months became final.
CREATE TABLE fleetview.final_lives (
    cluster_id uuid NOT NULL,
    organization_id uuid NOT NULL,
    name text NOT NULL,
    organization_name text NOT NULL,
    began timestamptz NOT NULL,
    ended timestamptz NOT NULL,
    CONSTRAINT final_lives_pk PRIMARY KEY (cluster_id, began)
);
CREATE INDEX final_lives_idx_ended ON fleetview.final_lives (ended);
CREATE INDEX final_lives_idx_organization ON fleetview.final_lives (organization_id);

-- Each cluster's life, and how far history has got with it. No hour before settled is left to read.
CREATE VIEW fleetview.cluster_pasts WITH (security_invoker = true) AS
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
-- The backfill is not known until a collector has said. If that one reads none, `collector history` may.
CROSS JOIN LATERAL (SELECT greatest(s.final_before, o.final_before,
    CASE WHEN s.passed IS NOT NULL THEN date_bin('1 hour', now() - make_interval(hours => coalesce(nullif(s.backfill_hours, 0), 720)), 'epoch') END) AS closed) AS past
WHERE NOT c.system;

-- What a usage report accounts for: a row for each final part of a life, and one for the rest.
CREATE VIEW fleetview.billed_lives WITH (security_invoker = true) AS
SELECT id, organization_id, name, organization_name, greatest(born, final_before)::timestamptz AS born, ended, last_read, settled,
       (ended IS NOT NULL)::boolean AS deleted
FROM fleetview.cluster_pasts
UNION ALL
SELECT f.cluster_id, f.organization_id, f.name, f.organization_name, f.began, f.ended, NULL, f.ended, NOT c.live
FROM fleetview.final_lives f JOIN fleetview.clusters c ON c.id = f.cluster_id;

-- Makes each organization's months final that are over, and have no hour left to read.
-- A trial leaves open what is from before the install and out of reach, since a first `collector run` may reach further.
CREATE FUNCTION fleetview.finalize_months(trial boolean) RETURNS void LANGUAGE sql SET search_path = pg_catalog, pg_temp SET jit = off
    AS $$
-- Whoever stores hours holds this lock too, shared.
SELECT pg_advisory_xact_lock(hashtextextended('fleetview final months', 0));
-- A month that is not over is not final. Only a clock that was ahead can have made it so.
DELETE FROM fleetview.final_lives WHERE ended > date_trunc('month', now(), 'UTC') AND began >= date_trunc('month', now(), 'UTC');
UPDATE fleetview.final_lives SET ended = date_trunc('month', now(), 'UTC') WHERE ended > date_trunc('month', now(), 'UTC');
UPDATE fleetview.organizations SET final_before = date_trunc('month', now(), 'UTC') WHERE final_before > now();
UPDATE fleetview.history_status SET final_before = date_trunc('month', now(), 'UTC') WHERE final_before > now();

WITH known AS (
    -- A cluster that was created just before the last sync may not be in the catalog yet.
    SELECT least(now(), h.beat) - interval '1 minute' AS until,
           CASE WHEN trial THEN least(s.installed, now() - make_interval(hours => s.backfill_hours)) END AS open_until
    FROM fleetview.worker_heartbeats h, fleetview.history_status s
    WHERE h.name = 'catalog' AND s.passed IS NOT NULL
), ready AS (
    SELECT organization_id, final_before AS was, open_until,
           date_trunc('month', least(until, min(greatest(settled, born)) FILTER (WHERE ended IS NULL OR ended > greatest(settled, born))), 'UTC') AS before
    FROM fleetview.cluster_pasts, known
    GROUP BY organization_id, final_before, until, open_until
), marks AS (
    SELECT organization_id, was, CASE WHEN before <= open_until THEN was ELSE greatest(was, before) END AS becomes FROM ready
), frozen AS (
    INSERT INTO fleetview.final_lives (cluster_id, organization_id, name, organization_name, began, ended)
    SELECT id, organization_id, name, organization_name, greatest(born, was), least(ended, becomes)
    FROM fleetview.cluster_pasts JOIN marks USING (organization_id)
    WHERE greatest(born, was) < least(ended, becomes)
), each_organization AS (
    UPDATE fleetview.organizations SET final_before = becomes FROM marks WHERE id = organization_id AND becomes > was
)
UPDATE fleetview.history_status SET final_before = (SELECT min(becomes) FROM marks) WHERE final_before < (SELECT min(becomes) FROM marks);
$$;
REVOKE ALL ON FUNCTION fleetview.finalize_months(boolean) FROM PUBLIC;

-- What the release before has shown as final stays so.
SELECT fleetview.finalize_months(false) FROM fleetview.history_status WHERE backfill_hours > 0;

-- Only the source fundament has tenants, and the tables that these need.
SET LOCAL check_function_bodies = off;

CREATE FUNCTION fleetview.tenant_final_before() RETURNS timestamptz LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
    AS $$
SELECT greatest(final_before, (SELECT o.final_before FROM fleetview.organizations o WHERE o.id = fleetview.current_organization_id()))
FROM fleetview.history_status
$$;
REVOKE ALL ON FUNCTION fleetview.tenant_final_before() FROM PUBLIC;

-- billed_lives for the caller's clusters, with the part that is not final from Fundament's own rows.
CREATE FUNCTION fleetview.tenant_billed_lives() RETURNS SETOF fleetview.billed_lives
    LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off
    AS $$
SELECT l.id, l.organization_id, l.name, l.organization_name, greatest(l.born, (SELECT fleetview.tenant_final_before())), l.ended, l.last_read,
       coalesce(p.settled, 'epoch'), l.ended IS NOT NULL
FROM fleetview.tenant_lives() l
LEFT JOIN fleetview.cluster_pasts p ON p.id = l.id AND p.organization_id = fleetview.current_organization_id()
UNION ALL
SELECT * FROM fleetview.billed_lives
WHERE organization_id = fleetview.current_organization_id() AND ended <= (SELECT fleetview.tenant_final_before())
$$;
REVOKE ALL ON FUNCTION fleetview.tenant_billed_lives() FROM PUBLIC;
