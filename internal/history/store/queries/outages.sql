-- name: OutageDeleteTouching :many
DELETE FROM fleetview.outages WHERE cluster_id = @cluster_id AND ended >= @since AND began <= @until RETURNING began, ended, minutes, seed;

-- name: OutageAdd :exec
INSERT INTO fleetview.outages (cluster_id, began, ended, minutes, seed) VALUES ($1, $2, $3, $4, $5);

-- name: OutageDeleteBefore :exec
DELETE FROM fleetview.outages WHERE ended < @cutoff;

-- name: OutageListOfTenant :many
SELECT cluster_id, began, ended, minutes FROM fleetview.outages
WHERE (sqlc.narg(since)::timestamptz IS NULL OR ended > sqlc.narg(since)) AND (sqlc.narg(until)::timestamptz IS NULL OR began < sqlc.narg(until))
  AND (sqlc.narg(cluster_id)::uuid IS NULL OR cluster_id = sqlc.narg(cluster_id))
  AND (sqlc.narg(after_began)::timestamptz IS NULL OR (began, cluster_id) < (sqlc.narg(after_began), @after_cluster::uuid))
ORDER BY began DESC, cluster_id DESC LIMIT @most;

-- name: PlacementList :many
SELECT cluster_id, since, seed FROM fleetview.placements WHERE since < @until ORDER BY since;

-- name: PlacementListByCluster :many
SELECT since, seed FROM fleetview.placements WHERE cluster_id = @cluster_id ORDER BY since;

-- name: UnprobedExist :one
SELECT fleetview.has_unprobed(sqlc.narg(organization_id)::uuid, @since::timestamptz, @until::timestamptz)::boolean;

-- name: UnprobedExistOfTenant :one
SELECT fleetview.tenant_has_unprobed(@since::timestamptz, @until::timestamptz)::boolean;
