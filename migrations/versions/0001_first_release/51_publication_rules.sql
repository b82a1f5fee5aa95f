-- Guards are SECURITY DEFINER wherever they must see, or lock, rows that the caller cannot.

-- The SHA-256 of each row's position, text and vector, joined in order and hashed again.
CREATE FUNCTION vectors_digest(set_id bigint) RETURNS text LANGUAGE sql STABLE
RETURN (
    SELECT encode(sha256(coalesce(string_agg(
        sha256(int4send(position) || convert_to(chunk_text, 'UTF8') || vector_send(vector)), '' ORDER BY position
    ), '')), 'hex')
    FROM embedding WHERE embedding_set_id = set_id
);

CREATE TRIGGER immutable BEFORE UPDATE ON rendition FOR EACH ROW EXECUTE FUNCTION refuse_change();
CREATE TRIGGER immutable BEFORE UPDATE ON artifact FOR EACH ROW EXECUTE FUNCTION refuse_change();
CREATE TRIGGER immutable BEFORE UPDATE ON segment FOR EACH ROW EXECUTE FUNCTION refuse_change();

CREATE FUNCTION guard_segments() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (
        SELECT FROM (SELECT publication_id, max(position) AS last FROM written GROUP BY 1) w
        WHERE w.last >= (SELECT segment_count FROM publication WHERE id = w.publication_id)
    ) THEN
        PERFORM refuse('immutable', 'A publication takes no more passages than it was made with.');
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER guard AFTER INSERT ON segment REFERENCING NEW TABLE AS written EXECUTE FUNCTION guard_segments();

-- A full set takes a write only if it matches its digest afterwards. That is how a damaged one is refilled.
CREATE FUNCTION guard_embeddings() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    batch record;
    target embedding_set;
BEGIN
    FOR batch IN
        SELECT embedding_set_id, vector_dims(vector) AS dimensions, max(position) AS last FROM written GROUP BY 1, 2
    LOOP
        SELECT * INTO target FROM embedding_set WHERE id = batch.embedding_set_id;
        IF batch.dimensions <> target.dimensions OR batch.last >= target.vector_count THEN
            PERFORM refuse('vectors_do_not_fit', 'These vectors do not fit their embedding set.');
        ELSIF target.digest IS NOT NULL AND target.digest <> vectors_digest(target.id) THEN
            PERFORM refuse('vectors_differ', 'These vectors differ from the ones that were published.');
        END IF;
    END LOOP;
    RETURN NULL;
END $$;
CREATE TRIGGER guard_insert AFTER INSERT ON embedding REFERENCING NEW TABLE AS written
    EXECUTE FUNCTION guard_embeddings();
CREATE TRIGGER guard_update AFTER UPDATE ON embedding REFERENCING NEW TABLE AS written
    EXECUTE FUNCTION guard_embeddings();

CREATE FUNCTION guard_embedding_set() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'INSERT' THEN
        IF NEW.digest IS NOT NULL OR (SELECT sealed FROM publication WHERE id = NEW.publication_id) THEN
            PERFORM refuse('immutable', 'An embedding set starts empty, in a publication that is not sealed.');
        END IF;
    ELSIF OLD.digest IS NOT NULL THEN
        PERFORM refuse('immutable', 'A full embedding set does not change.');
    ELSIF NEW.vector_count <> (SELECT count(*) FROM embedding WHERE embedding_set_id = NEW.id)
        OR NEW.digest <> vectors_digest(NEW.id) THEN
        PERFORM refuse('vectors_missing', 'This embedding set is not full.');
    END IF;
    RETURN NEW;
END $$;
CREATE TRIGGER guard BEFORE INSERT OR UPDATE ON embedding_set FOR EACH ROW EXECUTE FUNCTION guard_embedding_set();

CREATE FUNCTION guard_seal() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF OLD.sealed THEN
        PERFORM refuse('immutable', 'A sealed publication does not change.');
    ELSIF NEW.sealed AND (
        NEW.segment_count <> (SELECT count(*) FROM segment WHERE publication_id = NEW.id)
        OR (SELECT count(digest) FROM embedding_set WHERE publication_id = NEW.id)
            <> (SELECT jsonb_array_length(recipe -> 'embeddings') FROM profile WHERE id = NEW.profile_id)
    ) THEN
        PERFORM refuse('vectors_missing', 'This publication lacks some of what its profile asks for.');
    END IF;
    RETURN NEW;
END $$;
CREATE TRIGGER guard_seal BEFORE INSERT OR UPDATE ON publication FOR EACH ROW EXECUTE FUNCTION guard_seal();

CREATE FUNCTION seal_publication(target bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE embedding_set SET digest = vectors_digest(id) WHERE publication_id = target AND digest IS NULL;
    UPDATE publication SET sealed = true WHERE id = target;
END $$;

-- The version that a document calls live is the one that its head serves.
CREATE FUNCTION guard_live_version() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF NOT EXISTS (
        SELECT FROM head h JOIN publication p ON p.id = h.live_id
        WHERE h.document_id = NEW.id AND p.content_version_id = NEW.content_version_id
    ) THEN
        PERFORM refuse('text_missing', 'A version becomes live only with its text.');
    END IF;
    RETURN NEW;
END $$;
CREATE TRIGGER guard_live_version BEFORE UPDATE OF content_version_id ON document
    FOR EACH ROW WHEN (NEW.content_version_id IS NOT NULL) EXECUTE FUNCTION guard_live_version();
