CREATE TABLE blob (
    sha256 sha256_hex PRIMARY KEY,
    size bigint NOT NULL
);

-- A title as it is sorted and searched: in lower case, without accents, and short enough for an index.
CREATE FUNCTION folded(title text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN left(normalize(regexp_replace(normalize(lower(title), NFD), '[\u0300-\u036f]', '', 'g'), NFC), 500);

CREATE TABLE document (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    title text NOT NULL CHECK (title <> ''),
    folded_title text COLLATE "C" NOT NULL GENERATED ALWAYS AS (folded(title)) STORED,
    source text NOT NULL CHECK (source ~* '^(stored:|https?://)'),
    mime text,
    tags text[] NOT NULL DEFAULT '{}',
    ocr_languages text,
    force_ocr boolean NOT NULL DEFAULT false,
    extraction_status text NOT NULL DEFAULT 'pending'
        CHECK (extraction_status IN ('pending', 'ready', 'stale', 'failed')),
    extraction_error text,
    extracted_text_path text NOT NULL GENERATED ALWAYS AS ('text/' || id::text || '.md') STORED,
    -- True from a swap until the object at that path has been rewritten.
    snapshot_outdated boolean NOT NULL DEFAULT false,
    -- The version whose text is served, and the one on its way. An address has no next version until it is fetched.
    content_version_id uuid,
    next_version_id uuid,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    retired_at timestamptz,
    -- Copied by triggers from the active profile's live publication and job, so that lists need no join.
    embedded boolean NOT NULL DEFAULT false,
    embedding_failed boolean NOT NULL DEFAULT false,
    warnings jsonb NOT NULL DEFAULT '[]',
    attachable boolean NOT NULL
        GENERATED ALWAYS AS (extraction_status = 'ready' AND embedded AND retired_at IS NULL) STORED,
    needs_attention boolean NOT NULL
        GENERATED ALWAYS AS (extraction_status = 'failed' OR embedding_failed OR warnings <> '[]') STORED,
    CONSTRAINT pending_has_no_text CHECK (extraction_status <> 'pending' OR content_version_id IS NULL),
    CONSTRAINT ready_and_stale_have_text
        CHECK (extraction_status NOT IN ('ready', 'stale') OR content_version_id IS NOT NULL),
    CONSTRAINT ready_awaits_nothing CHECK (extraction_status <> 'ready' OR next_version_id IS NULL),
    CONSTRAINT failed_says_why CHECK ((extraction_status = 'failed') = (extraction_error IS NOT NULL))
);
-- The list's two orders: of every document, and of the few that most filters ask for. A filter reads no row that it rejects.
CREATE INDEX ON document (created_at, id) INCLUDE (folded_title, extraction_status, needs_attention, attachable);
CREATE INDEX ON document (folded_title, id) INCLUDE (extraction_status, needs_attention, attachable);
CREATE INDEX ON document (created_at, id) INCLUDE (folded_title, extraction_status, needs_attention, attachable, retired_at)
    WHERE NOT attachable OR needs_attention;
CREATE INDEX ON document (folded_title, id) INCLUDE (extraction_status, needs_attention, attachable, retired_at)
    WHERE NOT attachable OR needs_attention;
CREATE INDEX ON document (id) WHERE snapshot_outdated;
CREATE INDEX ON document USING hash (source);

CREATE TABLE content_version (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    document_id uuid NOT NULL REFERENCES document ON DELETE CASCADE,
    number integer NOT NULL,
    sha256 sha256_hex NOT NULL REFERENCES blob,
    source text NOT NULL,
    file_name text NOT NULL,
    -- Read once the blob is locked, so that versions of the same bytes are dated in the order of their commits.
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    UNIQUE (document_id, number),
    UNIQUE (document_id, id)
);
CREATE INDEX ON content_version (sha256, created_at);
CREATE TRIGGER immutable BEFORE UPDATE ON content_version FOR EACH ROW EXECUTE FUNCTION refuse_change();

ALTER TABLE document
    ADD FOREIGN KEY (id, content_version_id) REFERENCES content_version (document_id, id),
    -- Deferred, so that a new document is written once, just before its first version.
    ADD FOREIGN KEY (id, next_version_id) REFERENCES content_version (document_id, id) DEFERRABLE INITIALLY DEFERRED;

CREATE FUNCTION guard_document_status() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF OLD.content_version_id IS NOT NULL AND (NEW.content_version_id IS NULL OR NEW.extraction_status = 'pending') THEN
        PERFORM refuse('document_has_text', 'A document that has had text keeps it, and is never pending again.');
    END IF;
    IF NEW.extraction_status <> OLD.extraction_status AND (OLD.extraction_status, NEW.extraction_status) NOT IN (
        ('pending', 'ready'), ('pending', 'failed'), ('ready', 'stale'), ('stale', 'ready'), ('stale', 'failed'),
        ('failed', 'pending'), ('failed', 'stale'), ('failed', 'ready')
    ) THEN
        PERFORM refuse('illegal_transition',
            format('A document cannot go from %s to %s.', OLD.extraction_status, NEW.extraction_status));
    END IF;
    RETURN NEW;
END $$;
CREATE TRIGGER guard_status BEFORE UPDATE OF extraction_status, content_version_id ON document
    FOR EACH ROW EXECUTE FUNCTION guard_document_status();

CALL allow('SELECT', '{blob, document, content_version}', 'admin', 'reviewer', 'worker');
CALL allow('INSERT, UPDATE (size), DELETE', '{blob}', 'admin', 'worker');
CALL allow('INSERT', '{content_version}', 'admin', 'worker');
CALL allow('INSERT (id, title, source, mime, tags, ocr_languages, force_ocr, content_version_id, next_version_id,
                    extraction_error, retired_at), DELETE', '{document}', 'admin');
CALL allow('UPDATE (source, mime, ocr_languages, force_ocr, extraction_status, extraction_error, next_version_id,
                    snapshot_outdated)', '{document}', 'admin', 'worker');
CALL allow('UPDATE (title, tags, retired_at)', '{document}', 'admin');
CALL allow('UPDATE (title, content_version_id)', '{document}', 'worker');
