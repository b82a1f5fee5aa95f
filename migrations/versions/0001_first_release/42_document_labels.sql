-- Finds documents by tag and by title. Indexes on `document` itself would be written again at every change of state.

-- Each tag's documents, in each order of the list.
CREATE TABLE document_tag (
    document_id uuid REFERENCES document ON DELETE CASCADE,
    tag text COLLATE "C",
    created_at timestamptz NOT NULL,
    folded_title text COLLATE "C" NOT NULL,
    PRIMARY KEY (document_id, tag)
);
CREATE INDEX ON document_tag (tag, created_at, document_id) INCLUDE (folded_title);
CREATE INDEX ON document_tag (tag, folded_title, document_id);

CREATE TABLE document_title (
    document_id uuid PRIMARY KEY REFERENCES document ON DELETE CASCADE,
    folded_title text COLLATE "C" NOT NULL,
    tags text[] NOT NULL
);

-- Every three characters in a row, and every tag. This needs no extension, as pg_trgm would.
-- A search takes every third, which covers each word and has a third as much of the index to read.
CREATE FUNCTION title_keys(words text, tags text[], stride integer DEFAULT 1) RETURNS integer[]
LANGUAGE plpgsql IMMUTABLE COST 1000 AS $$
BEGIN
    RETURN ARRAY(
        SELECT hashtext(substr(word, place, 3))
        FROM string_to_table(words, ' ') word, generate_series(1, length(word) - 2) place
        WHERE (place - 1) % stride = 0 OR place = length(word) - 2
        UNION ALL SELECT hashtext(' ' || tag) FROM unnest(tags) tag
    );
END $$;
-- With `fastupdate`, every search would read through the entries that wait to be merged.
CREATE INDEX ON document_title USING gin (title_keys(folded_title, tags)) WITH (fastupdate = off);

CREATE FUNCTION title_patterns(words text) RETURNS text[] LANGUAGE sql IMMUTABLE
RETURN string_to_array('%' || replace(regexp_replace(folded(words), '[\\%_]', '\\\&', 'g'), ' ', '% %') || '%', ' ');

-- Ids only, and of any document: whoever goes on to read the rows is under row-level security again.
CREATE FUNCTION documents_titled(words text, tag text, most integer) RETURNS uuid[]
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = public, pg_temp SET enable_seqscan = off SET jit = off AS $$
DECLARE
    tagged text[] := array_remove(ARRAY[tag], NULL);
    keys integer[] := title_keys(folded(words), tagged, 3);
    patterns text[] := title_patterns(words);
BEGIN
    IF keys = '{}' THEN
        RETURN ARRAY(SELECT document_id FROM document_title WHERE folded_title LIKE ALL (patterns) LIMIT most);
    END IF;
    RETURN ARRAY(
        SELECT document_id FROM document_title
        WHERE title_keys(folded_title, tags) @> keys AND folded_title LIKE ALL (patterns) AND tags @> tagged LIMIT most
    );
END $$;

-- The caller holds the document's lock.
CREATE FUNCTION label(d document) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO document_title VALUES (d.id, d.folded_title, d.tags);
    INSERT INTO document_tag SELECT DISTINCT d.id, unnest(d.tags), d.created_at, d.folded_title;
END $$;

CREATE FUNCTION unlabel(target uuid) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM document_title WHERE document_id = target;
    DELETE FROM document_tag WHERE document_id = target;
END $$;

CREATE FUNCTION label_document() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = public, pg_temp AS $$
BEGIN
    IF TG_OP = 'UPDATE' THEN
        PERFORM unlabel(NEW.id);
    END IF;
    PERFORM label(NEW);
    RETURN NULL;
END $$;
CREATE TRIGGER label AFTER INSERT OR UPDATE OF title, tags, created_at ON document
    FOR EACH ROW EXECUTE FUNCTION label_document();

-- Locks and writes only the documents whose rows are wrong.
CREATE FUNCTION rebuild_labels() RETURNS void LANGUAGE plpgsql SECURITY DEFINER SET search_path = public, pg_temp AS $$
DECLARE
    wrong document;
BEGIN
    FOR wrong IN
        SELECT * FROM document WHERE id IN (
            SELECT d.id FROM document d LEFT JOIN document_title t ON t.document_id = d.id
            WHERE (t.folded_title, t.tags) IS DISTINCT FROM (d.folded_title, d.tags)
            UNION
            SELECT document_id
            FROM (SELECT id AS document_id, unnest(tags) COLLATE "C" AS tag, created_at, folded_title, id FROM document) d
            FULL JOIN (SELECT *, true AS kept FROM document_tag) t USING (document_id, tag, created_at, folded_title)
            WHERE d.id IS NULL OR t.kept IS NULL
        ) ORDER BY id FOR NO KEY UPDATE
    LOOP
        PERFORM unlabel(wrong.id);
        PERFORM label(wrong);
    END LOOP;
END $$;

REVOKE EXECUTE ON FUNCTION documents_titled, rebuild_labels FROM PUBLIC;
GRANT EXECUTE ON FUNCTION documents_titled TO chatmaestro_admin, chatmaestro_reviewer, chatmaestro_runner;
GRANT EXECUTE ON FUNCTION rebuild_labels TO chatmaestro_worker;
ALTER TABLE document_title ENABLE ROW LEVEL SECURITY;
CALL allow('SELECT', '{document_tag}', 'admin', 'reviewer');
GRANT SELECT ON document_tag TO chatmaestro_runner;
-- Not EXISTS, which Postgres may answer by first reading every document.
CREATE POLICY visible ON document_tag TO chatmaestro_runner USING ((SELECT true FROM document d WHERE d.id = document_id));
