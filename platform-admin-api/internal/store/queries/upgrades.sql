-- name: UpgradeListByClusters :many
SELECT sqlc.embed(u), c.name AS cluster_name, c.organization_id, o.name AS organization_name,
       coalesce((SELECT min(p.name) FROM fleetview.node_pools p WHERE p.cluster_id = c.id AND p.worker = u.worker AND p.deleted IS NULL), u.worker)::text AS pool,
       coalesce((SELECT t.tags ->> 'contact' FROM fleetview.cluster_tags t WHERE t.cluster_id = c.id AND t.ended IS NULL), '')::text AS contact
FROM fleetview.forced_upgrades u
JOIN fleetview.clusters c ON c.id = u.cluster_id AND c.live
JOIN fleetview.organizations o ON o.id = c.organization_id
WHERE u.cluster_id = ANY (@cluster_ids::uuid[])
ORDER BY u.window_start, u.component, u.worker, u.step;
