-- Its new statuses and events need no change here, since these tables do not list the allowed ones.
SET ROLE fun_owner;
ALTER TABLE tenant.clusters ADD COLUMN shoot_status_since timestamptz, ADD COLUMN shoot_api_available boolean;
RESET ROLE;
