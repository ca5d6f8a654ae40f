-- name: OrganizationListPublic :many
SELECT * FROM fleetview.public_overview() ORDER BY alias, name;
