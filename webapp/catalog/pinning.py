"""Starts a run: pins the live publication of each of its documents, for good."""

import json
from itertools import count
from uuid import UUID, uuid4

from pydantic import BaseModel, Field
from sqlalchemy import func, select, text

from webapp.catalog import attachments, audit, experiments, manifests, profiles
from webapp.catalog.database import Json, db
from webapp.catalog.fields import OptionalName
from webapp.catalog.tables.documents import Document, ExtractionStatus
from webapp.catalog.tables.publications import Publication
from webapp.catalog.tables.studies import Experiment, Run
from webapp.refusals import Conflict
from webapp.retrieval import RANKING_VERSION

ACCEPT_OLD_TEXT = "Wait for the replacement, discard it, or start the run accepting the old text."


class Start(BaseModel, extra="forbid"):
    name: OptionalName = None
    document_ids: list[UUID] = Field([], description="Attachable documents, in addition to the experiment's own.")
    profile: OptionalName = Field(None, description="By default the active one.")
    accept_old_text: bool = Field(False, description="Start although a replacement is under way or has failed.")


def start_run(experiment_id: UUID, wanted: Start) -> Run:
    experiment = experiments.get(experiment_id)
    attached = set(db.session.scalars(experiments.attached_ids(experiment.id)))
    document_ids = attached.union(wanted.document_ids)
    if not document_ids:
        raise Conflict("no_documents", "A run needs at least one document. Attach one, or pick one for this run.")
    attachments.hold_still(document_ids)
    profile = profiles.named(wanted.profile)
    publications = manifests.pinnable(document_ids, profile)
    outdated = _check_corpus(attached, document_ids, publications, wanted.accept_old_text)
    entries = [manifests.entry(publication) for publication in publications]
    run = Run(
        id=uuid4(),
        experiment_id=experiment.id,
        name=wanted.name or _next_name(experiment),
        profile_id=profile.id,
        ranking_version=RANKING_VERSION,
        document_count=len(entries),
        corpus_digest=manifests.digest(entries, profile, RANKING_VERSION),
    )
    db.session.add(run)
    db.session.flush()
    _pin(run, publications, entries)
    audit.record("run.start", run.id, corpus_digest=run.corpus_digest, accepted_old_text=sorted(map(str, outdated)))
    return run


def being_replaced(document_ids: set[UUID]) -> list[Document]:
    """Those whose live text someone has asked to correct, retired or not."""
    unready = Document.extraction_status.in_((ExtractionStatus.STALE, ExtractionStatus.FAILED))
    query = select(Document).where(Document.id == func.any(list(document_ids)), unready).order_by(Document.title)
    return list(db.session.scalars(query, execution_options={"populate_existing": True}))


def _check_corpus(attached: set[UUID], all_ids: set[UUID], pinnable: list[Publication], accept: bool) -> list[UUID]:
    """Refuses unless every document can be pinned. Gives those whose old text was accepted."""
    unbuilt = all_ids.difference(publication.document_id for publication in pinnable)
    if reasons := dict.fromkeys(unbuilt, "embedding") | attachments.obstacles(all_ids - attached):
        raise attachments.refusal(reasons)
    outdated = {document.id: document.extraction_status for document in being_replaced(attached)}
    if outdated and not accept:
        raise attachments.refusal(outdated, ACCEPT_OLD_TEXT)
    return list(outdated)


def _pin(run: Run, publications: list[Publication], entries: list[Json]) -> None:
    """In one statement, as the guard demands, however many they are."""
    pins = [{"publication_id": each.id, "entry": entry} for each, entry in zip(publications, entries, strict=True)]
    statement = text("""
        INSERT INTO run_document (run_id, document_id, publication_id, entry, title)
        SELECT :run_id, d.id, publication_id, entry, d.title
        FROM jsonb_to_recordset(CAST(:pins AS jsonb)) AS pin (publication_id bigint, entry jsonb)
            JOIN document d ON d.id = CAST(entry ->> 'document_id' AS uuid)
    """)
    db.session.execute(statement, {"run_id": run.id, "pins": json.dumps(pins)})


def _next_name(experiment: Experiment) -> str:
    names = set(db.session.scalars(select(Run.name).where(Run.experiment_id == experiment.id)))
    return next(name for number in count(len(names) + 1) if (name := f"Run {number}") not in names)
