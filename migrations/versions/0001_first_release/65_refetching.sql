-- A page that was fetched again, and whose markup alone had changed, leaves no version behind.
CREATE FUNCTION drop_needless_download(target uuid) RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path = public, pg_temp
BEGIN ATOMIC
    DELETE FROM content_version v
    WHERE v.id = target AND v.created_at > ALL (SELECT created_at FROM publication WHERE document_id = v.document_id);
END;
REVOKE EXECUTE ON FUNCTION drop_needless_download FROM PUBLIC;
GRANT EXECUTE ON FUNCTION drop_needless_download TO chatmaestro_worker;
