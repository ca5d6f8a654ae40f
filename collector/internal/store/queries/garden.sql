-- name: SeedDeleteAll :exec
DELETE FROM fleetview.seeds;

-- name: SeedAdd :exec
INSERT INTO fleetview.seeds (name, provider, region, conditions, faults, room)
VALUES (@name, @provider, @region, sqlc.arg(conditions)::text::jsonb, sqlc.arg(faults)::text::jsonb, sqlc.arg(room)::text::jsonb);

-- name: ReadingDeleteAll :exec
DELETE FROM fleetview.garden_readings;

-- name: ReadingAdd :exec
INSERT INTO fleetview.garden_readings (resource, error, denied) VALUES ($1, $2, $3);

-- name: UpgradeListDigests :many
SELECT DISTINCT cluster_id, digest FROM fleetview.forced_upgrades WHERE step = 1;

-- name: UpgradeDelete :exec
DELETE FROM fleetview.forced_upgrades WHERE cluster_id IN (SELECT unnest(@cluster_ids::uuid[]));

-- name: UpgradeAdd :batchexec
INSERT INTO fleetview.forced_upgrades (
    cluster_id, component, worker, image, step, from_version, to_version, expires, window_start, window_end, minor, obstacle, blocked, due, digest)
VALUES (@cluster_id, @component, @worker, @image, @step, @from_version, @to_version, @expires, @window_start, @window_end, @minor, @obstacle, @blocked, @due, @digest);
