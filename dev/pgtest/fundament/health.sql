SET ROLE fun_owner;

ALTER TABLE tenant.clusters
    ADD COLUMN shoot_health text CHECK (shoot_health IN ('healthy', 'unhealthy')),
    ADD COLUMN shoot_updating boolean NOT NULL DEFAULT false;

-- PUBLIC may execute this one too, until `collector migrate` runs again.
CREATE FUNCTION tenant.node_pool_outbox_trigger() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
    INSERT INTO tenant.cluster_outbox (node_pool_id, event) VALUES (NEW.id, 'updated');
    RETURN NEW;
END $$;

RESET ROLE;
