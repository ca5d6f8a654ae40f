-- name: SeedList :many
SELECT * FROM fleetview.seeds;

-- name: SeedCountClusters :many
SELECT s.name, count(c.id) AS clusters
FROM fleetview.seeds s LEFT JOIN fleetview.clusters c ON c.seed = s.name AND c.live
WHERE s.name = ANY (@names::text[]) GROUP BY s.name;

-- name: ReadingList :many
SELECT * FROM fleetview.garden_readings;

-- name: UpgradeCount :one
-- A row without a date is one that cannot be predicted.
SELECT count(*) FILTER (WHERE u.predicted) AS clusters, count(*) FILTER (WHERE u.minor) AS minor,
       count(*) FILTER (WHERE u.obstructed) AS obstructed, count(*) FILTER (WHERE u.unpredictable) AS unpredictable
FROM (SELECT f.cluster_id, bool_or(f.due IS NOT NULL) AS predicted, bool_or(f.due IS NULL) AS unpredictable,
             bool_or(f.minor AND f.component = @kubernetes::text) AS minor, bool_or(f.obstacle IS NOT NULL AND f.due IS NOT NULL) AS obstructed
      FROM fleetview.forced_upgrades f WHERE f.due <= @until::timestamptz OR f.due IS NULL GROUP BY 1) AS u
WHERE u.cluster_id NOT IN (SELECT c.id FROM fleetview.clusters c WHERE NOT c.live)
  AND (sqlc.narg(organization_id)::uuid IS NULL OR u.cluster_id IN (SELECT c.id FROM fleetview.clusters c WHERE c.organization_id = sqlc.narg(organization_id)));

-- name: ShootListByUIDs :many
SELECT facts, cluster_id, contested, memory FROM fleetview.gardener_shoots WHERE uid = ANY (@uids::text[]);

-- name: ClusterList :many
SELECT * FROM fleetview.clusters WHERE sqlc.narg(ids)::uuid[] IS NULL OR id = ANY (sqlc.narg(ids)::uuid[]);
