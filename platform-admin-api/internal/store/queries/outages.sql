-- name: OutageListByKeys :many
SELECT u.cluster_id, u.began, u.ended, u.minutes, u.seed, c.name AS cluster_name, c.organization_id, o.name AS organization_name
FROM (SELECT unnest(@clusters::uuid[]) AS cluster_id, unnest(@starts::timestamptz[]) AS began, generate_subscripts(@clusters::uuid[], 1) AS place) AS wanted
JOIN fleetview.outages u ON u.cluster_id = wanted.cluster_id AND u.began = wanted.began
JOIN fleetview.clusters c ON c.id = u.cluster_id
JOIN fleetview.organizations o ON o.id = c.organization_id
ORDER BY wanted.place;
