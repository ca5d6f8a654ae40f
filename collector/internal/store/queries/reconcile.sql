-- Arrays cannot carry NULL from Go's plain types, so '' and 'epoch' stand for it.

-- name: ShootUpsertListed :exec
INSERT INTO tenant.gardener_shoots AS g (
    uid, name, namespace, cluster_id, contested, kubernetes_version, region, seed,
    hibernated, healthy, unhealthy_since, created, first_seen, last_seen)
SELECT unnest(@uids::text[]), unnest(@names::text[]), unnest(@namespaces::text[]),
       nullif(unnest(@cluster_ids::text[]), '')::uuid, unnest(@contested::boolean[]),
       unnest(@versions::text[]), unnest(@regions::text[]), nullif(unnest(@seeds::text[]), ''),
       unnest(@hibernated::boolean[]), nullif(unnest(@healthy::text[]), '')::boolean,
       nullif(unnest(@unhealthy_since::timestamptz[]), 'epoch'), unnest(@created::timestamptz[]),
       @listed_at::timestamptz, @listed_at::timestamptz
ON CONFLICT (uid) DO UPDATE SET
    cluster_id = excluded.cluster_id, contested = excluded.contested, kubernetes_version = excluded.kubernetes_version,
    region = excluded.region, seed = excluded.seed, hibernated = excluded.hibernated,
    woke = CASE WHEN g.hibernated AND NOT excluded.hibernated THEN excluded.last_seen ELSE g.woke END,
    healthy = excluded.healthy, unhealthy_since = excluded.unhealthy_since, last_seen = excluded.last_seen, deleted = NULL;

-- name: ShootMarkUnlisted :exec
UPDATE tenant.gardener_shoots SET deleted = @listed_at::timestamptz
WHERE deleted IS NULL AND last_seen < @listed_at::timestamptz;

-- name: FindingConfirm :exec
UPDATE tenant.drift_findings f SET last_detected = @listed_at::timestamptz
FROM (SELECT unnest(@kinds::text[]) AS kind, unnest(@subjects::text[]) AS subject) seen
WHERE f.resolved IS NULL AND f.kind = seen.kind AND f.subject = seen.subject;

-- name: FindingOpen :exec
INSERT INTO tenant.drift_findings (kind, subject, cluster_id, shoot_uid, detail, first_detected, last_detected)
SELECT unnest(@kinds::text[]), unnest(@subjects::text[]), nullif(unnest(@cluster_ids::text[]), '')::uuid,
       nullif(unnest(@shoot_uids::text[]), ''), unnest(@details::text[]), @listed_at::timestamptz, @listed_at::timestamptz
ON CONFLICT (kind, subject) WHERE resolved IS NULL DO NOTHING;

-- name: FindingResolveUnseen :exec
UPDATE tenant.drift_findings SET resolved = @listed_at::timestamptz
WHERE resolved IS NULL AND last_detected < @listed_at::timestamptz;

-- name: FindingCountOpen :one
SELECT count(*) FROM tenant.drift_findings WHERE resolved IS NULL;
