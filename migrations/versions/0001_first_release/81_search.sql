-- The reads behind a search. Row-level security would ask about every vector and posting, at several times the cost of
-- reading it. These functions ask once for each publication, and then read as the tables' owner.
-- Their planner settings keep every read on an index, so that its cost follows the fence and not the library,
-- and keep one plan for all fences, since planning for a long array can take longer than the read.

-- The same rule as the policies on `publication`. A test holds the two together.
CREATE FUNCTION require_readable(ids bigint[]) RETURNS void LANGUAGE plpgsql STABLE
SET enable_seqscan = off SET enable_nestloop = on SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    caller text := current_setting('role');
BEGIN
    IF caller IN ('chatmaestro_admin', 'chatmaestro_reviewer', 'chatmaestro_worker') THEN
        RETURN;
    ELSIF caller = 'chatmaestro_run_key' THEN
        PERFORM unnest(ids) EXCEPT SELECT publication_id FROM run_document WHERE run_id = (SELECT run_of_current_key());
    ELSIF caller = 'chatmaestro_runner' THEN
        -- Most often one run accounts for them all. OFFSET 0 keeps the other tests to lookups by index.
        PERFORM FROM (
            SELECT unnest(ids) EXCEPT SELECT publication_id FROM run_document WHERE run_id = (
                SELECT r.id FROM run_document pin JOIN run r ON r.id = pin.run_id JOIN experiment e ON e.id = r.experiment_id
                WHERE pin.publication_id = ids[1] AND e.owner_id = current_actor() ORDER BY r.document_count DESC LIMIT 1
            ) OFFSET 0
        ) wanted (id)
        WHERE NOT EXISTS (
            SELECT FROM head h JOIN document d ON d.id = h.document_id
            WHERE h.live_id = wanted.id AND (d.attachable OR EXISTS (
                SELECT FROM experiment_document a JOIN experiment e ON e.id = a.experiment_id
                WHERE a.document_id = d.id AND e.owner_id = current_actor() OFFSET 0
            )) OFFSET 0
        ) AND NOT EXISTS (
            SELECT FROM run_document pin JOIN run r ON r.id = pin.run_id JOIN experiment e ON e.id = r.experiment_id
            WHERE pin.publication_id = wanted.id AND e.owner_id = current_actor() OFFSET 0
        );
    ELSE
        PERFORM;
    END IF;
    IF FOUND THEN
        RAISE insufficient_privilege USING MESSAGE = 'This role may not read one of these publications.';
    END IF;
END $$;

-- In the order that breaks ties. A set's id is zero until the publication's vectors are all there.
-- `lengths` joins those of the keyword index, and comes short if a publication's are missing or do not fit it.
CREATE FUNCTION search_members(ids bigint[], wanted_space text)
RETURNS TABLE (members bigint[], sizes integer[], sealed boolean[], set_ids bigint[], languages text[], lengths bytea)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = public, pg_temp
SET enable_seqscan = off SET enable_nestloop = off SET plan_cache_mode = force_generic_plan AS $$
    SELECT require_readable(ids);
    SELECT array_agg(id), array_agg(segment_count), array_agg(sealed), array_agg(coalesce(set_id, 0)),
        array_agg(language), string_agg(lengths, '') FILTER (WHERE length(lengths) = 4 * segment_count)
    FROM (
        SELECT p.id, p.segment_count, p.sealed, s.id AS set_id, k.language, k.lengths
        FROM publication p
        LEFT JOIN embedding_set s ON s.publication_id = p.id AND s.publication_id = ANY (ids) AND s.space = wanted_space AND p.sealed
        LEFT JOIN keyword_index k ON k.publication_id = p.id AND k.publication_id = ANY (ids)
        WHERE p.id = ANY (ids)
        ORDER BY (SELECT sha256 FROM content_version v WHERE v.id = p.content_version_id), p.content_version_id
    ) ordered;
$$;

-- `owners` holds, for each posting, its publication (eight bytes) and how many of `places` are its own.
CREATE FUNCTION search_postings(ids bigint[], terms text[]) RETURNS TABLE (term text, owners bytea, places bytea)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = public, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET plan_cache_mode = force_generic_plan AS $$
    SELECT require_readable(ids);
    SELECT wanted.term, found.owners, found.places
    FROM unnest(terms) wanted (term), LATERAL (
        SELECT string_agg(int8send(publication_id) || int4send(length(p.places) / 4), ''), string_agg(p.places, '')
        FROM posting p WHERE p.term = wanted.term COLLATE "C" AND publication_id = ANY (ids)
    ) found (owners, places)
    WHERE found.owners IS NOT NULL;
$$;

CREATE FUNCTION require_readable_sets(set_ids bigint[]) RETURNS void LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF current_setting('role') NOT IN ('chatmaestro_admin', 'chatmaestro_reviewer') THEN
        PERFORM require_readable(ARRAY(SELECT publication_id FROM embedding_set WHERE id = ANY (set_ids)));
    END IF;
END $$;

-- For each set in turn, its rows' distances in order, as eight-byte floats. Null for a set with a gap.
CREATE FUNCTION search_distances(set_ids bigint[], query vector) RETURNS SETOF bytea
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = public, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET plan_cache_mode = force_generic_plan AS $$
    SELECT require_readable_sets(set_ids);
    SELECT (
        SELECT coalesce(string_agg(float8send(vector <#> query), '' ORDER BY position), '')
        FROM embedding WHERE embedding_set_id = w.id HAVING coalesce(max(position), -1) < count(*)
    ) FROM unnest(set_ids) WITH ORDINALITY w (id, number) ORDER BY w.number;
$$;

-- The same for chosen rows, leaving out any that is not there.
CREATE FUNCTION search_distances_at(set_ids bigint[], positions integer[], query vector) RETURNS bytea
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = public, pg_temp
SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
    SELECT require_readable_sets(set_ids);
    SELECT coalesce(string_agg((
        SELECT float8send(vector <#> query) FROM embedding e WHERE (e.embedding_set_id, e.position) = (w.id, w.at)
    ), '' ORDER BY w.number), '')
    FROM unnest(set_ids, positions) WITH ORDINALITY w (id, at, number);
$$;

CREATE FUNCTION search_sketches(set_ids bigint[]) RETURNS SETOF bytea
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = public, pg_temp
SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
    SELECT require_readable_sets(set_ids);
    SELECT coalesce((SELECT bits FROM vector_sketch WHERE embedding_set_id = w.id), sketch_of(w.id))
    FROM unnest(set_ids) WITH ORDINALITY w (id, number) ORDER BY w.number;
$$;

-- Null for a row that is not there.
CREATE FUNCTION search_vectors(set_ids bigint[], positions integer[]) RETURNS SETOF bytea
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = public, pg_temp
SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
    SELECT require_readable_sets(set_ids);
    SELECT (SELECT substr(vector_send(vector), 5) FROM embedding e WHERE (e.embedding_set_id, e.position) = (w.id, w.at))
    FROM unnest(set_ids, positions) WITH ORDINALITY w (id, at, number) ORDER BY w.number;
$$;

-- Under the titles that the run pinned, if one is given.
CREATE FUNCTION search_passages(ids bigint[], positions integer[], for_run uuid DEFAULT NULL)
RETURNS TABLE (
    publication_id bigint, "position" integer, document_id uuid, content_version_id uuid, build_id text, title text,
    language text, unit_kind text, unit_number integer, unit_title text, byte_start integer, byte_end integer, text text
)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = public, pg_temp
SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off SET join_collapse_limit = 1
SET plan_cache_mode = force_generic_plan AS $$
    SELECT require_readable(ids);
    SELECT p.id, s.position, p.document_id, p.content_version_id, r.build_id,
        coalesce((SELECT pin.title FROM run_document pin WHERE (pin.run_id, pin.document_id) = (for_run, d.id)), d.title),
        r.language, coalesce(r.unit_kind, 'file'), s.unit_number, s.unit_title, s.byte_start, s.byte_end, s.text
    FROM unnest(ids, positions) wanted (id, at)
    JOIN segment s ON (s.publication_id, s.position) = (wanted.id, wanted.at)
    JOIN publication p ON p.id = wanted.id
    LEFT JOIN rendition r ON r.id = p.rendition_id
    JOIN document d ON d.id = p.document_id;
$$;
