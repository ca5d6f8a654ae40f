-- What has changed, what Gardener will force, and the seeds. The columns mean what the fields of the types in package fleet do.

CREATE TABLE fleetview.events (
    id bigint GENERATED ALWAYS AS IDENTITY,
    happened timestamptz NOT NULL,
    kind text NOT NULL,
    cluster_id uuid,
    organization_id uuid,
    from_value text NOT NULL,
    to_value text NOT NULL,
    message text NOT NULL,
    source_id uuid,
    CONSTRAINT events_pk PRIMARY KEY (happened, id)
);
CREATE INDEX events_idx_cluster ON fleetview.events (cluster_id, happened, id);
CREATE INDEX events_idx_organization ON fleetview.events (organization_id, happened, id);
CREATE INDEX events_idx_kind ON fleetview.events (kind, happened, id);
CREATE UNIQUE INDEX events_uq_source ON fleetview.events (source_id) WHERE source_id IS NOT NULL;

CREATE TABLE fleetview.seeds (
    name text NOT NULL,
    provider text NOT NULL,
    region text NOT NULL,
    conditions jsonb NOT NULL,
    CONSTRAINT seeds_pk PRIMARY KEY (name)
);

CREATE TABLE fleetview.forced_upgrades (
    cluster_id uuid NOT NULL,
    component text NOT NULL,
    worker text NOT NULL,
    image text NOT NULL,
    from_version text NOT NULL,
    to_version text,
    expires timestamptz,
    window_start timestamptz,
    window_end timestamptz,
    minor boolean NOT NULL,
    obstacle text,
    later jsonb NOT NULL,
    -- From when it counts as within a range: the expiry or, for a version that the profile lacks, the window.
    -- The other two are those of its first step across a minor version, and of its first with an obstacle.
    due timestamptz,
    minor_due timestamptz,
    obstacle_due timestamptz,
    -- Stands for all rows of the cluster.
    digest bigint NOT NULL,
    CONSTRAINT forced_upgrades_pk PRIMARY KEY (cluster_id, component, worker)
);
CREATE INDEX forced_upgrades_idx_due ON fleetview.forced_upgrades (due);
CREATE INDEX forced_upgrades_idx_window ON fleetview.forced_upgrades (coalesce(window_start, 'infinity'), cluster_id, component, worker);

-- How the last read of each of the garden's resources went.
CREATE TABLE fleetview.garden_readings (
    resource text NOT NULL,
    error text NOT NULL,
    denied boolean NOT NULL,
    CONSTRAINT garden_readings_pk PRIMARY KEY (resource)
);
