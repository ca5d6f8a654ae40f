-- name: HistoryListDue :many
-- A cluster that is about to go comes first, and one that keeps failing last. The others rotate.
SELECT l.id, coalesce(c.seed, '')::text AS seed, l.name, l.organization_name,
       coalesce(t.cluster_id IS NULL OR t.due <= now() OR t.attempted > now() OR (t.born, t.ended) IS DISTINCT FROM (l.born, l.ended) OR c.up_since BETWEEN t.attempted AND now()
        OR t.marked <> m.marked, false)::boolean AS due,
       coalesce(t.unread_hours, greatest(0, ceil(date_part('epoch', coalesce(l.ended, date_bin('1 hour', now(), 'epoch')) - greatest(l.born, @reach::timestamptz)) / 3600)))::bigint AS unread_hours,
       coalesce(t.obstacle <> '', false)::boolean AS blocked
FROM fleetview.cluster_lives l
JOIN fleetview.clusters c ON c.id = l.id
JOIN fleetview.cluster_marks m ON m.id = l.id
LEFT JOIN fleetview.history_turns t ON t.cluster_id = l.id
WHERE l.ended IS NULL OR l.ended > @reach::timestamptz OR t.due IS NOT NULL OR (t.cluster_id IS NOT NULL AND t.ended IS DISTINCT FROM l.ended)
ORDER BY m.marked AND t.marked IS NOT TRUE DESC, (t.obstacle <> '') IS TRUE, t.attempted NULLS FIRST;

-- name: HistoryGetCluster :one
SELECT now()::timestamptz AS now, l.born, l.ended, l.final_before, m.marked, c.up_since, (SELECT installed FROM fleetview.history_status)::timestamptz AS installed
FROM fleetview.cluster_pasts l
JOIN fleetview.clusters c ON c.id = l.id
JOIN fleetview.cluster_marks m ON m.id = l.id
WHERE l.id = @id;

-- name: HistoryGetShoot :many
SELECT facts, memory FROM fleetview.gardener_shoots WHERE cluster_id = @cluster_id ORDER BY deleted DESC, last_seen DESC LIMIT 1;

-- name: HistoryTurnGet :one
SELECT attempted, due, born, ended, marked, technical_id, planned_start, planned_end, unread, undetailed, unprobed, gaps, paces
FROM fleetview.history_turns WHERE cluster_id = @cluster_id;

-- name: HistoryTurnUpsert :exec
INSERT INTO fleetview.history_turns AS t (
    cluster_id, attempted, due, born, ended, marked, last_read, planned_start, planned_end, unread, undetailed, unread_hours, gaps, obstacle,
    settled, technical_id, paces, unprobed)
VALUES (@cluster_id, @attempted, @due, @born, @ended, @marked, @last_read, @planned_start, @planned_end, @unread, @undetailed, @unread_hours, @gaps, @obstacle,
        @settled, @technical_id, sqlc.arg(paces)::text::jsonb, @unprobed)
ON CONFLICT (cluster_id) DO UPDATE SET
    attempted = excluded.attempted, due = excluded.due, born = excluded.born, ended = excluded.ended, marked = excluded.marked,
    last_read = greatest(t.last_read, excluded.last_read), planned_start = excluded.planned_start, planned_end = excluded.planned_end,
    unread = excluded.unread, unread_hours = excluded.unread_hours, gaps = excluded.gaps, undetailed = excluded.undetailed, paces = excluded.paces,
    obstacle = excluded.obstacle, settled = excluded.settled, technical_id = excluded.technical_id, unprobed = excluded.unprobed;

-- name: HistoryStatusUpdate :exec
UPDATE fleetview.history_status SET passed = now(), backfill_hours = @backfill_hours, reach_hours = @reach_hours::integer,
    waiting_hours = @waiting_hours, blocked_hours = @blocked_hours;

-- name: HistoryBackfillGet :one
SELECT backfill_hours FROM fleetview.history_status;

-- name: CatalogIsOverdue :one
SELECT overdue FROM fleetview.worker_states WHERE name = 'catalog';
