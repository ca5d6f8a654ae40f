-- The older host's own upgrade. It fails if we have taken one of its names.

SET ROLE fun_owner;

ALTER TABLE tenant.clusters
    ADD COLUMN shoot_health text CHECK (shoot_health IN ('healthy', 'unhealthy')),
    ADD COLUMN shoot_updating boolean NOT NULL DEFAULT false;

CREATE VIEW tenant.cluster_sync_state AS
SELECT DISTINCT ON (cluster_id) cluster_id, status, retries, status_info
FROM tenant.cluster_outbox
WHERE event <> 'ready'
ORDER BY cluster_id, created DESC, id DESC;

CREATE FUNCTION tenant.node_pool_outbox_trigger() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
    INSERT INTO tenant.cluster_outbox (cluster_id, event) VALUES (NEW.cluster_id, 'updated');
    RETURN NEW;
END $$;

RESET ROLE;

UPDATE public.schema_migrations SET version = 18;
