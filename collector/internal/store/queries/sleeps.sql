-- name: SleepListByCluster :many
SELECT s.began, coalesce(s.ended, w.seen)::timestamptz AS ended FROM fleetview.sleeps s, fleetview.sleep_watch w WHERE s.cluster_id = @cluster_id;

-- name: SleepListOpen :many
SELECT s.cluster_id, s.generation, w.seen FROM fleetview.sleeps s, fleetview.sleep_watch w WHERE s.ended IS NULL;

-- name: SleepEnd :exec
UPDATE fleetview.sleeps SET ended = (SELECT seen FROM fleetview.sleep_watch) WHERE ended IS NULL AND cluster_id = ANY (@clusters::uuid[]);

-- name: SleepUpsert :exec
WITH watched AS (UPDATE fleetview.sleep_watch SET seen = @now)
INSERT INTO fleetview.sleeps (cluster_id, began, generation)
SELECT unnest(@clusters::uuid[]), @now, unnest(@generations::bigint[])
ON CONFLICT (cluster_id) WHERE ended IS NULL DO UPDATE SET generation = excluded.generation;

-- name: SleepDeleteBefore :exec
DELETE FROM fleetview.sleeps WHERE ended < @cutoff::timestamptz;
