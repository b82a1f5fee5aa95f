"""Where a document comes from: an upload or a web address, and the versions that they give."""

import hashlib
import re
from dataclasses import dataclass
from functools import cached_property
from io import SEEK_END
from typing import BinaryIO, Self, cast
from uuid import UUID

from sqlalchemy import Select, inspect, select
from werkzeug.datastructures import FileStorage

from webapp.catalog import blobs, ownership
from webapp.catalog.database import db
from webapp.catalog.fields import TITLE_LENGTH, one_line
from webapp.catalog.paging import Page, page
from webapp.catalog.tables.documents import STORED, ContentVersion, Document
from webapp.refusals import NotFound, TooLarge
from webapp.settings import MIB, settings


@dataclass
class Upload:
    name: str
    stream: BinaryIO

    def __post_init__(self) -> None:
        self.name = one_line(re.split(r"[/\\]", self.name)[-1])[-TITLE_LENGTH:] or "untitled"

    @classmethod
    def of(cls, file: FileStorage) -> Self:
        return cls(file.filename or "", cast(BinaryIO, file.stream))

    @cached_property
    def size(self) -> int:
        return self.stream.seek(0, SEEK_END)

    @cached_property
    def sha256(self) -> str:
        if self.size > settings().max_file_mib * MIB:
            raise too_large()
        self.stream.seek(0)
        return hashlib.file_digest(cast("hashlib._FileDigestFileObj", self.stream), "sha256").hexdigest()

    @property
    def source(self) -> str:
        return f"{STORED}{self.sha256}/{self.name}"


def too_large() -> TooLarge:
    limit = settings().max_file_mib
    return TooLarge(
        "file_too_large", f"A file may be at most {limit} MiB. Split this one, or raise CHATMAESTRO_MAX_FILE_MIB."
    )


def add_version(document: Document, original: Upload) -> ContentVersion:
    """Stores the original as a version of the locked document's source, unless its newest version is just that."""
    # Asked before the first statement, which writes a new document's row.
    is_new = inspect(document).pending
    ownership.claim_store()
    blobs.keep(original.sha256, original.size, _rewound(original.stream))
    newest = None if is_new else db.session.scalar(_newest(document))
    if newest and (newest.sha256, newest.source) == (original.sha256, document.source):
        return newest
    version = ContentVersion(
        document_id=document.id,
        number=newest.number + 1 if newest else 1,
        sha256=original.sha256,
        source=document.source,
        file_name=original.name,
    )
    db.session.add(version)
    db.session.flush()
    return version


def _newest(document: Document) -> Select[ContentVersion]:
    return select(ContentVersion).filter_by(document_id=document.id).order_by(ContentVersion.number.desc()).limit(1)


def _rewound(stream: BinaryIO) -> BinaryIO:
    stream.seek(0)
    return stream


def version(document_id: UUID, version_id: UUID) -> ContentVersion:
    if found := db.session.scalar(select(ContentVersion).filter_by(id=version_id, document_id=document_id)):
        return found
    raise NotFound("version_not_found", "This document has no such version.")


def versions(document: Document, after: str | None = None, limit: int = 50) -> Page[ContentVersion]:
    query = select(ContentVersion).filter_by(document_id=document.id)
    return page(query, ContentVersion.number, after=after, limit=limit)
