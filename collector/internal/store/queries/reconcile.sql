-- Arrays cannot carry NULL from Go's plain types, so '' and 'epoch' stand for it.

-- name: ShootUpsertListed :exec
INSERT INTO fleetview.gardener_shoots AS g (
    uid, name, namespace, cluster_id, contested, kubernetes_version, region, seed,
    hibernated, hibernating, creating, testing, machine_types, healthy, unhealthy_since, woke, upgrading, trouble_since, created, first_seen, last_seen)
SELECT unnest(@uids::text[]), unnest(@names::text[]), unnest(@namespaces::text[]),
       nullif(unnest(@cluster_ids::text[]), '')::uuid, unnest(@contested::boolean[]),
       unnest(@versions::text[]), unnest(@regions::text[]), nullif(unnest(@seeds::text[]), ''),
       unnest(@hibernated::boolean[]), unnest(@hibernating::boolean[]), unnest(@creating::boolean[]), unnest(@testing::boolean[]),
       unnest(@machine_types::text[])::jsonb, nullif(unnest(@healthy::text[]), '')::boolean,
       nullif(unnest(@unhealthy_since::timestamptz[]), 'epoch'), nullif(unnest(@woke::timestamptz[]), 'epoch'),
       unnest(@upgrading::boolean[]), nullif(unnest(@trouble_since::timestamptz[]), 'epoch'), unnest(@created::timestamptz[]),
       @listed_at::timestamptz, @listed_at::timestamptz
ON CONFLICT (uid) DO UPDATE SET
    cluster_id = excluded.cluster_id, contested = excluded.contested, kubernetes_version = excluded.kubernetes_version,
    region = excluded.region, seed = excluded.seed, hibernated = excluded.hibernated,
    hibernating = excluded.hibernating, creating = excluded.creating, testing = excluded.testing, machine_types = excluded.machine_types,
    woke = CASE WHEN (g.hibernated OR g.hibernating) AND NOT (excluded.hibernated OR excluded.hibernating)
                THEN coalesce(excluded.woke, excluded.last_seen) ELSE g.woke END,
    upgrading = excluded.upgrading, trouble_since = excluded.trouble_since,
    healthy = excluded.healthy, unhealthy_since = excluded.unhealthy_since, last_seen = excluded.last_seen, deleted = NULL, missed = NULL;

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
       healthy, unhealthy_since, woke, upgrading, trouble_since
FROM fleetview.gardener_shoots WHERE deleted IS NULL AND cluster_id IS NOT NULL;

-- name: FindingReplace :exec
-- A subject has one finding about its version, and one about all else. That one
-- changes its kind when one fault gives way to another, since nothing was mended.
WITH seen AS MATERIALIZED (
    SELECT unnest(@kinds::text[]) AS kind, unnest(@subjects::text[]) AS subject, nullif(unnest(@cluster_ids::text[]), '')::uuid AS cluster_id,
           nullif(unnest(@shoot_uids::text[]), '') AS shoot_uid, nullif(unnest(@owners::text[]), '')::uuid AS owner,
           unnest(@details::text[]) AS detail, unnest(@judged::boolean[]) AS judged, unnest(@sure::boolean[]) AS sure,
           unnest(@moot::boolean[]) AS moot
), kept AS (
    UPDATE fleetview.drift_findings f
    SET kind = seen.kind, cluster_id = seen.cluster_id, shoot_uid = seen.shoot_uid, detail = seen.detail,
        namespace_organization_id = coalesce(seen.owner, f.namespace_organization_id),
        last_detected = CASE WHEN seen.judged THEN @listed_at::timestamptz ELSE f.last_detected END
    FROM seen
    WHERE f.resolved IS NULL AND f.subject = seen.subject AND (f.kind = @version_kind::text) = (seen.kind = @version_kind::text)
    RETURNING f.id, f.kind, f.subject
), mended AS (
    UPDATE fleetview.drift_findings f SET resolved = @listed_at::timestamptz
    WHERE f.resolved IS NULL AND NOT EXISTS (SELECT FROM kept WHERE kept.id = f.id)
), fresh AS MATERIALIZED (
    SELECT seen.* FROM seen WHERE NOT seen.moot AND NOT EXISTS (SELECT FROM kept WHERE kept.kind = seen.kind AND kept.subject = seen.subject)
), superseded AS (
    DELETE FROM fleetview.unjudged_differences
), unjudged AS (
    INSERT INTO fleetview.unjudged_differences (organization_id, cluster_id, detail)
    SELECT coalesce(fresh.owner, c.organization_id), c.id, fresh.detail
    FROM fresh LEFT JOIN fleetview.clusters c ON c.id = fresh.cluster_id
    WHERE NOT fresh.sure
)
INSERT INTO fleetview.drift_findings (kind, subject, cluster_id, shoot_uid, namespace_organization_id, detail, first_detected, last_detected)
SELECT fresh.kind, fresh.subject, fresh.cluster_id, fresh.shoot_uid, fresh.owner, fresh.detail, @listed_at::timestamptz, @listed_at::timestamptz
FROM fresh WHERE fresh.sure;

-- name: FindingCountOpen :one
SELECT count(*) FROM fleetview.drift_findings WHERE resolved IS NULL;

-- name: UnjudgedCount :one
SELECT count(*) FROM fleetview.unjudged_differences;
