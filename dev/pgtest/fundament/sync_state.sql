SET ROLE fun_owner;

ALTER TABLE tenant.clusters DROP COLUMN outbox_status, DROP COLUMN outbox_retries, DROP COLUMN outbox_error, DROP COLUMN synced;

CREATE VIEW tenant.cluster_sync_state AS
SELECT DISTINCT ON (cluster_id) cluster_id, status, retries, status_info FROM tenant.cluster_outbox
WHERE cluster_id IS NOT NULL AND event IN ('created', 'updated', 'deleted', 'reconcile')
ORDER BY cluster_id, created DESC, id DESC;
CREATE VIEW tenant.node_pool_sync_state AS
SELECT DISTINCT ON (node_pool_id) node_pool_id, status, retries, status_info FROM tenant.cluster_outbox
WHERE node_pool_id IS NOT NULL
ORDER BY node_pool_id, created DESC, id DESC;

RESET ROLE;
