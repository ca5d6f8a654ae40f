-- Arrays cannot carry NULL from Go's plain types, so '' and 'epoch' stand for it.

-- name: ShootUpsertListed :exec
INSERT INTO fleetview.gardener_shoots AS g (
    uid, name, namespace, cluster_id, contested, kubernetes_version, region, seed,
    hibernated, hibernating, creating, testing, deleting, machine_types, healthy, unhealthy_since, woke, upgrading, trouble_since,
    report, failing_since, digest, revision, created, first_seen, last_seen)
SELECT unnest(@uids::text[]), unnest(@names::text[]), unnest(@namespaces::text[]),
       nullif(unnest(@cluster_ids::text[]), '')::uuid, unnest(@contested::boolean[]),
       unnest(@versions::text[]), unnest(@regions::text[]), nullif(unnest(@seeds::text[]), ''),
       unnest(@hibernated::boolean[]), unnest(@hibernating::boolean[]), unnest(@creating::boolean[]), unnest(@testing::boolean[]),
       unnest(@deleting::boolean[]), unnest(@machine_types::text[])::jsonb, nullif(unnest(@healthy::text[]), '')::boolean,
       nullif(unnest(@unhealthy_since::timestamptz[]), 'epoch'), nullif(unnest(@woke::timestamptz[]), 'epoch'),
       unnest(@upgrading::boolean[]), nullif(unnest(@trouble_since::timestamptz[]), 'epoch'),
       nullif(unnest(@reports::text[]), 'null')::jsonb, nullif(unnest(@failing_since::timestamptz[]), 'epoch'), unnest(@digests::bigint[]),
       unnest(@revisions::bigint[]), unnest(@created::timestamptz[]),
       @listed_at::timestamptz, @listed_at::timestamptz
ON CONFLICT (uid) DO UPDATE SET
    cluster_id = excluded.cluster_id, contested = excluded.contested, kubernetes_version = excluded.kubernetes_version,
    region = excluded.region, seed = excluded.seed, hibernated = excluded.hibernated,
    hibernating = excluded.hibernating, creating = excluded.creating, testing = excluded.testing,
    deleting = excluded.deleting, machine_types = excluded.machine_types,
    woke = CASE WHEN (g.hibernated OR g.hibernating) AND NOT (excluded.hibernated OR excluded.hibernating)
                THEN coalesce(excluded.woke, excluded.last_seen) ELSE g.woke END,
    upgrading = excluded.upgrading, trouble_since = excluded.trouble_since, report = excluded.report, digest = excluded.digest, revision = excluded.revision,
    failing_since = CASE WHEN excluded.failing_since IS NOT NULL THEN least(g.failing_since, excluded.failing_since) END,
    healthy = excluded.healthy, unhealthy_since = excluded.unhealthy_since, last_seen = excluded.last_seen, deleted = NULL, missed = NULL;

-- name: ShootListDigests :many
SELECT uid, coalesce(digest, 0)::bigint AS digest, coalesce(revision, 0)::bigint AS revision, namespace, last_seen, (cluster_id IS NOT NULL)::boolean AS claims
FROM fleetview.gardener_shoots WHERE deleted IS NULL;

-- name: ShootListDeleted :many
SELECT uid, namespace FROM fleetview.gardener_shoots WHERE uid IN (SELECT unnest(@uids::text[])) AND deleted IS NOT NULL;

-- name: ShootForgetRevisions :exec
UPDATE fleetview.gardener_shoots SET revision = NULL WHERE uid = ANY (@uids::text[]);

-- name: ShootListByUIDs :many
SELECT uid, kubernetes_version, seed, hibernated, report FROM fleetview.gardener_shoots WHERE uid = ANY (@uids::text[]) AND deleted IS NULL;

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

-- name: ShootListClaims :many
SELECT cluster_id::uuid, uid, contested, kubernetes_version, region, seed, hibernated, hibernating, creating, testing,
       healthy, unhealthy_since, woke, upgrading, trouble_since, failing_since
FROM fleetview.gardener_shoots WHERE deleted IS NULL AND cluster_id IS NOT NULL;

-- name: ShootListReports :many
-- Most Shoots have nothing to report, and each sync reads the rest.
SELECT uid, report FROM fleetview.gardener_shoots
WHERE deleted IS NULL AND (report -> 'operation' ->> 'state' <> 'Succeeded' OR report -> 'conditions' IS NOT NULL OR report -> 'muted' IS NOT NULL);
