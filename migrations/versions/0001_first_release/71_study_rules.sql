-- Attaching and pinning lock documents FOR SHARE. Swapping, retiring and deleting take a lock that conflicts with it.
-- Each guard takes its lock first and looks in a later statement, whose snapshot shows what the other side committed.

CREATE FUNCTION share_documents(ids uuid[]) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = public, pg_temp AS $$
BEGIN
    PERFORM FROM document WHERE id = ANY (ids) ORDER BY id FOR SHARE;
END $$;

-- Under a fixed snapshot, a guard would wait for the other side and then fail to see what it did.
CREATE FUNCTION require_read_committed() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF current_setting('transaction_isolation') <> 'read committed' THEN
        PERFORM refuse('wrong_isolation', 'This change can be checked only under READ COMMITTED.');
    END IF;
END $$;

-- Null for an attachable document. A runner may learn this about a document that it cannot see.
CREATE FUNCTION why_not_attachable(target uuid) RETURNS text
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = public, pg_temp
RETURN (
    SELECT CASE
        WHEN d.id IS NULL THEN 'missing'
        WHEN d.attachable THEN NULL
        WHEN d.retired_at IS NOT NULL THEN 'retired'
        WHEN d.extraction_status <> 'ready' THEN d.extraction_status
        WHEN d.embedding_failed THEN 'embedding_failed'
        ELSE 'embedding'
    END
    FROM (SELECT) one LEFT JOIN document d ON d.id = target
);

CREATE FUNCTION active_runs_pinning(target uuid) RETURNS uuid[]
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = public, pg_temp AS $$
BEGIN
    RETURN ARRAY(
        SELECT r.id FROM run_document pin JOIN run r ON r.id = pin.run_id
        WHERE pin.document_id = target AND r.ended_at IS NULL ORDER BY r.created_at
    );
END $$;

-- A run's documents that have a publication waiting to be swapped in.
CREATE FUNCTION staged_documents(target uuid) RETURNS uuid[]
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = public, pg_temp
RETURN ARRAY(
    SELECT DISTINCT document_id FROM run_document JOIN head USING (document_id)
    WHERE run_id = target AND staged_id IS NOT NULL
);

CREATE FUNCTION guard_attachment() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM share_documents(ARRAY[NEW.document_id]);
    IF why_not_attachable(NEW.document_id) IS NOT NULL THEN
        PERFORM refuse('document_not_attachable', 'Only a ready, embedded document that is not retired can be attached.');
    END IF;
    RETURN NEW;
END $$;
CREATE TRIGGER guard BEFORE INSERT OR UPDATE ON experiment_document FOR EACH ROW EXECUTE FUNCTION guard_attachment();

CREATE FUNCTION guard_pins() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = public, pg_temp AS $$
BEGIN
    PERFORM require_read_committed();
    PERFORM share_documents(ARRAY(SELECT document_id FROM written));
    IF EXISTS (
        SELECT FROM run r WHERE r.id IN (SELECT run_id FROM written)
            AND r.document_count <> (SELECT count(*) FROM run_document WHERE run_id = r.id)
    ) THEN
        PERFORM refuse('corpus_frozen', 'A run pins all its documents at once, when it starts.');
    END IF;
    IF EXISTS (
        SELECT FROM written pin JOIN run r ON r.id = pin.run_id
        WHERE NOT EXISTS (
            SELECT FROM head h JOIN publication p ON p.id = h.live_id JOIN document d ON d.id = h.document_id
            WHERE (h.document_id, h.profile_id, h.live_id) = (pin.document_id, r.profile_id, pin.publication_id)
                AND p.sealed
                AND (d.attachable OR EXISTS (
                    SELECT FROM experiment_document WHERE (experiment_id, document_id) = (r.experiment_id, d.id)
                ))
        )
    ) THEN
        PERFORM refuse('document_not_attachable',
            'A run pins only the live, embedded text of attachable documents and of its experiment''s own.');
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER guard AFTER INSERT ON run_document REFERENCING NEW TABLE AS written EXECUTE FUNCTION guard_pins();

CREATE FUNCTION guard_run_has_pins() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = public, pg_temp AS $$
BEGIN
    IF EXISTS (SELECT FROM run WHERE id = NEW.id) AND NOT EXISTS (SELECT FROM run_document WHERE run_id = NEW.id) THEN
        PERFORM refuse('corpus_frozen', 'A run pins all its documents at once, when it starts.');
    END IF;
    RETURN NULL;
END $$;
CREATE CONSTRAINT TRIGGER guard_has_pins AFTER INSERT ON run DEFERRABLE INITIALLY DEFERRED
    FOR EACH ROW EXECUTE FUNCTION guard_run_has_pins();

-- A pin goes with its run. It lets go of its publication only once the run has ended and the publication is gone.
CREATE FUNCTION guard_pin_change() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = public, pg_temp AS $$
BEGIN
    IF TG_OP = 'DELETE' AND NOT EXISTS (SELECT FROM run WHERE id = OLD.run_id) THEN
        RETURN OLD;
    ELSIF TG_OP = 'UPDATE' AND NEW.publication_id IS NULL
        AND (NEW.run_id, NEW.document_id, NEW.entry) = (OLD.run_id, OLD.document_id, OLD.entry)
        AND NOT EXISTS (SELECT FROM publication WHERE id = OLD.publication_id)
        AND EXISTS (SELECT FROM run WHERE id = OLD.run_id AND ended_at IS NOT NULL) THEN
        NEW.title := NULL;
        RETURN NEW;
    END IF;
    PERFORM refuse('corpus_frozen', 'A run''s corpus never changes.');
END $$;
CREATE TRIGGER guard_change BEFORE UPDATE OR DELETE ON run_document FOR EACH ROW EXECUTE FUNCTION guard_pin_change();

CREATE FUNCTION guard_pinned_publication() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = public, pg_temp AS $$
BEGIN
    -- An admin gets here only by a purge, which may take what ended runs pin.
    IF EXISTS (
        SELECT FROM run_document pin JOIN run r ON r.id = pin.run_id
        WHERE pin.publication_id = OLD.id AND (r.ended_at IS NULL OR current_setting('role') <> 'chatmaestro_admin')
    ) AND EXISTS (SELECT FROM document WHERE id = OLD.document_id) THEN
        PERFORM refuse('corpus_frozen', 'A run pins this publication.');
    END IF;
    RETURN OLD;
END $$;
CREATE TRIGGER guard_pinned BEFORE DELETE ON publication FOR EACH ROW EXECUTE FUNCTION guard_pinned_publication();

CREATE FUNCTION guard_run() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'DELETE' THEN
        IF OLD.ended_at IS NULL THEN
            PERFORM refuse('run_active', 'This run has not ended. Finish or cancel it first.');
        END IF;
        RETURN OLD;
    ELSIF OLD.ended_at IS NOT NULL THEN
        PERFORM refuse('run_ended', format('This run is %s, and that is final.', OLD.status));
    END IF;
    RETURN NEW;
END $$;
CREATE TRIGGER guard BEFORE UPDATE OR DELETE ON run FOR EACH ROW EXECUTE FUNCTION guard_run();

CREATE FUNCTION guard_swap() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM require_read_committed();
    PERFORM FROM document WHERE id = NEW.document_id FOR NO KEY UPDATE;
    IF active_runs_pinning(NEW.document_id) <> '{}' THEN
        PERFORM refuse('swap_deferred', 'A running or paused run pins this document.');
    ELSIF NEW.live_id IS DISTINCT FROM OLD.staged_id OR NOT (SELECT sealed FROM publication WHERE id = NEW.live_id) THEN
        PERFORM refuse('vectors_missing', 'Only a staged publication with all its vectors can be swapped in.');
    END IF;
    RETURN NEW;
END $$;
CREATE TRIGGER guard_swap BEFORE UPDATE OF live_id ON head
    FOR EACH ROW WHEN (NEW.live_id <> OLD.live_id) EXECUTE FUNCTION guard_swap();

CREATE FUNCTION guard_decommission() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM require_read_committed();
    IF active_runs_pinning(OLD.id) <> '{}' THEN
        PERFORM refuse('document_attached', 'A running or paused run pins this document.');
    END IF;
    RETURN OLD;
END $$;
CREATE TRIGGER guard_decommission BEFORE DELETE ON document FOR EACH ROW EXECUTE FUNCTION guard_decommission();
