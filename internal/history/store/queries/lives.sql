-- name: LifeList :many
SELECT * FROM fleetview.cluster_lives
WHERE born < @until::timestamptz AND (ended IS NULL OR ended > @since::timestamptz)
  AND (sqlc.narg(organizations)::uuid[] IS NULL OR organization_id = ANY (sqlc.narg(organizations)::uuid[]))
  AND (sqlc.narg(cluster_id)::uuid IS NULL OR id = sqlc.narg(cluster_id)::uuid);

-- name: BilledLifeList :many
SELECT * FROM fleetview.billed_lives
WHERE born < @until::timestamptz AND (ended IS NULL OR ended > @since::timestamptz)
  AND (sqlc.narg(organization_id)::uuid IS NULL OR organization_id = sqlc.narg(organization_id)::uuid);

-- name: BilledLifeListOfTenant :many
SELECT * FROM fleetview.tenant_billed_lives();

-- name: LifeCountChanges :many
-- For each step, by how many the clusters grew in it, and the seconds that those changes came after its start. What happened earlier is put at the first.
-- Most clusters live throughout, and are only counted.
WITH lives AS MATERIALIZED (
    SELECT greatest(l.born, @since::timestamptz) AS born, l.ended, l.monitored FROM fleetview.cluster_lives l
    WHERE l.id IN (SELECT c.id FROM fleetview.clusters c WHERE NOT c.live UNION ALL SELECT c.id FROM fleetview.clusters c WHERE c.live AND c.created >= @since::timestamptz)
      AND (l.ended IS NULL OR l.ended > greatest(l.born, @since::timestamptz))
), changes AS (
    SELECT born AS at, 1 AS change, monitored FROM lives
    UNION ALL SELECT ended, -1, monitored FROM lives WHERE ended IS NOT NULL
    UNION ALL SELECT @since::timestamptz, count(*), c.monitored FROM fleetview.clusters c WHERE c.live AND c.created < @since::timestamptz GROUP BY c.monitored
)
SELECT start::timestamptz, monitored::boolean, sum(change)::bigint AS clusters, sum(change * date_part('epoch', at - start))::bigint AS late_seconds
FROM (SELECT at, change, monitored, date_bin(make_interval(secs => sqlc.arg(step_seconds)::integer), at, 'epoch') AS start FROM changes) AS binned
GROUP BY start, monitored;

-- name: StatusGetOfTenant :one
SELECT now()::timestamptz AS now, fleetview.tenant_final_before()::timestamptz AS final_before;

-- name: StatusGet :one
SELECT now()::timestamptz AS now, installed, passed, backfill_hours, waiting_hours, blocked_hours,
       (fleetview.fleet_source() = 'gardener')::boolean AS forgets,
       greatest(s.final_before, (SELECT o.final_before FROM fleetview.organizations o WHERE o.id = sqlc.narg(organization_id)::uuid))::timestamptz AS final_before,
       coalesce((SELECT beat FROM fleetview.worker_heartbeats WHERE name = 'catalog'), installed)::timestamptz AS synced
FROM fleetview.history_status s;

-- name: UnwatchedList :many
SELECT began, ended FROM fleetview.unwatched_spans ORDER BY ended, began;

-- name: LatecomersExist :one
SELECT fleetview.has_latecomers(sqlc.narg(organization_id)::uuid, @since::timestamptz, @until::timestamptz)::boolean;

-- name: LatecomersExistOfTenant :one
SELECT fleetview.tenant_has_latecomers(@since::timestamptz, @until::timestamptz)::boolean;
