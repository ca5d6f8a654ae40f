-- name: UpgradeListByClusters :many
SELECT sqlc.embed(u), c.name AS cluster_name, c.organization_id, o.name AS organization_name,
       coalesce((SELECT min(p.name) FROM fleetview.node_pools p WHERE p.cluster_id = c.id AND p.worker = u.worker AND p.deleted IS NULL), u.worker)::text AS pool
FROM fleetview.forced_upgrades u
JOIN fleetview.clusters c ON c.id = u.cluster_id AND c.live
JOIN fleetview.organizations o ON o.id = c.organization_id
WHERE u.cluster_id = ANY (@cluster_ids::uuid[])
ORDER BY u.window_start, u.component, u.worker;

-- name: UpgradeGetFingerprint :one
-- It changes with all that can move a row of the list in the order of a column.
SELECT coalesce(bit_xor(hashtextextended((u.cluster_id, u.component, u.worker, u.image, u.from_version, u.obstacle, u.window_start)::text, 0)), 0)::bigint
FROM fleetview.forced_upgrades u JOIN fleetview.clusters c ON c.id = u.cluster_id
WHERE (u.due <= @until::timestamptz OR u.due IS NULL) AND (sqlc.narg(organization_id)::uuid IS NULL OR c.organization_id = sqlc.narg(organization_id));

-- The next two group by cluster first, which is several times faster than counting distinct ones.

-- name: UpgradeCountByWeek :many
-- It counts the later steps too, or a week with a minor upgrade could look free of one.
SELECT w.week::timestamptz AS week, count(*) AS clusters, count(*) FILTER (WHERE w.minor) AS minor, count(*) FILTER (WHERE w.obstructed) AS obstructed
FROM (SELECT date_bin('7 days', u.window_start, '2001-01-01 00:00Z') AS week, u.cluster_id, -- that was a Monday
             bool_or(u.minor AND u.component = @kubernetes::text) AS minor, bool_or(u.obstacle IS NOT NULL) AS obstructed
      FROM (SELECT f.cluster_id, f.component, f.due, f.window_start, f.minor, f.obstacle FROM fleetview.forced_upgrades f
            UNION ALL
            SELECT l.cluster_id, l.component, (s ->> 'due')::timestamptz, (s ->> 'window_start')::timestamptz,
                   (s ->> 'minor')::boolean, s ->> 'obstacle'
            FROM fleetview.forced_upgrades l, jsonb_array_elements(l.later) AS s WHERE l.due <= @until::timestamptz AND l.later <> 'null') AS u
      WHERE u.due <= @until::timestamptz
      GROUP BY 1, 2) AS w
JOIN fleetview.clusters c ON c.id = w.cluster_id AND c.live
WHERE sqlc.narg(organization_id)::uuid IS NULL OR c.organization_id = sqlc.narg(organization_id)
GROUP BY 1 ORDER BY 1;

-- name: UpgradeCountByOrganization :many
SELECT o.id, o.name, coalesce(min(u.first_window), '0001-01-01 00:00Z')::timestamptz AS first_window, sum(u.upgrades)::bigint AS upgrades,
       count(*) FILTER (WHERE u.predicted) AS clusters, count(*) FILTER (WHERE u.unpredictable) AS unpredictable,
       count(*) FILTER (WHERE u.minor) AS minor, count(*) FILTER (WHERE u.obstructed) AS obstructed
FROM (SELECT f.cluster_id, min(f.window_start) AS first_window, count(*) AS upgrades, bool_or(f.due IS NOT NULL) AS predicted, bool_or(f.due IS NULL) AS unpredictable,
             bool_or(f.minor_due <= @until::timestamptz AND f.component = @kubernetes::text) AS minor, bool_or(f.obstacle_due <= @until::timestamptz) AS obstructed
      FROM fleetview.forced_upgrades f WHERE f.due <= @until::timestamptz OR f.due IS NULL GROUP BY 1) AS u
JOIN fleetview.clusters c ON c.id = u.cluster_id AND c.live
JOIN fleetview.organizations o ON o.id = c.organization_id
WHERE sqlc.narg(organization_id)::uuid IS NULL OR c.organization_id = sqlc.narg(organization_id)
GROUP BY o.id ORDER BY min(u.first_window), o.name, o.id;
