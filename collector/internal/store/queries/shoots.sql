-- name: ShootUpsert :batchexec
INSERT INTO fleetview.gardener_shoots (uid, name, namespace, cluster_id, contested, facts, memory, digest, revision, first_seen, last_seen)
VALUES (@uid, @name, @namespace, @cluster_id, @contested, sqlc.arg(facts)::text::jsonb, sqlc.arg(memory)::text::jsonb,
        @digest::bigint, @revision::bigint, @seen::timestamptz, @seen::timestamptz)
ON CONFLICT (uid) DO UPDATE SET
    left_cluster_id = coalesce(nullif(gardener_shoots.cluster_id, excluded.cluster_id), gardener_shoots.left_cluster_id),
    cluster_id = excluded.cluster_id, contested = excluded.contested, facts = excluded.facts, memory = excluded.memory,
    digest = excluded.digest, revision = excluded.revision, last_seen = excluded.last_seen, deleted = NULL, missed = NULL;

-- name: ShootListDigests :many
SELECT uid, coalesce(digest, 0)::bigint AS digest, coalesce(revision, 0)::bigint AS revision, namespace, last_seen,
       (cluster_id IS NOT NULL)::boolean AS claims, memory
FROM fleetview.gardener_shoots WHERE deleted IS NULL;

-- name: ShootListDeleted :many
SELECT uid, namespace FROM fleetview.gardener_shoots WHERE uid IN (SELECT unnest(@uids::text[])) AND deleted IS NOT NULL;

-- name: ShootForgetRevisions :exec
UPDATE fleetview.gardener_shoots SET revision = NULL WHERE uid = ANY (@uids::text[]);

-- name: ShootMarkListed :exec
UPDATE fleetview.gardener_shoots SET last_seen = @listed_at::timestamptz, missed = NULL
WHERE uid IN (SELECT unnest(@uids::text[])) AND last_seen < @listed_at::timestamptz;

-- name: ShootMarkDeleted :exec
UPDATE fleetview.gardener_shoots SET deleted = now() WHERE uid = ANY (@uids::text[]);

-- name: ShootMarkUnlisted :exec
UPDATE fleetview.gardener_shoots SET deleted = @listed_at::timestamptz
WHERE deleted IS NULL AND last_seen < @listed_at::timestamptz;

-- name: ShootCountLost :one
-- A list is not compared with what a newer one has stored, and only an older one can have missed a Shoot before it.
SELECT count(*) AS known, count(*) FILTER (WHERE listed.uid IS NULL AND (g.missed < @listed_at::timestamptz) IS NOT TRUE) AS lost
FROM fleetview.gardener_shoots g
LEFT JOIN (SELECT unnest(@uids::text[]) AS uid) AS listed ON listed.uid = g.uid
WHERE g.deleted IS NULL AND g.last_seen < @listed_at::timestamptz;

-- name: ShootMarkMissed :exec
WITH missed AS (
    UPDATE fleetview.gardener_shoots g SET missed = clock_timestamp()
    WHERE g.deleted IS NULL AND g.missed IS NULL AND g.last_seen < @listed_at::timestamptz
      AND NOT EXISTS (SELECT FROM (SELECT unnest(@uids::text[]) AS uid) AS listed WHERE listed.uid = g.uid)
    RETURNING g.cluster_id, g.namespace, g.name
)
INSERT INTO fleetview.unjudged_differences (organization_id, cluster_id, detail)
SELECT c.organization_id, c.id,
       format('The latest list lacks Shoot %s/%s, and most others. The next pass must confirm that.', missed.namespace, missed.name)
FROM missed LEFT JOIN fleetview.clusters c ON c.id = missed.cluster_id;
