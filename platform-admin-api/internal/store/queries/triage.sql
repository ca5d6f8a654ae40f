-- name: TroubledList :many
WITH troubled AS (
    SELECT c.id, c.name, c.organization_name::text AS organization_name, c.cause::text AS cause, c.muted::boolean AS muted, c.needs_attention_since,
           coalesce(CASE WHEN c.cause = @seed_cause::text THEN c.seed END, '')::text AS seed,
           coalesce(t.tags ->> 'purpose' = 'production', false)::boolean AS production
    FROM fleetview.cluster_states c LEFT JOIN fleetview.cluster_tags t ON t.cluster_id = c.id AND t.ended IS NULL
    WHERE c.live AND c.needs_attention AND (sqlc.narg(organization)::uuid IS NULL OR c.organization_id = sqlc.narg(organization))
), ranked AS (
    SELECT id, name, organization_name, cause, seed, muted, production,
           row_number() OVER (PARTITION BY cause, seed ORDER BY muted, NOT production, needs_attention_since, organization_name, name) AS place,
           count(*) FILTER (WHERE production AND NOT muted) OVER (PARTITION BY cause, seed) AS in_production
    FROM troubled
)
SELECT id, name, organization_name, cause, seed, muted, production, in_production FROM ranked WHERE place <= @most::integer ORDER BY place;

-- name: PlacesList :many
SELECT DISTINCT coalesce(seed, '')::text AS seed, coalesce(ltrim(shoot_version, 'v'), '')::text AS version FROM fleetview.clusters WHERE live;

-- name: GardenGet :one
SELECT coalesce(max(identity), '')::text FROM fleetview.garden;
