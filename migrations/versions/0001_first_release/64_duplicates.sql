-- The earliest other document whose present original has the same bytes, or failing that the same address.
CREATE FUNCTION duplicate_of(target uuid) RETURNS uuid LANGUAGE plpgsql STABLE SET enable_seqscan = off AS $$
DECLARE
    own document := (SELECT d FROM document d WHERE id = target);
    original content_version := (
        SELECT v FROM content_version v WHERE id = coalesce(own.next_version_id, own.content_version_id)
    );
BEGIN
    RETURN coalesce(
        (
            SELECT v.document_id FROM content_version v
            WHERE v.sha256 = original.sha256 AND v.created_at < original.created_at AND v.document_id <> target
                AND v.id = (SELECT coalesce(next_version_id, content_version_id) FROM document WHERE id = v.document_id)
            ORDER BY v.created_at LIMIT 1
        ),
        (
            -- OFFSET 0 keeps Postgres from walking the whole library in order of age.
            SELECT id FROM (SELECT id, created_at FROM document WHERE source = own.source OFFSET 0) same
            WHERE own.source !~ '^stored:' AND created_at < own.created_at ORDER BY created_at LIMIT 1
        )
    );
END $$;
