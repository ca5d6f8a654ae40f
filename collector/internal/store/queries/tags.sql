-- name: TagsPut :exec
-- A change ends the present row, unless that began in this month. Past months need no contact.
WITH changed AS (
    SELECT given.id, given.tags, present.began, date_trunc('month', now(), 'UTC') AS month
    FROM (SELECT unnest(@cluster_ids::uuid[]) AS id, unnest(@tags::text[])::jsonb AS tags) AS given
    LEFT JOIN fleetview.cluster_tags present ON present.cluster_id = given.id AND present.ended IS NULL
    WHERE present.tags IS DISTINCT FROM given.tags
), ended AS (
    UPDATE fleetview.cluster_tags t SET ended = changed.month, tags = t.tags - 'contact'
    FROM changed WHERE t.cluster_id = changed.id AND t.began = changed.began AND t.began < changed.month
)
INSERT INTO fleetview.cluster_tags (cluster_id, began, tags)
SELECT id, CASE WHEN began IS NULL THEN 'epoch' ELSE greatest(began, month) END, tags FROM changed
ON CONFLICT (cluster_id, began) DO UPDATE SET tags = excluded.tags;

-- name: PlacementsAdd :exec
-- A move may have happened while no collector watched. It is dated by the end of its operation, or else by when we last saw the old seed:
-- a shoot's Prometheus starts empty on the new one, so all that is left to read comes from there.
-- It is never dated into the hours that are stored or final, whose outages and bills have gone to the old seed.
INSERT INTO fleetview.placements (cluster_id, since, seed)
SELECT given.id,
       CASE WHEN last.seed IS NULL THEN 'epoch' ELSE greatest(last.since + interval '1 microsecond', least(clock_timestamp(), greatest(
           coalesce(nullif(given.moved, '0001-01-01 00:00Z'),
                    (SELECT max(g.last_seen) FROM fleetview.gardener_shoots g WHERE g.cluster_id = given.id AND g.facts ->> 'seed' = last.seed), 'infinity'),
           (SELECT max(h.start) + interval '1 hour' FROM fleetview.periods h WHERE h.unit = 'hour' AND h.cluster_id = given.id),
           (SELECT p.final_before FROM fleetview.cluster_pasts p WHERE p.id = given.id)))) END,
       given.seed
FROM (SELECT unnest(@cluster_ids::uuid[]) AS id, unnest(@seeds::text[]) AS seed, unnest(@moved::timestamptz[]) AS moved) AS given
LEFT JOIN LATERAL (SELECT p.since, p.seed FROM fleetview.placements p WHERE p.cluster_id = given.id ORDER BY p.since DESC LIMIT 1) AS last ON true
WHERE given.seed <> '' AND given.seed IS DISTINCT FROM last.seed;
