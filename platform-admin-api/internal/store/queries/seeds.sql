-- name: SeedListTouched :many
SELECT c.seed::text AS seed, c.organization_id, c.organization_name::text AS organization_name, count(*) AS clusters
FROM fleetview.cluster_states c
WHERE c.live AND c.seed IS NOT NULL AND (c.needs_attention OR c.failure_kind IS NOT NULL OR c.seed = ANY (@unhealthy::text[]))
GROUP BY 1, 2, 3 ORDER BY 4 DESC, 3, 2;
