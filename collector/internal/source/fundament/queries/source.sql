-- name: OrganizationList :many
SELECT * FROM fleetview.fundament_organizations();

-- name: ClusterList :many
SELECT * FROM fleetview.fundament_clusters();

-- name: ContentList :many
SELECT * FROM fleetview.fundament_contents(@clusters::uuid[]);

-- name: OrganizationSetListed :exec
SELECT fleetview.set_listed(@id::uuid, @listed::boolean);

-- name: EventList :many
SELECT * FROM fleetview.fundament_events(make_interval(secs => @seconds::double precision));
