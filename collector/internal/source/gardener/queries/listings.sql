-- name: ListingListListed :many
SELECT organization_id FROM fleetview.listings WHERE listed;

-- name: OrganizationListLive :many
SELECT o.id, o.name, o.created, coalesce(l.listed, false)::boolean AS listed
FROM fleetview.organizations o LEFT JOIN fleetview.listings l ON l.organization_id = o.id
WHERE o.live;

-- name: ListingUpsert :exec
INSERT INTO fleetview.listings (organization_id, listed) VALUES ($1, $2)
ON CONFLICT (organization_id) DO UPDATE SET listed = excluded.listed;
