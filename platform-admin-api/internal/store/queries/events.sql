-- name: EventList :many
SELECT e.id, e.happened, e.kind, e.from_value, e.to_value, e.message, e.cluster_id, c.name AS cluster_name, o.id AS organization_id, o.name AS organization_name,
       e.sort_key::text[] AS sort_key
FROM (SELECT * FROM (
          SELECT e.*, CASE @order_by::text
              WHEN 'kind' THEN ARRAY[e.kind]
              WHEN 'cluster' THEN ARRAY[((c.name IS NULL) <> @reverse::boolean)::text, coalesce(o.name, ''), coalesce(c.name, '')]
              ELSE '{}' END AS sort_key
          FROM fleetview.events e -- PostgreSQL drops these two joins in every other order
          LEFT JOIN fleetview.clusters c ON c.id = e.cluster_id
          LEFT JOIN fleetview.organizations o ON o.id = e.organization_id) AS e
      WHERE (sqlc.narg(cluster_id)::uuid IS NULL OR e.cluster_id = sqlc.narg(cluster_id))
        AND (sqlc.narg(organization_id)::uuid IS NULL OR e.organization_id = sqlc.narg(organization_id))
        AND (@kind::text = '' OR e.kind = @kind)
        AND (sqlc.narg(since)::timestamptz IS NULL OR e.happened >= sqlc.narg(since))
        AND (sqlc.narg(until)::timestamptz IS NULL OR e.happened < sqlc.narg(until))
        AND (sqlc.narg(after_time)::timestamptz IS NULL OR CASE
             WHEN e.sort_key <> @after_key::text[] THEN (e.sort_key > @after_key::text[]) <> @reverse::boolean
             WHEN @reverse::boolean THEN (e.happened, e.id) > (sqlc.narg(after_time), @after_id::bigint)
             ELSE (e.happened, e.id) < (sqlc.narg(after_time), @after_id::bigint) END)
      ORDER BY CASE WHEN @reverse::boolean THEN e.sort_key END DESC, CASE WHEN @reverse::boolean THEN e.happened END, CASE WHEN @reverse::boolean THEN e.id END,
               e.sort_key, e.happened DESC, e.id DESC
      LIMIT sqlc.narg(row_limit)::integer) AS e
LEFT JOIN fleetview.clusters c ON c.id = e.cluster_id
LEFT JOIN fleetview.organizations o ON o.id = e.organization_id AND NOT o.system
ORDER BY CASE WHEN @reverse::boolean THEN e.sort_key END DESC, CASE WHEN @reverse::boolean THEN e.happened END, CASE WHEN @reverse::boolean THEN e.id END,
         e.sort_key, e.happened DESC, e.id DESC;
