CREATE TABLE experiment (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    name text NOT NULL CHECK (name <> ''),
    -- A person or a token.
    owner_id uuid NOT NULL,
    owner_name text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX ON experiment (created_at, id);
CREATE INDEX ON experiment (owner_id);

CREATE TABLE experiment_document (
    experiment_id uuid REFERENCES experiment ON DELETE CASCADE,
    document_id uuid REFERENCES document ON DELETE RESTRICT,
    PRIMARY KEY (experiment_id, document_id)
);
CREATE INDEX ON experiment_document (document_id);

CREATE TABLE run (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    experiment_id uuid NOT NULL REFERENCES experiment ON DELETE RESTRICT,
    name text NOT NULL CHECK (name <> ''),
    status text NOT NULL DEFAULT 'running' CHECK (status IN ('running', 'paused', 'finished', 'cancelled')),
    profile_id uuid NOT NULL REFERENCES profile,
    -- The version of the ranking code that answers this run, for good.
    ranking_version integer NOT NULL,
    document_count integer NOT NULL CHECK (document_count > 0),
    corpus_digest sha256_hex NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    ended_at timestamptz,
    CONSTRAINT ended_says_when CHECK ((status IN ('finished', 'cancelled')) = (ended_at IS NOT NULL))
);
CREATE INDEX ON run (experiment_id, created_at, id);

-- A pin. It outlives its document, so `document_id` is no foreign key, and `entry` holds only ids and hashes.
CREATE TABLE run_document (
    run_id uuid REFERENCES run ON DELETE CASCADE,
    document_id uuid,
    publication_id bigint REFERENCES publication ON DELETE SET NULL,
    entry jsonb NOT NULL,
    -- Results carry the title, so a run keeps the one that it started with. It goes with the publication.
    title text CHECK (title IS NULL OR publication_id IS NOT NULL),
    PRIMARY KEY (run_id, document_id)
);
CREATE INDEX ON run_document (document_id);
CREATE INDEX ON run_document (publication_id);

CREATE TABLE run_query (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    run_id uuid NOT NULL REFERENCES run ON DELETE CASCADE,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    asked_by text NOT NULL,
    label text,
    query text NOT NULL,
    query_sha256 sha256_hex NOT NULL,
    options jsonb NOT NULL,
    actual_mode text NOT NULL,
    vector vector,
    -- Each passage by its ids, byte range, hash and score.
    results jsonb NOT NULL
);
CREATE INDEX ON run_query (run_id, created_at, id);
CREATE INDEX ON run_query (run_id, query_sha256);

ALTER TABLE token ADD FOREIGN KEY (run_id) REFERENCES run ON DELETE CASCADE;

CALL allow('SELECT', '{experiment, experiment_document, run, run_document, run_query}', 'admin', 'reviewer', 'worker');
GRANT SELECT, INSERT ON experiment, experiment_document, run, run_document TO chatmaestro_admin, chatmaestro_runner;
GRANT DELETE ON experiment, experiment_document, run TO chatmaestro_admin, chatmaestro_runner;
GRANT UPDATE (name) ON experiment TO chatmaestro_admin, chatmaestro_runner;
GRANT UPDATE (status, ended_at) ON run TO chatmaestro_admin, chatmaestro_runner;
