-- Arrays cannot carry NULL from Go's plain types, so an empty text and 'epoch' stand for it.

-- name: EventAdd :exec
-- The platform's own clusters have no events, and nor has one that the catalog lacks.
INSERT INTO fleetview.events (happened, kind, cluster_id, organization_id, from_value, to_value, message, source_id, seed)
SELECT coalesce(e.happened, statement_timestamp()), e.kind, c.id, coalesce(e.organization_id, c.organization_id), e.from_value, e.to_value, e.message, e.source_id,
       coalesce(e.seed, CASE WHEN e.happened IS NULL THEN c.seed ELSE fleetview.seed_at(c.id, e.happened) END)
FROM (SELECT nullif(unnest(@times::timestamptz[]), 'epoch') AS happened, unnest(@kinds::text[]) AS kind,
             nullif(unnest(@cluster_ids::text[]), '')::uuid AS cluster_id, nullif(unnest(@organization_ids::text[]), '')::uuid AS organization_id,
             unnest(@froms::text[]) AS from_value, unnest(@tos::text[]) AS to_value, unnest(@messages::text[]) AS message,
             nullif(unnest(@source_ids::text[]), '')::uuid AS source_id, nullif(unnest(@seeds::text[]), '') AS seed) AS e
LEFT JOIN fleetview.clusters c ON c.id = e.cluster_id
WHERE e.cluster_id IS NULL OR NOT c.system
ON CONFLICT DO NOTHING;

-- name: EventDeleteBefore :exec
DELETE FROM fleetview.events WHERE happened < @cutoff;
