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

-- name: CheckListDisabled :one
SELECT checks_disabled FROM fleetview.keeper;

-- name: OrganizationListTroubled :many
SELECT o.name, count(*) FILTER (WHERE c.needs_attention) AS needing_attention, count(u.cluster_id) AS upgrading
FROM fleetview.clusters c
JOIN fleetview.organizations o ON o.id = c.organization_id
LEFT JOIN (SELECT DISTINCT f.cluster_id FROM fleetview.forced_upgrades f WHERE f.due <= @until::timestamptz) AS u ON u.cluster_id = c.id
WHERE c.live AND (c.needs_attention OR u.cluster_id IS NOT NULL)
GROUP BY o.name;
