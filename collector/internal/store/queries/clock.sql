-- name: FenceRewind :exec
-- These times only put writes in order. One in the future would shut out every write until then.
WITH shoots AS (
    UPDATE fleetview.gardener_shoots SET last_seen = least(last_seen, now()), missed = CASE WHEN missed > now() THEN now() ELSE missed END
    WHERE uid IN (SELECT uid FROM fleetview.gardener_shoots WHERE greatest(last_seen, missed) > clock_timestamp() FOR NO KEY UPDATE SKIP LOCKED)
), leases AS (
    -- River's lasts 15 seconds.
    DELETE FROM fleetview_river.river_leader WHERE expires_at > clock_timestamp() + interval '20 seconds'
)
UPDATE fleetview.clusters SET uncounted_since = now()
WHERE id IN (SELECT id FROM fleetview.clusters WHERE uncounted_since > clock_timestamp() FOR NO KEY UPDATE SKIP LOCKED);
