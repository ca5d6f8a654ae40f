-- name: LoadUpsert :exec
INSERT INTO fleetview.loads (
    cluster_id, hour, expires, capacity_millicores, capacity_mebibytes, used_millicores, used_mebibytes, requested_millicores, requested_mebibytes,
    requests_at_least, peak_millicores, peak_mebibytes, minutes, idle_millicores, judged, oversized, idle_mebibytes, need)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18)
ON CONFLICT (cluster_id) DO UPDATE SET
    hour = excluded.hour, expires = excluded.expires, capacity_millicores = excluded.capacity_millicores, capacity_mebibytes = excluded.capacity_mebibytes,
    used_millicores = excluded.used_millicores, used_mebibytes = excluded.used_mebibytes, requested_millicores = excluded.requested_millicores,
    requested_mebibytes = excluded.requested_mebibytes, requests_at_least = excluded.requests_at_least, peak_millicores = excluded.peak_millicores,
    peak_mebibytes = excluded.peak_mebibytes, minutes = excluded.minutes, idle_millicores = excluded.idle_millicores, judged = excluded.judged,
    oversized = excluded.oversized, idle_mebibytes = excluded.idle_mebibytes, need = excluded.need;

-- name: LoadDelete :exec
DELETE FROM fleetview.loads WHERE cluster_id = @cluster_id;

-- name: LoadListByIDs :many
SELECT * FROM fleetview.load_states WHERE cluster_id = ANY (@clusters::uuid[]);
