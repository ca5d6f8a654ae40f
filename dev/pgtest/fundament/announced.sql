SET ROLE fun_owner;
ALTER TABLE tenant.clusters DROP COLUMN region, DROP COLUMN kubernetes_version;
ALTER TABLE tenant.node_pools DROP COLUMN machine_type;
RESET ROLE;
