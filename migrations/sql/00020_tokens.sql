-- Tokens with which machines read the staff API. Each is random, so a plain hash protects it.
CREATE TABLE fleetview.tokens (
    name text CONSTRAINT tokens_pk PRIMARY KEY,
    hash bytea NOT NULL CONSTRAINT tokens_uq_hash UNIQUE,
    created timestamptz NOT NULL DEFAULT now(),
    expires timestamptz NOT NULL
);
