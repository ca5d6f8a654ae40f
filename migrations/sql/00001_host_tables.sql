-- The part of Fundament's schema that Fleetview reads, for a database without Fundament.

CREATE TABLE tenant.organizations (
    id uuid NOT NULL DEFAULT gen_random_uuid(),
    name text NOT NULL,
    alias text NOT NULL DEFAULT '',
    created timestamptz NOT NULL DEFAULT now(),
    deleted timestamptz,
    CONSTRAINT organizations_pk PRIMARY KEY (id),
    CONSTRAINT organizations_ck_alias CHECK (char_length(alias) <= 255)
);
CREATE UNIQUE INDEX organizations_uq_name ON tenant.organizations (name) WHERE deleted IS NULL;

CREATE TABLE tenant.clusters (
    id uuid NOT NULL DEFAULT gen_random_uuid(),
    organization_id uuid NOT NULL,
    name text NOT NULL,
    region text NOT NULL,
    kubernetes_version text NOT NULL,
    shoot_status text,
    shoot_status_message text,
    shoot_status_updated timestamptz,
    shoot_health text,
    shoot_updating boolean NOT NULL DEFAULT false,
    created timestamptz NOT NULL DEFAULT now(),
    deleted timestamptz,
    CONSTRAINT clusters_pk PRIMARY KEY (id),
    CONSTRAINT clusters_fk_organization FOREIGN KEY (organization_id) REFERENCES tenant.organizations (id),
    CONSTRAINT clusters_ck_shoot_health CHECK (shoot_health IN ('healthy', 'unhealthy'))
);
CREATE UNIQUE INDEX clusters_uq_name ON tenant.clusters (organization_id, name) WHERE deleted IS NULL;

CREATE TABLE tenant.node_pools (
    id uuid NOT NULL DEFAULT gen_random_uuid(),
    cluster_id uuid NOT NULL,
    name text NOT NULL,
    machine_type text NOT NULL,
    autoscale_min integer NOT NULL,
    autoscale_max integer NOT NULL,
    created timestamptz NOT NULL DEFAULT now(),
    deleted timestamptz,
    CONSTRAINT node_pools_pk PRIMARY KEY (id),
    CONSTRAINT node_pools_fk_cluster FOREIGN KEY (cluster_id) REFERENCES tenant.clusters (id)
);
CREATE UNIQUE INDEX node_pools_uq_name ON tenant.node_pools (cluster_id, name) WHERE deleted IS NULL;

CREATE TABLE tenant.projects (
    id uuid NOT NULL DEFAULT gen_random_uuid(),
    cluster_id uuid NOT NULL,
    name text NOT NULL,
    alias text NOT NULL DEFAULT '',
    created timestamptz NOT NULL DEFAULT now(),
    deleted timestamptz,
    CONSTRAINT projects_pk PRIMARY KEY (id),
    CONSTRAINT projects_fk_cluster FOREIGN KEY (cluster_id) REFERENCES tenant.clusters (id)
);
CREATE UNIQUE INDEX projects_uq_name ON tenant.projects (cluster_id, name) WHERE deleted IS NULL;

CREATE TABLE tenant.namespaces (
    id uuid NOT NULL DEFAULT gen_random_uuid(),
    project_id uuid NOT NULL,
    name text NOT NULL,
    created timestamptz NOT NULL DEFAULT now(),
    deleted timestamptz,
    CONSTRAINT namespaces_pk PRIMARY KEY (id),
    CONSTRAINT namespaces_fk_project FOREIGN KEY (project_id) REFERENCES tenant.projects (id)
);
CREATE UNIQUE INDEX namespaces_uq_name ON tenant.namespaces (project_id, name) WHERE deleted IS NULL;

CREATE TABLE tenant.users (
    id uuid NOT NULL DEFAULT gen_random_uuid(),
    name text NOT NULL,
    created timestamptz NOT NULL DEFAULT now(),
    deleted timestamptz,
    CONSTRAINT users_pk PRIMARY KEY (id)
);

CREATE TABLE tenant.organizations_users (
    id uuid NOT NULL DEFAULT gen_random_uuid(),
    organization_id uuid NOT NULL,
    user_id uuid NOT NULL,
    permission text NOT NULL,
    status text NOT NULL,
    created timestamptz NOT NULL DEFAULT now(),
    deleted timestamptz,
    CONSTRAINT organizations_users_pk PRIMARY KEY (id),
    CONSTRAINT organizations_users_fk_organization FOREIGN KEY (organization_id) REFERENCES tenant.organizations (id),
    CONSTRAINT organizations_users_fk_user FOREIGN KEY (user_id) REFERENCES tenant.users (id),
    CONSTRAINT organizations_users_ck_permission CHECK (permission IN ('admin', 'viewer')),
    CONSTRAINT organizations_users_ck_status CHECK (status IN ('pending', 'accepted', 'declined', 'revoked'))
);

CREATE TABLE tenant.project_members (
    id uuid NOT NULL DEFAULT gen_random_uuid(),
    project_id uuid NOT NULL,
    user_id uuid NOT NULL,
    role text NOT NULL,
    created timestamptz NOT NULL DEFAULT now(),
    deleted timestamptz,
    CONSTRAINT project_members_pk PRIMARY KEY (id),
    CONSTRAINT project_members_fk_project FOREIGN KEY (project_id) REFERENCES tenant.projects (id),
    CONSTRAINT project_members_fk_user FOREIGN KEY (user_id) REFERENCES tenant.users (id),
    CONSTRAINT project_members_ck_role CHECK (role IN ('admin', 'viewer'))
);

CREATE TABLE tenant.cluster_outbox (
    id uuid NOT NULL DEFAULT gen_random_uuid(),
    cluster_id uuid,
    event text NOT NULL,
    status text NOT NULL DEFAULT 'pending',
    retries integer NOT NULL DEFAULT 0,
    status_info text,
    processed timestamptz,
    created timestamptz NOT NULL DEFAULT now(),
    CONSTRAINT cluster_outbox_pk PRIMARY KEY (id),
    CONSTRAINT cluster_outbox_fk_cluster FOREIGN KEY (cluster_id) REFERENCES tenant.clusters (id),
    CONSTRAINT cluster_outbox_ck_event CHECK (event IN ('created', 'updated', 'deleted', 'reconcile', 'ready')),
    CONSTRAINT cluster_outbox_ck_status CHECK (status IN ('pending', 'completed', 'retrying', 'failed'))
);

CREATE TABLE tenant.cluster_events (
    id uuid NOT NULL DEFAULT gen_random_uuid(),
    cluster_id uuid NOT NULL,
    event_type text NOT NULL,
    created timestamptz NOT NULL DEFAULT now(),
    CONSTRAINT cluster_events_pk PRIMARY KEY (id),
    CONSTRAINT cluster_events_fk_cluster FOREIGN KEY (cluster_id) REFERENCES tenant.clusters (id)
);

-- As on the host, cluster_outbox has no row security.
ALTER TABLE tenant.organizations ENABLE ROW LEVEL SECURITY;
ALTER TABLE tenant.clusters ENABLE ROW LEVEL SECURITY;
ALTER TABLE tenant.node_pools ENABLE ROW LEVEL SECURITY;
ALTER TABLE tenant.projects ENABLE ROW LEVEL SECURITY;
ALTER TABLE tenant.namespaces ENABLE ROW LEVEL SECURITY;
ALTER TABLE tenant.users ENABLE ROW LEVEL SECURITY;
ALTER TABLE tenant.organizations_users ENABLE ROW LEVEL SECURITY;
ALTER TABLE tenant.project_members ENABLE ROW LEVEL SECURITY;
ALTER TABLE tenant.cluster_events ENABLE ROW LEVEL SECURITY;

INSERT INTO tenant.organizations (id, name, alias)
VALUES ('019b4000-0000-7000-8000-000000000000', 'system', 'system');
