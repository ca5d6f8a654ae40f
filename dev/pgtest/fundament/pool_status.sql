SET ROLE fun_owner;
ALTER TABLE tenant.node_pools ADD COLUMN status text, ADD COLUMN status_message text;
RESET ROLE;
