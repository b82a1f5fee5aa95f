"""The append-only record of who did what."""

from collections.abc import Collection
from enum import StrEnum
from uuid import UUID

from sqlalchemy import func, insert, select, union_all

from webapp.catalog.actors import current_actor
from webapp.catalog.database import db
from webapp.catalog.paging import Page, page
from webapp.catalog.tables.access import AuditEvent, Person, Token
from webapp.catalog.tables.documents import Document
from webapp.catalog.tables.profiles import Profile
from webapp.catalog.tables.studies import Experiment, Run

LINKED_FACTS = ("experiment_id", "run_id", "person_id")


class Topic(StrEnum):
    DOCUMENTS = "documents"
    STUDIES = "studies"
    PEOPLE = "people"
    PROFILES = "profiles"
    BACKUPS = "backups"


#: The first parts of each topic's actions.
_SUBJECTS = {
    Topic.DOCUMENTS: ("document", "job", "processing"),
    Topic.STUDIES: ("experiment", "run"),
    Topic.PEOPLE: ("person", "invitation", "token"),
    Topic.PROFILES: ("profile", "consent", "embedding", "derivatives"),
    Topic.BACKUPS: ("backup",),
}

# Inline, because RETURNING would need the right to read the log.
_RECORD = insert(AuditEvent).inline()


def record(action: str, subject_id: UUID, **facts: object) -> None:
    """The log outlives a decommissioned document, so no fact may be its title, address or text."""
    actor = current_actor()
    plain = {name: str(fact) if isinstance(fact, UUID) else fact for name, fact in facts.items()}
    event = {"actor_id": actor.id, "actor_name": actor.name, "action": action, "subject_id": subject_id, "facts": plain}
    db.session.flush()
    db.session.connection().execute(_RECORD, event)


def events(
    subject_id: UUID | None = None, topic: Topic | None = None, after: str | None = None, limit: int = 50
) -> Page[AuditEvent]:
    """Newest first."""
    query = select(AuditEvent).filter_by(subject_id=subject_id) if subject_id else select(AuditEvent)
    if topic:
        query = query.where(func.split_part(AuditEvent.action, ".", 1).in_(_SUBJECTS[topic]))
    return page(query, AuditEvent.id, after=after, limit=limit)


def names(listed: Collection[AuditEvent]) -> dict[str, str]:
    """What each thing that the events speak of is called now, by its id, if it still exists."""
    mentioned = {event.subject_id for event in listed}
    mentioned.update(UUID(event.facts[fact]) for event in listed for fact in LINKED_FACTS if event.facts.get(fact))
    called = (Document.title, Experiment.name, Run.name, Person.email, Token.name, Profile.name)
    queries = (select(name.class_.id, name).where(name.class_.id.in_(mentioned)) for name in called)
    return {str(subject_id): name for subject_id, name in db.session.execute(union_all(*queries))}
