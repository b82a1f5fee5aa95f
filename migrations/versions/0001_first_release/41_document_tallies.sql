-- How many documents are in each state, in the library (the empty tag) and under each tag: the sum of a group's rows.
-- Writers only add rows, so none waits for another. The sweep folds each group back into one.
CREATE TABLE document_tally (
    id bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    tag text NOT NULL,
    extraction_status text NOT NULL,
    embedding_failed boolean NOT NULL,
    needs_attention boolean NOT NULL,
    attachable boolean NOT NULL,
    retired boolean NOT NULL,
    documents integer NOT NULL
);
CREATE INDEX ON document_tally (tag);

CREATE VIEW tallied AS
SELECT tag, extraction_status, embedding_failed, needs_attention, attachable, retired, documents FROM document_tally;

CREATE FUNCTION tallies_of(d document, documents integer) RETURNS SETOF tallied LANGUAGE sql STABLE AS $$
    SELECT DISTINCT tag, d.extraction_status, d.embedding_failed, d.needs_attention, d.attachable,
        d.retired_at IS NOT NULL, documents
    FROM unnest(d.tags || ''::text) tag WHERE d.id IS NOT NULL
$$;

CREATE FUNCTION tally_document() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = public, pg_temp AS $$
BEGIN
    INSERT INTO tallied SELECT * FROM tallies_of(OLD, -1) UNION ALL SELECT * FROM tallies_of(NEW, 1);
    RETURN NULL;
END $$;
CREATE TRIGGER tally AFTER INSERT OR DELETE ON document FOR EACH ROW EXECUTE FUNCTION tally_document();
CREATE TRIGGER tally_change AFTER UPDATE ON document FOR EACH ROW WHEN (
    (OLD.tags, OLD.extraction_status, OLD.embedding_failed, OLD.needs_attention, OLD.attachable, OLD.retired_at)
    IS DISTINCT FROM
    (NEW.tags, NEW.extraction_status, NEW.embedding_failed, NEW.needs_attention, NEW.attachable, NEW.retired_at)
) EXECUTE FUNCTION tally_document();

CREATE FUNCTION fold_tallies() RETURNS void LANGUAGE plpgsql SECURITY DEFINER SET search_path = public, pg_temp AS $$
BEGIN
    IF pg_try_advisory_xact_lock(hashtext('tallies'), 0) THEN
        WITH spread AS (
            SELECT unnest(array_agg(id)) FROM document_tally
            GROUP BY tag, extraction_status, embedding_failed, needs_attention, attachable, retired HAVING count(*) > 1
        ), taken AS (
            DELETE FROM document_tally WHERE id = ANY (ARRAY(TABLE spread)) RETURNING *
        )
        INSERT INTO tallied
        SELECT tag, extraction_status, embedding_failed, needs_attention, attachable, retired, sum(documents)
        FROM taken GROUP BY 1, 2, 3, 4, 5, 6 HAVING sum(documents) <> 0;
    END IF;
END $$;

-- One statement takes the old rows away and counts afresh, so a change that commits meanwhile is counted once.
CREATE FUNCTION rebuild_tallies() RETURNS void LANGUAGE plpgsql SECURITY DEFINER SET search_path = public, pg_temp AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('tallies'), 0);
    WITH taken AS (DELETE FROM document_tally)
    INSERT INTO tallied
    SELECT t.tag, t.extraction_status, t.embedding_failed, t.needs_attention, t.attachable, t.retired, count(*)
    FROM document d, tallies_of(d, 1) t GROUP BY 1, 2, 3, 4, 5, 6;
END $$;

REVOKE EXECUTE ON FUNCTION fold_tallies, rebuild_tallies FROM PUBLIC;
GRANT EXECUTE ON FUNCTION fold_tallies, rebuild_tallies TO chatmaestro_worker;
CALL allow('SELECT', '{document_tally}', 'admin', 'reviewer', 'worker');
GRANT SELECT ON document_tally TO chatmaestro_runner;
CREATE POLICY offered ON document_tally TO chatmaestro_runner USING (attachable);
