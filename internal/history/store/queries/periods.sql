-- name: PeriodList :many
SELECT * FROM fleetview.periods
WHERE unit = @unit AND cluster_id = ANY (@clusters::uuid[]) AND start >= @since AND start < @until
ORDER BY start;

-- name: PeriodListUsage :many
-- One array costs both sides less than three.
SELECT cluster_id, measured, hibernated, machine_types, (node_minutes || millicore_minutes || mebibyte_minutes)::bigint[] AS amounts, unmanaged,
       up, down, unproven, control_plane
FROM fleetview.periods
WHERE unit = @unit AND (sqlc.narg(clusters)::uuid[] IS NULL OR cluster_id = ANY (sqlc.narg(clusters)::uuid[])) AND start >= @since AND start < @until;

-- name: PeriodSumPieces :many
-- Each piece has a cluster and a unit of its own, and is named by its index. The bits are for those of a single hour.
SELECT piece.index::integer, sum(p.hibernated)::integer AS hibernated, sum(p.up)::integer AS up, sum(p.down)::integer AS down, sum(p.unproven)::integer AS unproven,
       max(p.hibernated_bits)::bigint AS hibernated_bits, max(p.up_bits)::bigint AS up_bits, max(p.down_bits)::bigint AS down_bits, max(p.unproven_bits)::bigint AS unproven_bits
FROM (SELECT generate_subscripts(@clusters::uuid[], 1) - 1 AS index, unnest(@clusters::uuid[]) AS cluster_id, unnest(@units::text[]) AS unit,
             unnest(@starts::timestamptz[]) AS since, unnest(@ends::timestamptz[]) AS until) AS piece
JOIN fleetview.periods p ON p.cluster_id = piece.cluster_id AND p.unit = piece.unit AND p.start >= piece.since AND p.start < piece.until
GROUP BY piece.index;

-- name: MonthListSums :many
SELECT cluster_id, measured, hibernated, all_node_minutes, all_millicore_minutes, all_mebibyte_minutes, unmanaged, up, down, unproven, control_plane
FROM fleetview.periods
WHERE unit = 'month' AND start = @start;

-- name: MonthSumByMachineType :many
SELECT machine_type::text, sum(nodes)::bigint AS nodes, sum(millicores)::bigint AS millicores, sum(mebibytes)::bigint AS mebibytes
FROM (SELECT unnest(machine_types) AS machine_type, unnest(node_minutes) AS nodes, unnest(millicore_minutes) AS millicores, unnest(mebibyte_minutes) AS mebibytes
      FROM fleetview.periods WHERE unit = 'month' AND start = @start) AS machines
GROUP BY 1 ORDER BY 1;

-- name: PeriodUpsert :batchexec
INSERT INTO fleetview.periods (
    cluster_id, start, capacity_millicores, capacity_mebibytes, all_millicore_minutes, pod_sum, pod_peak, pod_minutes, life, measured, hibernated,
    unit, pod_source, machine_types, node_minutes, millicore_minutes, mebibyte_minutes, used, requested, all_node_minutes, all_mebibyte_minutes,
    pod_slot_minutes, accelerator_minutes, unmanaged, up, down, unproven, control_plane, up_bits, down_bits, unproven_bits, measured_bits, hibernated_bits)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21, $22, $23, $24, $25, $26, $27, $28, $29, $30, $31, $32, $33)
ON CONFLICT (cluster_id, start, unit) DO UPDATE SET
    capacity_millicores = excluded.capacity_millicores, capacity_mebibytes = excluded.capacity_mebibytes,
    all_millicore_minutes = excluded.all_millicore_minutes, pod_sum = excluded.pod_sum, pod_peak = excluded.pod_peak,
    pod_minutes = excluded.pod_minutes, life = excluded.life, measured = excluded.measured, hibernated = excluded.hibernated,
    pod_source = excluded.pod_source, machine_types = excluded.machine_types, node_minutes = excluded.node_minutes,
    millicore_minutes = excluded.millicore_minutes, mebibyte_minutes = excluded.mebibyte_minutes, used = excluded.used, requested = excluded.requested,
    all_node_minutes = excluded.all_node_minutes, all_mebibyte_minutes = excluded.all_mebibyte_minutes,
    pod_slot_minutes = excluded.pod_slot_minutes, accelerator_minutes = excluded.accelerator_minutes, unmanaged = excluded.unmanaged,
    up = excluded.up, down = excluded.down, unproven = excluded.unproven, control_plane = excluded.control_plane,
    up_bits = excluded.up_bits, down_bits = excluded.down_bits, unproven_bits = excluded.unproven_bits,
    measured_bits = excluded.measured_bits, hibernated_bits = excluded.hibernated_bits;

-- name: PeriodDelete :exec
DELETE FROM fleetview.periods WHERE unit = @unit AND cluster_id = @cluster_id AND start = @start;

-- name: PeriodDeleteBefore :execrows
DELETE FROM fleetview.periods gone
WHERE gone.unit = @unit AND (gone.cluster_id, gone.start) IN (
    SELECT p.cluster_id, p.start FROM fleetview.periods p WHERE p.unit = @unit AND p.start < @cutoff AND NOT EXISTS (
        SELECT FROM fleetview.placements move
        WHERE move.cluster_id = p.cluster_id AND date_trunc(sqlc.arg(whole)::text, move.since, 'UTC') = date_trunc(sqlc.arg(whole)::text, p.start, 'UTC'))
    ORDER BY p.start LIMIT 5000);

-- name: ClusterLock :exec
-- The shared lock keeps finalize_months waiting.
SELECT pg_advisory_xact_lock_shared(hashtextextended('fleetview final months', 0)),
       pg_advisory_xact_lock(hashtextextended('fleetview history ' || sqlc.arg(cluster_id)::uuid::text, 0));

-- name: FleetLevelAdd :batchexec
INSERT INTO fleetview.fleet_levels AS kept (unit, start, numbers) VALUES ($1, $2, $3)
ON CONFLICT (unit, start) DO UPDATE
SET numbers = ARRAY(SELECT kept.numbers[i] + excluded.numbers[i] FROM generate_subscripts(kept.numbers, 1) AS i ORDER BY i);

-- name: FleetLevelList :many
SELECT start, numbers FROM fleetview.fleet_levels WHERE unit = @unit AND start >= @since AND start < @until;

-- name: FleetLevelDeleteBefore :exec
DELETE FROM fleetview.fleet_levels WHERE unit = @unit AND start < @cutoff;
