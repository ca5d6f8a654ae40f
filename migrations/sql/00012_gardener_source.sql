-- What the source gardener needs in the database, in place of the migration before this one.

CREATE INDEX namespaces_idx_deleted ON fleetview.namespaces (cluster_id, deleted) WHERE deleted IS NOT NULL;
CREATE INDEX namespaces_idx_summed ON fleetview.namespaces (cluster_id) WHERE summed > 0 AND deleted IS NULL;

-- All that the public API's role can learn. It comes from the catalog, and so is refused while that is overdue.
CREATE OR REPLACE FUNCTION fleetview.public_overview() RETURNS SETOF fleetview.overview_row
    LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off
    AS $$
BEGIN
    IF (SELECT overdue FROM fleetview.worker_states WHERE name = 'catalog') THEN
        RAISE 'the catalog is overdue: check that the collector runs and can read the garden';
    END IF;
    RETURN QUERY
    SELECT o.name, o.alias, count(c.id)::integer, coalesce(sum(c.projects), 0)::integer,
           CASE count(c.id) WHEN 0 THEN 0 ELSE sum(c.namespaces) END::integer, count(c.namespaces) < count(c.id)
    FROM fleetview.organizations o
    -- Not the catalog's copy of the choice, which is a sync behind.
    JOIN fleetview.listings ON listings.organization_id = o.id AND listings.listed
    -- The page shows no ages, so an old count is as good as none.
    LEFT JOIN (SELECT s.id, s.organization_id, s.projects, CASE WHEN NOT s.stale THEN s.namespaces END AS namespaces
               FROM fleetview.cluster_states s WHERE s.live) AS c ON c.organization_id = o.id
    WHERE o.live
    GROUP BY o.id;
END $$;
REVOKE ALL ON FUNCTION fleetview.public_overview() FROM PUBLIC;
