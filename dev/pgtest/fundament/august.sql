-- A database shaped like Fundament's of August 2026, with more columns, tables, policies and triggers than we read.

DO $$
BEGIN
    CREATE ROLE fun_fundament_api NOLOGIN;
EXCEPTION WHEN duplicate_object OR unique_violation THEN
    NULL; -- roles belong to the server, and another test came first
END $$;

CREATE SCHEMA tenant AUTHORIZATION fun_owner;
CREATE TABLE public.schema_migrations (version bigint PRIMARY KEY, dirty boolean NOT NULL);
INSERT INTO public.schema_migrations VALUES (17, false);

SET ROLE fun_owner;

-- Whatever fun_owner creates later is handed to the host's API, our objects included.
ALTER DEFAULT PRIVILEGES IN SCHEMA tenant GRANT EXECUTE ON FUNCTIONS TO fun_fundament_api;
ALTER DEFAULT PRIVILEGES IN SCHEMA tenant GRANT SELECT, INSERT, UPDATE, DELETE ON TABLES TO fun_fundament_api;
GRANT USAGE ON SCHEMA tenant TO fun_fundament_api;

CREATE TABLE tenant.organizations (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(), created timestamptz NOT NULL DEFAULT now(), deleted timestamptz,
    name text NOT NULL, alias text NOT NULL DEFAULT '', billing_contact text
);
CREATE TABLE tenant.clusters (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(), created timestamptz NOT NULL DEFAULT now(), deleted timestamptz,
    organization_id uuid NOT NULL REFERENCES tenant.organizations, name text NOT NULL, region text NOT NULL,
    kubernetes_version text NOT NULL, shoot_status text, shoot_status_message text, shoot_status_updated timestamptz,
    shoot_api_server_url text, outbox_status text, outbox_retries integer, outbox_error text, synced timestamptz
);
CREATE TABLE tenant.node_pools (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(), created timestamptz NOT NULL DEFAULT now(), deleted timestamptz,
    cluster_id uuid NOT NULL REFERENCES tenant.clusters, name text NOT NULL, machine_type text NOT NULL,
    autoscale_min integer NOT NULL, autoscale_max integer NOT NULL
);
CREATE TABLE tenant.projects (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(), created timestamptz NOT NULL DEFAULT now(), deleted timestamptz,
    cluster_id uuid NOT NULL REFERENCES tenant.clusters, name text NOT NULL, alias text NOT NULL DEFAULT ''
);
CREATE TABLE tenant.namespaces (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(), created timestamptz NOT NULL DEFAULT now(), deleted timestamptz,
    project_id uuid NOT NULL REFERENCES tenant.projects, name text NOT NULL
);
CREATE TABLE tenant.users (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(), created timestamptz NOT NULL DEFAULT now(), deleted timestamptz,
    name text NOT NULL, email text
);
CREATE TABLE tenant.organizations_users (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(), created timestamptz NOT NULL DEFAULT now(), deleted timestamptz,
    organization_id uuid NOT NULL REFERENCES tenant.organizations, user_id uuid NOT NULL REFERENCES tenant.users,
    permission text NOT NULL, status text NOT NULL
);
CREATE TABLE tenant.project_members (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(), created timestamptz NOT NULL DEFAULT now(), deleted timestamptz,
    project_id uuid NOT NULL REFERENCES tenant.projects, user_id uuid NOT NULL REFERENCES tenant.users, role text NOT NULL
);
CREATE TABLE tenant.cluster_outbox (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(), created timestamptz NOT NULL DEFAULT now(),
    cluster_id uuid REFERENCES tenant.clusters, node_pool_id uuid REFERENCES tenant.node_pools, event text NOT NULL, status text NOT NULL DEFAULT 'pending',
    retries integer NOT NULL DEFAULT 0, status_info text, processed timestamptz
);
CREATE TABLE tenant.cluster_events (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(), created timestamptz NOT NULL DEFAULT now(),
    cluster_id uuid NOT NULL REFERENCES tenant.clusters, event_type text NOT NULL, message text
);
CREATE TABLE tenant.api_keys (id uuid PRIMARY KEY DEFAULT gen_random_uuid(), token_hash text NOT NULL);

ALTER TABLE tenant.organizations ENABLE ROW LEVEL SECURITY;
ALTER TABLE tenant.clusters ENABLE ROW LEVEL SECURITY;
ALTER TABLE tenant.node_pools ENABLE ROW LEVEL SECURITY;
ALTER TABLE tenant.projects ENABLE ROW LEVEL SECURITY;
ALTER TABLE tenant.namespaces ENABLE ROW LEVEL SECURITY;
ALTER TABLE tenant.users ENABLE ROW LEVEL SECURITY;
ALTER TABLE tenant.organizations_users ENABLE ROW LEVEL SECURITY;
ALTER TABLE tenant.project_members ENABLE ROW LEVEL SECURITY;
ALTER TABLE tenant.cluster_events ENABLE ROW LEVEL SECURITY;

CREATE POLICY clusters_isolation ON tenant.clusters TO fun_fundament_api
    USING (organization_id = nullif(current_setting('app.current_organization_id', true), '')::uuid);
-- A policy for every role, as a host may have. It must not widen what our roles see.
CREATE POLICY organizations_signed_in ON tenant.organizations
    USING (nullif(current_setting('app.current_user_id', true), '') IS NOT NULL);

-- PUBLIC may execute this, and so attach it to a temporary table.
CREATE FUNCTION tenant.cluster_outbox_trigger() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
    INSERT INTO tenant.cluster_outbox (cluster_id, event) VALUES (NEW.id, 'updated');
    RETURN NEW;
END $$;
CREATE TRIGGER cluster_outbox AFTER UPDATE ON tenant.clusters
    FOR EACH ROW EXECUTE FUNCTION tenant.cluster_outbox_trigger();

INSERT INTO tenant.organizations (id, name, alias) VALUES ('019b4000-0000-7000-8000-000000000000', 'system', 'system');

RESET ROLE;
