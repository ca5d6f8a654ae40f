-- name: CheckListInputs :many
SELECT c.id, k.digest, coalesce(c.nodes, 0)::integer AS nodes, coalesce(c.observed, 'epoch')::timestamptz AS observed,
       coalesce(c.node_facts ->> 'signals', 'null')::text AS signals, coalesce(c.failure_kind, '')::text AS failure
FROM fleetview.cluster_states c
LEFT JOIN fleetview.cluster_checks k ON k.cluster_id = c.id
WHERE c.live;

-- name: CheckUpsert :batchexec
INSERT INTO fleetview.cluster_checks (cluster_id, digest, outcomes, stale_outcomes, results)
VALUES (@cluster_id, @digest, sqlc.arg(outcomes)::text::jsonb, sqlc.arg(stale_outcomes)::text::jsonb, sqlc.arg(results)::text::jsonb)
ON CONFLICT (cluster_id) DO UPDATE SET
    digest = excluded.digest, outcomes = excluded.outcomes, stale_outcomes = excluded.stale_outcomes, results = excluded.results;
