-- name: OrganizationNameGetByID :one
SELECT name FROM fleetview.organizations WHERE id = @id AND NOT system;

-- name: OrganizationListByIDs :many
SELECT o.id, o.name, o.alias, o.listed_publicly, o.created, coalesce(open.findings, 0)::bigint AS open_findings,
       coalesce(unjudged.differences, 0)::bigint AS unjudged
FROM fleetview.organizations o
LEFT JOIN (SELECT f.organization_id, count(*) AS findings FROM fleetview.finding_states f WHERE f.resolved IS NULL GROUP BY 1) AS open
    ON open.organization_id = o.id
LEFT JOIN (SELECT u.organization_id, count(*) AS differences FROM fleetview.unjudged_differences u GROUP BY 1) AS unjudged
    ON unjudged.organization_id = o.id
WHERE o.id = ANY (@ids::uuid[]) AND o.live;
