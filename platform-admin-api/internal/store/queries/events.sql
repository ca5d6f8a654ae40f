-- name: EventListByIDs :many
SELECT e.id, e.happened, e.kind, e.from_value, e.to_value, e.message, e.seed, e.cluster_id, c.name AS cluster_name, o.id AS organization_id, o.name AS organization_name
FROM fleetview.events e
LEFT JOIN fleetview.clusters c ON c.id = e.cluster_id
LEFT JOIN fleetview.organizations o ON o.id = e.organization_id AND NOT o.system
WHERE e.happened = ANY (@times::timestamptz[]) AND e.id = ANY (@ids::bigint[])
ORDER BY array_position(@ids::bigint[], e.id);
