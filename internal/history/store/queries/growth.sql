-- name: GrowthWeeksSum :many
SELECT cluster_id,
       coalesce(sum(measured) FILTER (WHERE start < @first_end), 0)::bigint AS first_measured,
       coalesce(sum(hibernated) FILTER (WHERE start < @first_end), 0)::bigint AS first_hibernated,
       coalesce(sum(all_millicore_minutes) FILTER (WHERE start < @first_end), 0)::bigint AS first_millicore_minutes,
       coalesce(sum(measured) FILTER (WHERE start >= @last_start), 0)::bigint AS last_measured,
       coalesce(sum(hibernated) FILTER (WHERE start >= @last_start), 0)::bigint AS last_hibernated,
       coalesce(sum(all_millicore_minutes) FILTER (WHERE start >= @last_start), 0)::bigint AS last_millicore_minutes
FROM fleetview.periods
WHERE unit = 'day' AND cluster_id = ANY (@clusters::uuid[]) AND start >= @first_start AND start < @last_end::timestamptz
GROUP BY cluster_id;

-- name: GrowthUpsert :exec
INSERT INTO fleetview.growths AS kept (cluster_id, day, before, after, compared, left_out, left_out_cores) VALUES ($1, $2, $3, $4, $5, $6, $7)
ON CONFLICT (cluster_id) DO UPDATE SET
    day = excluded.day, before = excluded.before, after = excluded.after, compared = excluded.compared, left_out = excluded.left_out,
    left_out_cores = excluded.left_out_cores
WHERE kept IS DISTINCT FROM excluded;

-- name: GrowthSumByOrganization :many
-- unwritten has the clusters without a row of that day.
SELECT l.organization_id, coalesce(sum(g.before), 0)::double precision AS before, coalesce(sum(g.after), 0)::double precision AS after,
       coalesce(sum(g.compared), 0)::bigint AS compared, coalesce(sum(g.left_out), 0)::bigint AS left_out,
       coalesce(sum(g.left_out_cores), 0)::double precision AS left_out_cores,
       (array_agg(l.id) FILTER (WHERE g.day IS NULL))::uuid[] AS unwritten
FROM fleetview.cluster_lives l LEFT JOIN fleetview.growths g ON g.cluster_id = l.id AND g.day = @day
WHERE (l.ended IS NULL OR l.ended > @since::timestamptz)
  AND (sqlc.narg(organizations)::uuid[] IS NULL OR l.organization_id = ANY (sqlc.narg(organizations)::uuid[]))
GROUP BY l.organization_id;
