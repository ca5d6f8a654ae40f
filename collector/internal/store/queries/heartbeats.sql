-- name: Now :one
SELECT now()::timestamptz;

-- name: HeartbeatWrite :execrows
-- Writes nothing if a later beat is there. Within a transaction, the row's lock makes writers take turns.
INSERT INTO tenant.worker_heartbeats AS h (name, beat, interval_seconds, mock)
VALUES (@name, @beat, ceil(@interval_seconds::double precision), @mock)
ON CONFLICT (name) DO UPDATE SET beat = excluded.beat, interval_seconds = excluded.interval_seconds, mock = excluded.mock
WHERE h.beat < excluded.beat;
