"""What a purge of derivatives would remove, what it would leave, and which backups would still hold copies."""

from collections.abc import Sequence
from uuid import UUID

from pydantic import BaseModel, Field
from sqlalchemy import BigInteger, ColumnElement, Select, any_, exists, func, literal, select
from sqlalchemy.dialects.postgresql import ARRAY

from webapp.catalog import backups, documents, profiles
from webapp.catalog.backups import BackupSummary
from webapp.catalog.database import db
from webapp.catalog.fields import OptionalName
from webapp.catalog.tables.publications import ARTIFACT_KINDS, Embedding, EmbeddingSet, Head, Publication
from webapp.catalog.tables.studies import Run, RunDocument
from webapp.digests import fingerprint


class Scope(BaseModel, extra="forbid"):
    """With neither a profile nor a document, it is all that can be purged."""

    profile: OptionalName = None
    document_id: UUID | None = None
    include_ended_runs: bool = Field(
        False, description="Also take what ended runs pin. They then lose those documents."
    )


class Kept(BaseModel):
    """The publications in the scope that stay, each under the first reason that holds."""

    active_profile: int
    next_profile: int
    active_runs: int
    ended_runs: int


class Preview(BaseModel):
    fingerprint: str
    scope: Scope
    documents: int
    publications: int
    classes: dict[str, int] = Field(description="How many derivatives of each retained class go.")
    passages: int = Field(description="With their keyword index.")
    vectors: int
    kept: Kept
    ended_run_ids: list[UUID] = Field(description="The ended runs that lose documents.")
    backups: list[BackupSummary] = Field(description="Those that hold these documents. A purge never alters one.")


def in_scope(scope: Scope) -> Select[Publication]:
    query = select(Publication)
    if scope.profile:
        query = query.where(Publication.profile_id == profiles.named(scope.profile).id)
    if scope.document_id:
        query = query.where(Publication.document_id == documents.get(scope.document_id).id)
    return query


def preview(scope: Scope) -> tuple[Preview, list[int]]:
    """With the publications that would go."""
    reasons = _reasons_to_keep(scope)
    kept, going = dict.fromkeys(Kept.model_fields, 0), {}
    rows = in_scope(scope).with_only_columns(Publication.id, Publication.document_id, *reasons.values())
    for publication_id, document_id, *holds in db.session.execute(rows.order_by(Publication.id)):
        if any(holds):
            kept[list(reasons)[holds.index(True)]] += 1
        else:
            going[publication_id] = document_id
    ids, document_ids = literal(list(going), ARRAY(BigInteger)), list(set(going.values()))
    sets = select(EmbeddingSet.id).where(EmbeddingSet.publication_id == any_(ids))
    runs = select(RunDocument.run_id).where(RunDocument.publication_id == any_(ids)).distinct()
    found = Preview(
        fingerprint="",
        scope=scope,
        documents=len(document_ids),
        publications=len(going),
        classes=_artifacts(ids)
        | {"embedding_vector_set": _number(sets.with_only_columns(func.count(EmbeddingSet.id)))},
        passages=_number(select(func.sum(Publication.segment_count)).where(Publication.id == any_(ids))),
        vectors=_number(select(func.count()).where(Embedding.embedding_set_id.in_(sets))),
        kept=Kept(**kept),
        ended_run_ids=sorted(db.session.scalars(runs)),
        backups=[BackupSummary.model_validate(each) for each in backups.holding(document_ids)] if going else [],
    )
    # What stays is left out, or every upload would put a preview out of date.
    found.fingerprint = fingerprint([list(going), found.model_dump(mode="json", exclude={"kept"})])
    return found, list(going)


def _reasons_to_keep(scope: Scope) -> dict[str, ColumnElement[bool]]:
    registry = profiles.registry()
    headed = exists().where(Head.live_id == Publication.id) | exists().where(Head.staged_id == Publication.id)
    pinned = exists().where(RunDocument.publication_id == Publication.id, RunDocument.run_id == Run.id)
    return {
        "active_profile": headed & (Publication.profile_id == registry.active_profile_id),
        "next_profile": headed & (Publication.profile_id == registry.next_profile_id),
        "active_runs": pinned.where(Run.ended_at.is_(None)),
        "ended_runs": pinned & literal(not scope.include_ended_runs),
    }


def _artifacts(ids: ColumnElement[Sequence[int]]) -> dict[str, int]:
    kind = func.artifacts_only_of(ids).table_valued("kind").c.kind
    counts = db.session.execute(select(kind, func.count()).group_by(kind))
    return dict.fromkeys(ARTIFACT_KINDS, 0) | dict(counts.all())


def _number(query: Select[int]) -> int:
    return db.session.scalar(query) or 0
