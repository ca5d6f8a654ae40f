-- What the staff API and the collector's gauges read. Every count and every list
-- goes through these views, so that no two of them can disagree.

CREATE INDEX organizations_idx_fleet_name ON tenant.organizations (name, id) WHERE deleted IS NULL;
-- Not partial, because only then does the planner learn from it how common a name is.
CREATE INDEX namespaces_idx_fleet_name ON tenant.namespaces (lower(name) text_pattern_ops);

-- One row for each worker, whether it has ever reported or not.
CREATE VIEW tenant.fleet_heartbeats WITH (security_invoker = true) AS
SELECT expected.name::text AS name, h.beat, h.interval_seconds, mode.mock::boolean AS mock,
       -- What is older than this is past the allowance.
       allowance.cutoff::timestamptz AS cutoff,
       coalesce(h.beat < allowance.cutoff, expected.name = 'inventory' OR NOT mode.mock)::boolean AS overdue
FROM (SELECT 'inventory' AS name UNION ALL SELECT 'reconcile') AS expected
LEFT JOIN tenant.worker_heartbeats h ON h.name = expected.name
CROSS JOIN LATERAL (SELECT now() - h.interval_seconds * interval '3 seconds' AS cutoff) AS allowance
CROSS JOIN (SELECT EXISTS (SELECT FROM tenant.worker_heartbeats WHERE name = 'inventory' AND mock) AS mock) AS mode;

-- One row for each tenant's cluster, deleted ones too: lists and counts ask for "live".
-- The subqueries sit inside CASE, so that a cluster in good order costs none of them.
CREATE VIEW tenant.fleet_cluster_states WITH (security_invoker = true) AS
SELECT c.id, c.name, c.organization_id, o.name AS organization_name, o.alias AS organization_alias,
       (o.deleted IS NULL)::boolean AS organization_live,
       c.region, c.kubernetes_version AS requested_version, c.shoot_status_message AS status_message,
       c.created, c.deleted,
       s.uid AS shoot_uid, s.kubernetes_version AS shoot_version, s.seed,
       (c.deleted IS NULL AND o.deleted IS NULL)::boolean AS live,

       decided.status::text AS status,
       (decided.status IN ('unhealthy', 'error', 'lost'))::boolean AS needs_attention,
       CASE decided.status
           WHEN 'unhealthy' THEN s.unhealthy_since
           WHEN 'error' THEN trouble.since
           WHEN 'lost' THEN trouble.since
       END::timestamptz AS needs_attention_since,

       -- Ready and awake. The snapshots of all other clusters have stopped moving.
       decided.counted::boolean AS counted,
       CASE WHEN NOT decided.counted OR inventory.cutoff IS NULL THEN false
            WHEN greatest(n.observed, s.woke) >= inventory.cutoff THEN false
            ELSE coalesce(history.last_ready, c.created) < inventory.cutoff
       END::boolean AS stale,
       CASE WHEN decided.counted THEN n.last_error_kind END::text AS failure_kind,

       -- What the cluster adds to a total.
       CASE WHEN decided.counted THEN n.observed END::timestamptz AS observed,
       CASE WHEN decided.counted THEN n.nodes END::integer AS nodes,
       CASE WHEN decided.counted THEN n.nodes_ready END::integer AS nodes_ready,
       CASE WHEN decided.counted THEN n.pods END::integer AS pods,
       CASE WHEN decided.counted THEN n.pods_source END::text AS pods_source,
       CASE WHEN decided.counted THEN n.pods_allocatable END::integer AS pods_allocatable,
       CASE WHEN decided.counted THEN n.cpu_allocatable_m END::bigint AS cpu_allocatable_m,
       CASE WHEN decided.counted THEN n.memory_allocatable_mi END::bigint AS memory_allocatable_mi,

       CASE WHEN decided.counted THEN n.last_error END::text AS failure,
       CASE WHEN decided.counted THEN n.failing_since END::timestamptz AS failing_since
FROM tenant.fleet_clusters c
JOIN tenant.organizations o ON o.id = c.organization_id
LEFT JOIN tenant.gardener_shoots s ON s.cluster_id = c.id AND s.deleted IS NULL AND NOT s.contested
LEFT JOIN tenant.cluster_snapshots n ON n.cluster_id = c.id
CROSS JOIN LATERAL (
    SELECT (SELECT h.cutoff FROM tenant.fleet_heartbeats h WHERE h.name = 'inventory') AS cutoff
) AS inventory
CROSS JOIN LATERAL (
    SELECT (SELECT x.status = 'failed' FROM tenant.cluster_outbox x WHERE x.cluster_id = c.id AND x.event <> 'ready'
            ORDER BY x.created DESC, x.id DESC LIMIT 1) AS latest_sync_failed,
           (SELECT true FROM tenant.cluster_outbox x WHERE x.cluster_id = c.id AND x.event <> 'ready'
            AND x.status = 'completed' LIMIT 1) AS any_sync_completed,
           (SELECT max(e.created) FROM tenant.cluster_events e
            WHERE e.cluster_id = c.id AND e.event_type = 'status_ready') AS last_ready
) AS history
-- A cluster that fails, is retried and fails again has been in trouble since the first time.
CROSS JOIN LATERAL (
    SELECT coalesce((SELECT min(e.created) FROM tenant.cluster_events e
                     WHERE e.cluster_id = c.id AND e.event_type = 'status_error'
                       AND e.created > coalesce(history.last_ready, '-infinity')), s.unhealthy_since)::timestamptz AS since
) AS trouble
-- The status follows common/clusterstatus, and a test holds the two together.
CROSS JOIN LATERAL (
    SELECT CASE
               WHEN c.deleted IS NOT NULL THEN 'deleting'
               WHEN c.shoot_status = 'ready' THEN CASE
                   WHEN s.hibernated THEN 'hibernated'
                   WHEN coalesce(c.shoot_health = 'unhealthy', NOT s.healthy) THEN CASE
                       WHEN c.shoot_status_message = 'Cluster is ready, waiting for health checks to pass' THEN 'starting'
                       ELSE 'unhealthy' END
                   WHEN c.shoot_updating THEN 'upgrading'
                   ELSE 'running' END
               WHEN c.shoot_status IS NULL THEN CASE
                   WHEN history.latest_sync_failed AND history.any_sync_completed IS NULL THEN 'error'
                   ELSE 'provisioning' END
               WHEN c.shoot_status = 'pending' THEN CASE WHEN history.latest_sync_failed THEN 'error' ELSE 'provisioning' END
               WHEN c.shoot_status = 'progressing' THEN 'provisioning'
               WHEN c.shoot_status = 'deleted' THEN 'stopped'
               WHEN c.shoot_status IN ('error', 'deleting', 'lost') THEN c.shoot_status
               ELSE 'unspecified'
           END AS status,
           c.deleted IS NULL AND o.deleted IS NULL AND (c.shoot_status = 'ready') IS TRUE AND s.hibernated IS NOT TRUE AS counted
) AS decided
WHERE o.id <> tenant.system_organization_id();

-- One row: how many organizations, projects and namespaces are live. Nearly all
-- namespaces are, so subtracting those under a dead parent is far cheaper than
-- looking up the parents of each.
CREATE VIEW tenant.fleet_contents WITH (security_invoker = true) AS
WITH dead_projects AS MATERIALIZED (
    SELECT p.id FROM tenant.projects p WHERE p.deleted IS NOT NULL
    UNION ALL
    SELECT p.id FROM tenant.projects p
    JOIN tenant.fleet_clusters c ON c.id = p.cluster_id
    WHERE p.deleted IS NULL AND c.deleted IS NOT NULL
    UNION ALL
    SELECT p.id FROM tenant.projects p
    JOIN tenant.fleet_clusters c ON c.id = p.cluster_id
    JOIN tenant.organizations o ON o.id = c.organization_id
    WHERE p.deleted IS NULL AND c.deleted IS NULL AND (o.deleted IS NOT NULL OR o.id = tenant.system_organization_id())
)
SELECT (SELECT count(*) FROM tenant.organizations o
        WHERE o.deleted IS NULL AND o.id <> tenant.system_organization_id())::bigint AS organizations,
       ((SELECT count(*) FROM tenant.projects) - (SELECT count(*) FROM dead_projects))::bigint AS projects,
       ((SELECT count(*) FROM tenant.namespaces n WHERE n.deleted IS NULL)
        - (SELECT count(*) FROM tenant.namespaces n JOIN dead_projects p ON p.id = n.project_id
           WHERE n.deleted IS NULL))::bigint AS namespaces;

GRANT SELECT ON tenant.fleet_heartbeats, tenant.fleet_cluster_states, tenant.fleet_contents
    TO fun_platform_admin_api, fun_fleet_collector;
