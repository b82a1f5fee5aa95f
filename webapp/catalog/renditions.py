"""Puts a rendition in the catalog, and its artifacts in the store."""

from uuid import uuid4

from sqlalchemy import insert, select, text

from webapp.catalog import blobs
from webapp.catalog.database import db
from webapp.catalog.tables.publications import Rendition
from webapp.digests import sha256

_COLUMNS = [column.key for column in Rendition.__table__.columns if not column.server_default]
_ADD = insert(Rendition).inline()
_ADD_ARTIFACTS = text("""
    INSERT INTO artifact (rendition_id, kind, sha256)
    SELECT :rendition_id, * FROM unnest(CAST(:kinds AS text[]), CAST(:hashes AS text[])) ON CONFLICT DO NOTHING
""")


def retain(new: Rendition, artifacts: dict[str, bytes], *, may_exist: bool) -> Rendition:
    """Gives the new one, which stays outside the session, or its equal from an earlier reading."""
    same = {name: getattr(new, name) for name in ("content_version_id", "build_id", "body_sha256")}
    earlier = db.session.scalar(select(Rendition).filter_by(**same)) if may_exist else None
    known = {kind: artifact.sha256 for kind, artifact in earlier.artifacts.items()} if earlier else {}
    hashes = {kind: sha256(artifacts[kind]) for kind in sorted(artifacts)}
    for kind, digest in hashes.items():
        # Keeping a blob again mends one that was lost.
        if known.get(kind, digest) == digest:
            blobs.keep(digest, len(artifacts[kind]), artifacts[kind])
    if earlier:
        db.session.expire(earlier, ["artifacts"])
    else:
        new.id = uuid4()
        db.session.connection().execute(_ADD, {column: getattr(new, column) for column in _COLUMNS})
    rendition = earlier or new
    rows = {"rendition_id": rendition.id, "kinds": list(hashes), "hashes": list(hashes.values())}
    db.session.execute(_ADD_ARTIFACTS, rows)
    return rendition
