-- name: MonthsFinalize :exec
SELECT fleetview.finalize_months(@trial::boolean);

-- name: FinalBeforeGet :one
SELECT coalesce(max(final_before), 'epoch')::timestamptz FROM fleetview.cluster_pasts WHERE id = @cluster_id;

-- name: FinalLifeCut :exec
WITH shortened AS (
    UPDATE fleetview.final_lives f SET ended = @since WHERE f.cluster_id = @cluster_id AND f.began < @since AND f.ended > @since
)
DELETE FROM fleetview.final_lives gone WHERE gone.cluster_id = @cluster_id AND gone.began >= @since;

-- name: FinalLifeAdd :exec
INSERT INTO fleetview.final_lives (cluster_id, organization_id, name, organization_name, began, ended)
SELECT id, organization_id, name, organization_name, greatest(born, @since::timestamptz), least(ended, final_before)
FROM fleetview.cluster_pasts
WHERE id = @cluster_id AND greatest(born, @since::timestamptz) < least(ended, final_before);
