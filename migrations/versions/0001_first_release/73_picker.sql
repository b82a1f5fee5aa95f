-- A runner cannot see a document that is not attachable, but must be able to learn that a tag has some. Ids only.
CREATE FUNCTION documents_tagged(tag text) RETURNS SETOF uuid
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = public, pg_temp
BEGIN ATOMIC
    SELECT document_id FROM document_tag t WHERE t.tag = documents_tagged.tag ORDER BY created_at, document_id;
END;
REVOKE EXECUTE ON FUNCTION documents_tagged FROM PUBLIC;
GRANT EXECUTE ON FUNCTION documents_tagged TO chatmaestro_admin, chatmaestro_runner;
