-- name: KeeperGet :one
SELECT (CASE WHEN k.seen > now() - interval '7 days' THEN k.command ELSE '' END)::text AS command, k.seen, k.scope, k.loss_seen, k.checks_disabled, s.installed
FROM fleetview.keeper k, fleetview.history_status s;

-- name: KeeperUpdate :exec
UPDATE fleetview.keeper SET command = @command, seen = @seen, scope = @scope, loss_seen = @loss_seen, checks_disabled = @checks_disabled;

-- name: KeeperNoteLoss :exec
UPDATE fleetview.keeper SET loss_seen = now() WHERE loss_seen IS NULL;

-- name: UnwatchedSpanAdd :exec
INSERT INTO fleetview.unwatched_spans (began, ended) VALUES (@began, @ended) ON CONFLICT DO NOTHING;

-- name: GardenAdd :exec
INSERT INTO fleetview.garden (identity) VALUES (@identity);

-- name: GardenUpsert :exec
INSERT INTO fleetview.garden (identity) VALUES (@identity) ON CONFLICT (single) DO UPDATE SET identity = excluded.identity;
