-- name: SeedList :many
SELECT * FROM fleetview.seeds;

-- name: ReadingList :many
SELECT * FROM fleetview.garden_readings;

-- name: UpgradeCount :one
-- A row without a date is one that cannot be predicted.
SELECT count(DISTINCT u.cluster_id) FILTER (WHERE u.due IS NOT NULL) AS clusters,
       count(DISTINCT u.cluster_id) FILTER (WHERE u.minor_due <= @until::timestamptz AND u.component = @kubernetes::text) AS minor,
       count(DISTINCT u.cluster_id) FILTER (WHERE u.obstacle_due <= @until::timestamptz) AS obstructed,
       count(DISTINCT u.cluster_id) FILTER (WHERE u.due IS NULL) AS unpredictable
FROM fleetview.forced_upgrades u JOIN fleetview.clusters c ON c.id = u.cluster_id AND c.live
WHERE (u.due <= @until::timestamptz OR u.due IS NULL)
  AND (sqlc.narg(organization_id)::uuid IS NULL OR c.organization_id = sqlc.narg(organization_id));
