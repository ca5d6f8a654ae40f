-- The probes of the API servers, their outages, and what the control planes request. The columns mean what the fields in package history do.

ALTER TABLE fleetview.periods
    ADD COLUMN up integer NOT NULL DEFAULT 0,
    ADD COLUMN down integer NOT NULL DEFAULT 0,
    ADD COLUMN unproven integer NOT NULL DEFAULT 0,
    ADD COLUMN up_bits bigint NOT NULL DEFAULT 0,
    ADD COLUMN down_bits bigint NOT NULL DEFAULT 0,
    ADD COLUMN unproven_bits bigint NOT NULL DEFAULT 0,
    ADD COLUMN measured_bits bigint NOT NULL DEFAULT 0,
    ADD COLUMN hibernated_bits bigint NOT NULL DEFAULT 0,
    -- The minutes and the sum of each of its three meters, or NULL for none.
    ADD COLUMN control_plane bigint[];

-- The fleet's sums gain the minutes that were up, down and hibernated.
UPDATE fleetview.fleet_levels SET numbers = numbers[1:13] || '{0, 0, 0}';
UPDATE fleetview.fleet_levels l SET numbers[16] = p.hibernated
FROM (SELECT unit, start, sum(hibernated) AS hibernated FROM fleetview.periods WHERE hibernated > 0 GROUP BY 1, 2) AS p
WHERE (p.unit, p.start) = (l.unit, l.start);

-- Where each cluster's control plane has run. The first row begins at the epoch, because the garden does not say what was before.
CREATE TABLE fleetview.placements (
    cluster_id uuid NOT NULL,
    since timestamptz NOT NULL,
    seed text NOT NULL,
    CONSTRAINT placements_pk PRIMARY KEY (cluster_id, since)
);
-- A day whose hours are gone cannot be cut, so all of it goes to the new seed.
WITH moves AS (
    SELECT cluster_id, happened, from_value, to_value,
           CASE WHEN (SELECT array_agg(p.unit) FROM fleetview.periods p WHERE p.cluster_id = e.cluster_id AND p.unit <> 'month'
                      AND p.start >= day AND p.start < day + interval '24 hours') = '{day}' THEN day ELSE happened END AS since
    FROM fleetview.events e, date_trunc('day', happened, 'UTC') AS day
    WHERE kind = 'seed' AND cluster_id IS NOT NULL AND from_value <> '' AND to_value <> ''
)
INSERT INTO fleetview.placements (cluster_id, since, seed)
SELECT DISTINCT ON (cluster_id, since) cluster_id, since, seed
FROM (SELECT cluster_id, 'epoch', from_value, happened FROM moves
      UNION ALL SELECT cluster_id, since, to_value, happened FROM moves
      UNION ALL SELECT cluster_id, 'epoch', facts ->> 'seed', 'infinity' FROM fleetview.gardener_shoots WHERE cluster_id IS NOT NULL AND facts ? 'seed'
     ) AS known (cluster_id, since, seed, seen)
-- The first seed that was seen holds from the epoch, and the last of a day from its start.
ORDER BY cluster_id, since, CASE WHEN since = 'epoch' THEN seen END, seen DESC;

-- The hour of a move is cut by the minute. If it has fewer hibernated minutes than its sleep, they are the last: nodes still ran in the first.
UPDATE fleetview.periods p SET hibernated_bits = (
    SELECT coalesce(bit_or(1::bigint << minute), 0) FROM (
        SELECT minute FROM generate_series(0, 59) AS minute, fleetview.sleeps s, fleetview.sleep_watch w
        WHERE s.cluster_id = p.cluster_id AND s.began <= p.start + minute * interval '1 minute'
          AND coalesce(s.ended, w.seen) >= p.start + (minute + 1) * interval '1 minute'
        ORDER BY minute DESC LIMIT p.hibernated) AS asleep)
WHERE unit = 'hour' AND hibernated > 0 AND (cluster_id, start) IN (SELECT cluster_id, date_trunc('hour', since, 'UTC') FROM fleetview.placements);

CREATE TABLE fleetview.outages (
    cluster_id uuid NOT NULL,
    began timestamptz NOT NULL,
    ended timestamptz NOT NULL,
    minutes integer NOT NULL,
    seed text NOT NULL,
    CONSTRAINT outages_pk PRIMARY KEY (cluster_id, began)
);
CREATE INDEX outages_idx_began ON fleetview.outages (began, cluster_id);
CREATE INDEX outages_idx_ended ON fleetview.outages (ended);

-- The hours that have been read lack these, and no month becomes final without them.
ALTER TABLE fleetview.history_turns ADD COLUMN unprobed timestamptz[] NOT NULL DEFAULT '{}';
-- A plan begins with the first month that is not final, so the hours go by the life.
UPDATE fleetview.history_turns t SET unprobed = ARRAY(
    SELECT generate_series(date_bin('1 hour', least(t.ended - interval '1 minute', now() - interval '1 hour'), 'epoch'),
                           date_bin('1 hour', greatest(t.born, now() - make_interval(hours => s.reach_hours)), 'epoch'), interval '-1 hour'))
FROM fleetview.history_status s;
UPDATE fleetview.history_turns SET due = now(), settled = least(settled, planned_start) WHERE unprobed <> '{}';
UPDATE fleetview.history_turns SET unread_hours = greatest(unread_hours, cardinality(unprobed));

-- Whether some hours of a range wait for their probes, which are also read for a final month. NULL stands for all organizations.
CREATE FUNCTION fleetview.has_unprobed(organization uuid, since timestamptz, until timestamptz) RETURNS boolean
    LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
    AS $$
SELECT EXISTS (
    SELECT FROM fleetview.history_turns t JOIN fleetview.clusters c ON c.id = t.cluster_id, unnest(t.unprobed) AS hour
    WHERE t.unprobed <> '{}' AND hour >= since AND hour < until AND (organization IS NULL OR c.organization_id = organization))
$$;
REVOKE ALL ON FUNCTION fleetview.has_unprobed(uuid, timestamptz, timestamptz) FROM PUBLIC;

-- Only the source fundament has tenants, and the function that this needs.
SET LOCAL check_function_bodies = off;

CREATE FUNCTION fleetview.tenant_has_unprobed(since timestamptz, until timestamptz) RETURNS boolean
    LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
    AS $$
SELECT own IS NOT NULL AND fleetview.has_unprobed(own, since, until) FROM fleetview.current_organization_id() AS own
$$;
REVOKE ALL ON FUNCTION fleetview.tenant_has_unprobed(timestamptz, timestamptz) FROM PUBLIC;

ALTER TABLE fleetview.outages ENABLE ROW LEVEL SECURITY;
CREATE POLICY outages_fleetview ON fleetview.outages TO fleetview_collector, fleetview_staff_api USING (true);
CREATE POLICY outages_fleetview_tenant ON fleetview.outages FOR SELECT TO fleetview_tenant_api
    USING (cluster_id IN (SELECT id FROM fleetview.tenant_lives()));
