-- name: LifeList :many
SELECT * FROM fleetview.cluster_lives
WHERE born < @until::timestamptz AND (ended IS NULL OR ended > @since::timestamptz)
  AND (sqlc.narg(organizations)::uuid[] IS NULL OR organization_id = ANY (sqlc.narg(organizations)::uuid[]))
  AND (sqlc.narg(cluster_id)::uuid IS NULL OR id = sqlc.narg(cluster_id)::uuid);

-- name: LifeListOfTenant :many
SELECT * FROM fleetview.tenant_lives();

-- name: LifeCountChanges :many
-- For each step, by how many the clusters grew in it, and the seconds that those changes came after its start. What happened earlier is put at the first.
WITH lives AS MATERIALIZED (
    SELECT greatest(born, @since::timestamptz) AS born, ended, monitored FROM fleetview.cluster_lives
    WHERE ended IS NULL OR ended > greatest(born, @since::timestamptz)
), changes AS (
    SELECT born AS at, 1 AS change, monitored FROM lives UNION ALL SELECT ended, -1, monitored FROM lives WHERE ended IS NOT NULL
)
SELECT start::timestamptz, monitored::boolean, sum(change)::bigint AS clusters, sum(change * date_part('epoch', at - start))::bigint AS late_seconds
FROM (SELECT at, change, monitored, date_bin(make_interval(secs => sqlc.arg(step_seconds)::integer), at, 'epoch') AS start FROM changes) AS binned
GROUP BY start, monitored;

-- name: BackfillGet :one
SELECT now()::timestamptz AS now, fleetview.history_backfill_hours()::integer AS backfill_hours;

-- name: StatusGet :one
SELECT now()::timestamptz AS now, installed, passed, backfill_hours, waiting_hours, blocked_hours,
       (fleetview.fleet_source() = 'gardener')::boolean AS forgets
FROM fleetview.history_status;
