"""A run after its start: its status, its pins and its log."""

from uuid import UUID

from sqlalchemy import exists, func, select
from sqlalchemy.orm import selectinload

from webapp.catalog import audit, experiments, queue, tokens
from webapp.catalog.database import db
from webapp.catalog.paging import Page, page
from webapp.catalog.tables.access import Token
from webapp.catalog.tables.publications import Head
from webapp.catalog.tables.studies import Run, RunDocument, RunQuery, RunStatus
from webapp.refusals import Conflict, NotFound

DEFAULT_KEY_NAME = "run key"

#: What each verb makes of a run.
VERBS = {
    "pause": RunStatus.PAUSED,
    "resume": RunStatus.RUNNING,
    "finish": RunStatus.FINISHED,
    "cancel": RunStatus.CANCELLED,
}


def get(run_id: UUID, *, lock: bool = False) -> Run:
    if run := db.session.get(
        Run, run_id, with_for_update={"key_share": True} if lock else None, populate_existing=lock
    ):
        return run
    raise NotFound("run_not_found", "There is no such run.")


def newest(limit: int) -> list[Run]:
    """Of every experiment."""
    return list(db.session.scalars(select(Run).order_by(Run.created_at.desc()).limit(limit)))


def change(run_id: UUID, verb: str) -> Run:
    """Pauses, resumes, finishes or cancels. Saying the same thing twice is harmless."""
    run, status = get(run_id, lock=True), VERBS[verb]
    if run.status == status:
        return run
    if run.ended:
        raise Conflict("run_ended", f"This run is {run.status}, and that is final.")
    run.status = status
    if status in (RunStatus.FINISHED, RunStatus.CANCELLED):
        run.ended_at = func.now()
        # Workers look after the commit. Two runs that end together would each still see the other as running.
        queue.send("settle", *db.session.scalars(select(func.unnest(func.staged_documents(run.id)))))
    audit.record(f"run.{verb}", run.id)
    return run


def remove(run_id: UUID) -> None:
    """With its log and its keys. What only it pinned is then collected."""
    run = get(run_id, lock=True)
    if not run.ended:
        raise Conflict("run_active", "This run has not ended. Finish or cancel it first.")
    superseded = ~exists().where(Head.live_id == RunDocument.publication_id)
    queue.send(
        "settle", *db.session.scalars(select(RunDocument.document_id).filter_by(run_id=run.id).where(superseded))
    )
    audit.record("run.delete", run.id, corpus_digest=run.corpus_digest)
    db.session.delete(run)


def of_experiment(experiment_id: UUID, after: str | None = None, limit: int = 50) -> Page[Run]:
    query = select(Run).where(Run.experiment_id == experiments.get(experiment_id).id)
    return page(query, Run.created_at, Run.id, after=after, limit=limit)


def pins(run: Run, after: str | None = None, limit: int = 50) -> Page[RunDocument]:
    query = select(RunDocument).where(RunDocument.run_id == run.id).options(selectinload(RunDocument.document))
    return page(query, RunDocument.document_id, after=after, limit=limit)


def queries(run: Run, after: str | None = None, limit: int = 50, *, newest_first: bool = False) -> Page[RunQuery]:
    query = select(RunQuery).where(RunQuery.run_id == run.id)
    return page(query, RunQuery.created_at, RunQuery.id, after=after, limit=limit, descending=newest_first)


def keys(run: Run, after: str | None = None, limit: int = 50) -> Page[Token]:
    query = select(Token).filter_by(run_id=run.id, revoked_at=None)
    return page(query, Token.created_at, Token.id, after=after, limit=limit)


def revoke_key(run: Run, key_id: UUID) -> None:
    if tokens.get(key_id).run_id != run.id:
        raise NotFound("token_not_found", "This run has no such key.")
    tokens.revoke(key_id)
