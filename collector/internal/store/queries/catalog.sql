-- Arrays cannot carry NULL from Go's plain types, so '' stands for it.
-- Syncs take turns, so they can number new rows without a sequence, which would also count each update.

-- name: OrganizationListDigests :many
SELECT id, digest::bigint FROM fleetview.organizations WHERE digest IS NOT NULL;

-- name: ClusterListDigests :many
SELECT id, digest::bigint FROM fleetview.clusters WHERE digest IS NOT NULL;

-- name: OrganizationUpsert :batchexec
INSERT INTO fleetview.organizations (id, name, alias, listed_publicly, system, live, created, deleted, digest, number)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, (SELECT coalesce(max(number), 0) + 1 FROM fleetview.organizations))
ON CONFLICT (id) DO UPDATE SET
    name = excluded.name, alias = excluded.alias, listed_publicly = excluded.listed_publicly, system = excluded.system,
    live = excluded.live, created = excluded.created, deleted = excluded.deleted, digest = excluded.digest;

-- name: ClusterUpsert :batchexec
INSERT INTO fleetview.clusters (
    id, organization_id, name, region, requested_version, system, live, created, deleted,
    status, status_message, needs_attention, needs_attention_since, shoot_uid, shoot_version, seed,
    scheduled, counted, monitored, up_since, ready, updating, sync_event, sync_status, changed,
    node_pools, autoscale_min, autoscale_max, projects, namespaces, namespace_project, digest,
    cause, cause_detail, muted, sync_error, cause_since, unaccounted, uncounted_since, number)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21, $22, $23, $24, $25,
        $26, $27, $28, $29, $30, $31, $32, $33, $34, $35, $36, $37, $38, CASE WHEN $18 THEN 'epoch' ELSE now() END,
        (SELECT coalesce(max(number), 0) + 1 FROM fleetview.clusters))
ON CONFLICT (id) DO UPDATE SET
    organization_id = excluded.organization_id, name = excluded.name, region = excluded.region,
    requested_version = excluded.requested_version, system = excluded.system, live = excluded.live,
    created = excluded.created, deleted = excluded.deleted, status = excluded.status, status_message = excluded.status_message,
    needs_attention = excluded.needs_attention,
    needs_attention_since = coalesce(excluded.needs_attention_since,
                                     CASE WHEN excluded.needs_attention AND clusters.needs_attention THEN clusters.needs_attention_since
                                          WHEN excluded.needs_attention AND clusters.shoot_uid IS NOT NULL THEN now() END),
    cause = excluded.cause, cause_detail = excluded.cause_detail,
    -- A cause that has no time of its own began when we saw it come.
    cause_since = coalesce(excluded.cause_since, CASE WHEN excluded.cause = clusters.cause THEN clusters.cause_since
                                                      WHEN excluded.cause IS NOT NULL AND clusters.shoot_uid IS NOT NULL THEN now() END),
    muted = excluded.muted, sync_error = excluded.sync_error,
    shoot_uid = excluded.shoot_uid, shoot_version = excluded.shoot_version, seed = excluded.seed,
    scheduled = excluded.scheduled, counted = excluded.counted, unaccounted = excluded.unaccounted,
    monitored = excluded.monitored, up_since = excluded.up_since,
    uncounted_since = CASE WHEN (clusters.counted AND NOT excluded.counted) OR (excluded.live AND NOT clusters.live) THEN now() ELSE clusters.uncounted_since END,
    ready = excluded.ready, updating = excluded.updating, sync_event = excluded.sync_event, sync_status = excluded.sync_status,
    changed = excluded.changed, node_pools = excluded.node_pools, autoscale_min = excluded.autoscale_min,
    autoscale_max = excluded.autoscale_max, projects = excluded.projects, namespace_project = excluded.namespace_project,
    namespaces = coalesce(excluded.namespaces, clusters.namespaces), digest = excluded.digest;

-- name: NodePoolListByClusters :many
SELECT id, cluster_id, name, worker, machine_type, autoscale_min, autoscale_max, status, status_message
FROM fleetview.node_pools WHERE cluster_id = ANY (@ids::uuid[]) AND deleted IS NULL ORDER BY name;

-- name: ClusterSetNamespaces :exec
UPDATE fleetview.clusters SET namespaces = sqlc.narg(namespaces) WHERE id = @id AND namespaces IS DISTINCT FROM sqlc.narg(namespaces);

-- name: OrganizationMarkGone :exec
UPDATE fleetview.organizations SET live = false, deleted = coalesce(deleted, now()), digest = NULL WHERE id = ANY (@ids::uuid[]);

-- name: ClusterMarkGone :exec
UPDATE fleetview.clusters
SET live = false, deleted = coalesce(deleted, now()), changed = now(), status = @status, needs_attention = false,
    needs_attention_since = NULL, cause = NULL, cause_detail = NULL, cause_since = NULL, sync_error = NULL,
    scheduled = false, counted = false, unaccounted = false, digest = NULL
WHERE id = ANY (@ids::uuid[]);

-- Each of the next three makes the live rows of some clusters those that it is given, and writes only what differs.

-- name: NodePoolReplace :exec
WITH gone AS (
    UPDATE fleetview.node_pools SET deleted = now()
    WHERE cluster_id = ANY (@clusters::uuid[]) AND deleted IS NULL AND id NOT IN (SELECT unnest(@ids::uuid[]))
)
INSERT INTO fleetview.node_pools AS kept (id, cluster_id, name, worker, machine_type, autoscale_min, autoscale_max, status, status_message)
SELECT unnest(@ids::uuid[]), unnest(@cluster_ids::uuid[]), unnest(@names::text[]), unnest(@workers::text[]),
       nullif(unnest(@machine_types::text[]), ''), unnest(@minimums::integer[]), unnest(@maximums::integer[]),
       unnest(@statuses::text[]), unnest(@status_messages::text[])
ON CONFLICT (id) DO UPDATE SET
    cluster_id = excluded.cluster_id, name = excluded.name, worker = excluded.worker, machine_type = excluded.machine_type,
    autoscale_min = excluded.autoscale_min, autoscale_max = excluded.autoscale_max,
    status = excluded.status, status_message = excluded.status_message, deleted = NULL
WHERE kept IS DISTINCT FROM excluded;

-- name: ProjectReplace :exec
WITH gone AS (
    UPDATE fleetview.projects SET deleted = now()
    WHERE cluster_id = ANY (@clusters::uuid[]) AND deleted IS NULL AND id NOT IN (SELECT unnest(@ids::uuid[]))
)
INSERT INTO fleetview.projects AS kept (id, cluster_id, name, alias)
SELECT unnest(@ids::uuid[]), unnest(@cluster_ids::uuid[]), unnest(@names::text[]), unnest(@aliases::text[])
ON CONFLICT (id) DO UPDATE SET cluster_id = excluded.cluster_id, name = excluded.name, alias = excluded.alias, deleted = NULL
WHERE kept IS DISTINCT FROM excluded;

-- name: NamespaceReplace :exec
WITH gone AS (
    UPDATE fleetview.namespaces SET deleted = now()
    WHERE cluster_id = ANY (@clusters::uuid[]) AND deleted IS NULL AND id NOT IN (SELECT unnest(@ids::uuid[]))
)
INSERT INTO fleetview.namespaces AS kept (id, cluster_id, project_id, name, name_on_cluster, hashed_name, ambiguous, summed)
SELECT unnest(@ids::uuid[]), unnest(@cluster_ids::uuid[]), unnest(@project_ids::uuid[]), unnest(@names::text[]),
       unnest(@names_on_cluster::text[]), unnest(@hashed_names::text[]), unnest(@ambiguous::boolean[]), unnest(@summed::integer[])
ON CONFLICT (id) DO UPDATE SET
    cluster_id = excluded.cluster_id, project_id = excluded.project_id, name = excluded.name,
    name_on_cluster = excluded.name_on_cluster, hashed_name = excluded.hashed_name, ambiguous = excluded.ambiguous,
    summed = excluded.summed, deleted = NULL
WHERE kept IS DISTINCT FROM excluded;

-- name: NamespaceForgetOldest :exec
DELETE FROM fleetview.namespaces WHERE id IN (
    SELECT n.id FROM fleetview.namespaces n WHERE n.cluster_id = @cluster_id AND n.deleted IS NOT NULL
    ORDER BY n.deleted DESC OFFSET sqlc.arg(keep)::integer);

-- name: CatalogAnalyze :exec
SELECT fleetview.analyze_catalog();
