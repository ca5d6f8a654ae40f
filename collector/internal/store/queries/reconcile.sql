-- Arrays cannot carry NULL from Go's plain types, so '' and 'epoch' stand for it.

-- name: ShootUpsertListed :exec
INSERT INTO fleetview.gardener_shoots AS g (
    uid, name, namespace, cluster_id, contested, kubernetes_version, region, seed,
    hibernated, hibernating, creating, testing, machine_types, healthy, unhealthy_since, woke, upgrading, trouble_since, created, first_seen, last_seen)
SELECT unnest(@uids::text[]), unnest(@names::text[]), unnest(@namespaces::text[]),
       nullif(unnest(@cluster_ids::text[]), '')::uuid, unnest(@contested::boolean[]),
       unnest(@versions::text[]), unnest(@regions::text[]), nullif(unnest(@seeds::text[]), ''),
       unnest(@hibernated::boolean[]), unnest(@hibernating::boolean[]), unnest(@creating::boolean[]), unnest(@testing::boolean[]),
       unnest(@machine_types::jsonb[]), nullif(unnest(@healthy::text[]), '')::boolean,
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
    healthy = excluded.healthy, unhealthy_since = excluded.unhealthy_since, last_seen = excluded.last_seen, deleted = NULL;

-- name: ShootMarkUnlisted :exec
UPDATE fleetview.gardener_shoots SET deleted = @listed_at::timestamptz
WHERE deleted IS NULL AND last_seen < @listed_at::timestamptz;

-- name: ShootListClaims :many
SELECT cluster_id::uuid, uid, contested, kubernetes_version, region, seed, hibernated, hibernating, creating, testing,
       healthy, unhealthy_since, woke, upgrading, trouble_since
FROM fleetview.gardener_shoots WHERE deleted IS NULL AND cluster_id IS NOT NULL;

-- name: FindingConfirm :exec
UPDATE fleetview.drift_findings f SET last_detected = @listed_at::timestamptz
FROM (SELECT unnest(@kinds::text[]) AS kind, unnest(@subjects::text[]) AS subject) seen
WHERE f.resolved IS NULL AND f.kind = seen.kind AND f.subject = seen.subject;

-- name: FindingOpen :exec
INSERT INTO fleetview.drift_findings (kind, subject, cluster_id, shoot_uid, detail, first_detected, last_detected)
SELECT unnest(@kinds::text[]), unnest(@subjects::text[]), nullif(unnest(@cluster_ids::text[]), '')::uuid,
       nullif(unnest(@shoot_uids::text[]), ''), unnest(@details::text[]), @listed_at::timestamptz, @listed_at::timestamptz
ON CONFLICT (kind, subject) WHERE resolved IS NULL DO NOTHING;

-- name: FindingResolveUnseen :exec
UPDATE fleetview.drift_findings SET resolved = @listed_at::timestamptz
WHERE resolved IS NULL AND last_detected < @listed_at::timestamptz;

-- name: FindingCountOpen :one
SELECT count(*) FROM fleetview.drift_findings WHERE resolved IS NULL;
