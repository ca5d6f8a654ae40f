-- Arrays cannot carry NULL from Go's plain types, so an empty text stands for it.

-- name: FindingReplace :many
-- It returns those that it has opened or resolved.
-- A subject has one finding about its version, and one about all else. That one
-- changes its kind when one fault gives way to another, since nothing was mended.
WITH given AS (
    SELECT unnest(@kinds::text[]) AS kind, unnest(@subjects::text[]) AS subject, nullif(unnest(@cluster_ids::text[]), '')::uuid AS cluster_id,
           nullif(unnest(@shoot_uids::text[]), '') AS shoot_uid, nullif(unnest(@owners::text[]), '')::uuid AS owner,
           unnest(@details::text[]) AS detail, unnest(@judged::boolean[]) AS judged, unnest(@sure::boolean[]) AS sure,
           unnest(@moot::boolean[]) AS moot
), seen AS MATERIALIZED (
    -- A Shoot whose label names no cluster still concerns the one that it has left.
    SELECT given.kind, given.subject, coalesce(given.cluster_id, former.id) AS cluster_id, given.shoot_uid, given.owner,
           given.detail, given.judged, given.sure, given.moot
    FROM given
    LEFT JOIN fleetview.gardener_shoots g ON g.uid = given.shoot_uid
    LEFT JOIN fleetview.clusters former ON former.id = g.left_cluster_id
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
    RETURNING f.kind, f.cluster_id, f.namespace_organization_id, f.detail
), fresh AS MATERIALIZED (
    SELECT seen.* FROM seen WHERE NOT seen.moot AND NOT EXISTS (SELECT FROM kept WHERE kept.kind = seen.kind AND kept.subject = seen.subject)
), superseded AS (
    DELETE FROM fleetview.unjudged_differences
), unjudged AS (
    INSERT INTO fleetview.unjudged_differences (organization_id, cluster_id, detail)
    SELECT coalesce(fresh.owner, c.organization_id), c.id, fresh.detail
    FROM fresh LEFT JOIN fleetview.clusters c ON c.id = fresh.cluster_id
    WHERE NOT fresh.sure
), opened AS (
    INSERT INTO fleetview.drift_findings (kind, subject, cluster_id, shoot_uid, namespace_organization_id, detail, first_detected, last_detected)
    SELECT fresh.kind, fresh.subject, fresh.cluster_id, fresh.shoot_uid, fresh.owner, fresh.detail, @listed_at::timestamptz, @listed_at::timestamptz
    FROM fresh WHERE fresh.sure
    RETURNING kind, cluster_id, namespace_organization_id, detail
)
SELECT true AS open, opened.* FROM opened UNION ALL SELECT false, mended.* FROM mended;

-- name: FindingCountOpen :one
SELECT count(*) FROM fleetview.drift_findings WHERE resolved IS NULL;

-- name: UnjudgedCount :one
SELECT count(*) FROM fleetview.unjudged_differences;
