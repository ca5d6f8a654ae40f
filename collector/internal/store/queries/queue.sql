-- name: ClusterListUnqueued :many
-- A job stores its result before River completes it, so one statement sees
-- either the job or its new `attempted`.
SELECT c.id, c.seed, s.attempted, s.last_error_kind, s.last_error_at, s.failures
FROM fleetview.clusters c
LEFT JOIN fleetview.cluster_snapshots s ON s.cluster_id = c.id
WHERE c.scheduled
  AND c.id NOT IN ( -- hashed, however wrong the statistics of this fast-changing table are
      SELECT (j.args ->> 'cluster_id')::uuid FROM fleetview_river.river_job j
      WHERE j.kind = 'collect' AND j.finalized_at IS NULL);

-- name: JobDeleteSpent :exec
DELETE FROM fleetview_river.river_job
WHERE finalized_at IS NOT NULL OR (kind = 'schedule' AND state = 'available');

-- name: JobDeleteLost :exec
-- River's rescuer looks only twice a minute. A job that is snoozed for up to 5 seconds stays available.
DELETE FROM fleetview_river.river_job WHERE id IN (
    SELECT id FROM fleetview_river.river_job
    WHERE (state = 'running' AND kind = 'collect' AND attempted_at < now() - make_interval(secs => @run_seconds::double precision))
       OR greatest(created_at, attempted_at) > clock_timestamp() + interval '10 seconds'
       OR scheduled_at > clock_timestamp() + make_interval(secs => 10 + CASE WHEN state = 'available' THEN 0 ELSE @snooze_seconds::double precision END)
    FOR UPDATE SKIP LOCKED);

-- name: JobCountUnrecorded :one
SELECT count(*) AS clusters, coalesce(min(metadata -> 'unrecorded' ->> 'error'), '')::text AS example
FROM fleetview_river.river_job
WHERE finalized_at IS NULL AND metadata -> 'unrecorded' IS NOT NULL;

-- name: JobAnalyze :exec
SELECT fleetview_river.analyze_jobs();

-- name: LeaderIs :one
SELECT EXISTS (SELECT FROM fleetview_river.river_leader WHERE leader_id = @client_id AND expires_at > now());
