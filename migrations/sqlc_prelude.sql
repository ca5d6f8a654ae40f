-- Tells sqlc what the migrations take for granted, and the few columns of
-- River's tables that we read. It is never run.
CREATE SCHEMA tenant;
CREATE SCHEMA fleetview;
CREATE SCHEMA fleetview_river;
CREATE TABLE fleetview_river.river_job (
    id bigint NOT NULL, kind text NOT NULL, queue text NOT NULL, state text NOT NULL, args jsonb NOT NULL, metadata jsonb NOT NULL,
    finalized_at timestamptz);
CREATE TABLE fleetview_river.river_leader (leader_id text NOT NULL, expires_at timestamptz NOT NULL);
CREATE FUNCTION fleetview_river.analyze_jobs() RETURNS void LANGUAGE sql AS '';
CREATE FUNCTION fleetview.fleet_source() RETURNS text LANGUAGE sql AS '';
