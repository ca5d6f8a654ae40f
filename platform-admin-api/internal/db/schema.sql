-- For sqlc only: `collector migrate` creates the schema before the first migration.
CREATE SCHEMA tenant;
