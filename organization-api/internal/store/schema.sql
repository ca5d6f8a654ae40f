-- For sqlc alone: the migrator, not a migration, creates the schema.
CREATE SCHEMA tenant;
