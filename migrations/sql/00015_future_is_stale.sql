-- After the clock has stepped back, a time in the future says nothing of how fresh a heartbeat or a snapshot is.
-- The minute is for what is written while the reader's transaction runs, since now() is its start.

CREATE OR REPLACE VIEW fleetview.worker_states WITH (security_invoker = true) AS
SELECT expected.name::text AS name, h.beat, h.interval_seconds, mode.mock::boolean AS mock, (h.central IS TRUE)::boolean AS central, h.fault,
       -- What is older than this is past the allowance.
       allowance.cutoff::timestamptz AS cutoff,
       coalesce(h.beat NOT BETWEEN allowance.cutoff AND now() + interval '1 minute', expected.name <> 'reconcile' OR NOT mode.mock)::boolean AS overdue
FROM (SELECT 'inventory' AS name UNION ALL SELECT 'catalog'
      UNION ALL SELECT 'reconcile' WHERE fleetview.fleet_source() = 'fundament') AS expected
LEFT JOIN fleetview.worker_heartbeats h ON h.name = expected.name
CROSS JOIN LATERAL (SELECT now() - h.interval_seconds * interval '3 seconds' AS cutoff) AS allowance
CROSS JOIN (SELECT EXISTS (SELECT FROM fleetview.worker_heartbeats WHERE name = 'inventory' AND mock) AS mock) AS mode;

-- One row for each tenant's cluster, with what it adds to a total. Every count, list
-- and gauge goes through this view, so that no two of them can disagree.
CREATE OR REPLACE VIEW fleetview.cluster_states WITH (security_invoker = true) AS
SELECT c.id, c.number, c.name, c.organization_id, o.name AS organization_name, o.alias AS organization_alias, o.live AS organization_live,
       c.live, c.region, c.shoot_version, c.seed, c.status, c.needs_attention, c.needs_attention_since,
       c.cause, c.cause_detail, c.muted, c.shoot_uid, c.counted, c.monitored, c.projects,
       CASE WHEN c.namespace_project IS NULL OR n.observed > c.uncounted_since THEN c.namespaces END AS namespaces,
       coalesce(c.counted AND c.monitored AND
                greatest(CASE WHEN n.observed <= (SELECT now() + interval '1 minute') THEN n.observed END,
                         CASE WHEN c.up_since <= (SELECT now() + interval '1 minute') THEN c.up_since END,
                         '-infinity') < (SELECT w.cutoff FROM fleetview.worker_states w WHERE w.name = 'inventory'),
                false)::boolean AS stale,
       CASE WHEN n.observed > c.uncounted_since THEN n.observed END AS observed,
       CASE WHEN n.observed > c.uncounted_since THEN n.nodes END AS nodes,
       CASE WHEN n.observed > c.uncounted_since THEN n.nodes_ready END AS nodes_ready,
       CASE WHEN n.observed > c.uncounted_since THEN n.pods END AS pods,
       CASE WHEN n.observed > c.uncounted_since THEN n.pods_source END AS pods_source,
       CASE WHEN n.observed > c.uncounted_since THEN n.pods_allocatable END AS pods_allocatable,
       CASE WHEN n.observed > c.uncounted_since THEN n.cpu_allocatable_m END AS cpu_allocatable_m,
       CASE WHEN n.observed > c.uncounted_since THEN n.memory_allocatable_mi END AS memory_allocatable_mi,
       CASE WHEN n.observed > c.uncounted_since THEN n.node_facts END AS node_facts,
       CASE WHEN n.observed > c.uncounted_since THEN n.kubelet_versions END AS kubelet_versions,
       n.last_error_kind AS failure_kind, n.last_error AS failure, n.failing_since
FROM fleetview.clusters c
-- It always matches. As an outer join, it is left out of a query that needs no organization.
LEFT JOIN fleetview.organizations o ON o.id = c.organization_id
-- The snapshots of all other clusters have stopped moving.
LEFT JOIN fleetview.cluster_snapshots n ON n.cluster_id = c.id AND c.counted AND c.monitored
WHERE NOT c.system;
