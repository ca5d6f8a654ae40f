-- name: WorkerList :many
SELECT name, beat, coalesce(interval_seconds, 0)::integer AS interval_seconds, coalesce(cutoff, now())::timestamptz AS cutoff,
       mock, central, fault, overdue, now()::timestamptz AS now
FROM fleetview.worker_states;

-- name: OrganizationCountLive :one
SELECT count(*) FROM fleetview.organizations WHERE live;

-- name: FindingCountOpenByKind :many
SELECT kind, count(*) AS findings FROM fleetview.drift_findings WHERE resolved IS NULL GROUP BY kind;

-- name: FindingCountUnowned :one
SELECT count(*) FROM fleetview.finding_states WHERE resolved IS NULL AND NOT owned;

-- name: UnjudgedCount :one
SELECT count(*) FROM fleetview.unjudged_differences;
