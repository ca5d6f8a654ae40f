-- name: ClusterListUnqueued :many
-- A job stores its result before River completes it, so one statement sees
-- either the job or its new `attempted`.
SELECT c.id, c.seed, s.attempted, s.last_error_kind, s.last_error_at, s.failures
FROM fleetview.clusters c
LEFT JOIN fleetview.cluster_snapshots s ON s.cluster_id = c.id
WHERE c.scheduled
  AND c.id NOT IN ( -- hashed, however wrong the statistics of this fast-changing table are
      SELECT (j.args ->> 'cluster_id')::uuid FROM fleetview_river.river_job j
      WHERE j.kind IN ('collect', 'collect_slow') AND j.finalized_at IS NULL);

-- name: JobDeleteSpent :exec
DELETE FROM fleetview_river.river_job
WHERE finalized_at IS NOT NULL OR (kind = 'schedule' AND state = 'available');

-- name: JobMove :exec
-- The unique key is that of the old kind.
UPDATE fleetview_river.river_job
SET queue = @queue, kind = @kind, priority = 1, unique_key = NULL, metadata = metadata || jsonb_build_object('moved', now())
WHERE id = @id;

-- name: JobMoveOn :exec
UPDATE fleetview_river.river_job
SET queue = @queue, kind = @kind, priority = @priority, metadata = metadata - 'moved'
WHERE state IN ('available', 'scheduled') AND (metadata ->> 'moved')::timestamptz < @moved_before::timestamptz;

-- name: JobCountUnrecorded :one
SELECT count(*) AS clusters, coalesce(min(metadata -> 'unrecorded' ->> 'error'), '')::text AS example
FROM fleetview_river.river_job
WHERE finalized_at IS NULL AND metadata -> 'unrecorded' IS NOT NULL;

-- name: JobAnalyze :exec
SELECT fleetview_river.analyze_jobs();

-- name: LeaderIs :one
SELECT EXISTS (SELECT FROM fleetview_river.river_leader WHERE leader_id = @client_id AND expires_at > now());
