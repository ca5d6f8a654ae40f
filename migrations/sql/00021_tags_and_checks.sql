-- What clusters are found, grouped and billed by, the results of their checks, and the seeds' room.

-- A cluster's fleet.Tags as each month ended. A row holds for the months from began up to ended, which is NULL for the present row.
-- The first begins at the epoch, because the garden does not say what was before.
CREATE TABLE fleetview.cluster_tags (
    cluster_id uuid NOT NULL,
    began timestamptz NOT NULL,
    ended timestamptz,
    tags jsonb NOT NULL,
    first_seen timestamptz NOT NULL DEFAULT now(),
    CONSTRAINT cluster_tags_pk PRIMARY KEY (cluster_id, began)
);

CREATE TABLE fleetview.cluster_checks (
    cluster_id uuid CONSTRAINT cluster_checks_pk PRIMARY KEY,
    digest bigint NOT NULL,
    -- Each check's outcome by its name, and the same for when the snapshot has become stale.
    outcomes jsonb NOT NULL,
    stale_outcomes jsonb NOT NULL,
    results jsonb NOT NULL
) WITH (fillfactor = 70);

ALTER TABLE fleetview.keeper ADD COLUMN checks_disabled text[];
ALTER TABLE fleetview.seeds ADD COLUMN room jsonb NOT NULL DEFAULT 'null';
