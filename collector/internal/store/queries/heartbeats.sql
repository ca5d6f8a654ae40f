-- name: Now :one
SELECT now()::timestamptz;

-- name: HeartbeatWrite :execrows
-- Writes nothing if a later beat is there, unless the clock has stepped back behind it.
-- Within a transaction, the row's lock makes writers take turns.
INSERT INTO fleetview.worker_heartbeats AS h (name, beat, interval_seconds, mock, central, fault)
VALUES (@name, @beat, ceil(@interval_seconds::double precision), @mock, @central, sqlc.narg(fault))
ON CONFLICT (name) DO UPDATE
SET beat = excluded.beat, interval_seconds = excluded.interval_seconds, mock = excluded.mock, central = excluded.central, fault = excluded.fault
WHERE h.beat NOT BETWEEN excluded.beat AND clock_timestamp();

-- name: HeartbeatSetFault :exec
INSERT INTO fleetview.worker_heartbeats AS h (name, beat, interval_seconds, fault)
VALUES (@name, now(), ceil(@interval_seconds::double precision), @fault::text)
ON CONFLICT (name) DO UPDATE SET fault = excluded.fault WHERE h.fault IS DISTINCT FROM excluded.fault;

-- name: WriteAccessGet :one
SELECT current_setting('transaction_read_only')::boolean AS read_only,
       ARRAY(SELECT name FROM unnest(@tables::text[]) AS name
             WHERE NOT (has_table_privilege(name, 'INSERT') AND has_table_privilege(name, 'UPDATE')))::text[] AS denied;

-- name: HeartbeatClaim :execrows
-- Takes its turn like HeartbeatWrite, but dates the beat only then, and writes nothing if the last one is younger than unless_within.
-- Without an interval it keeps the last one.
INSERT INTO fleetview.worker_heartbeats AS h (name, beat, interval_seconds)
VALUES (@name, clock_timestamp(), coalesce(ceil(sqlc.narg(interval_seconds)::double precision), @first_interval_seconds::double precision))
ON CONFLICT (name) DO UPDATE
SET beat = clock_timestamp(), interval_seconds = coalesce(ceil(sqlc.narg(interval_seconds)::double precision), h.interval_seconds)
WHERE abs(extract(epoch FROM clock_timestamp() - h.beat)) >= @unless_within_seconds::double precision;

-- name: HeartbeatGet :one
SELECT beat FROM fleetview.worker_heartbeats WHERE name = @name;
