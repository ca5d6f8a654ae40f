-- name: OrganizationListLive :many
SELECT id, name, alias, listed_publicly
FROM tenant.organizations
WHERE deleted IS NULL AND id <> tenant.system_organization_id()
ORDER BY name, id;

-- name: OrganizationSetListed :exec
UPDATE tenant.organizations SET listed_publicly = @listed WHERE id = @id AND listed_publicly <> @listed;
