"""The audit log."""

from datetime import datetime
from uuid import UUID

from pydantic import Field

from webapp.access import allow
from webapp.api.routing import Answer, Items, Paging, route
from webapp.catalog import audit
from webapp.catalog.database import Json
from webapp.catalog.tables.access import Role


class AuditQuery(Paging):
    subject_id: UUID | None = Field(None, description="A document, experiment, run, person or token.")
    topic: audit.Topic | None = None


class EventAnswer(Answer):
    happened_at: datetime
    actor_id: UUID
    actor_name: str
    action: str
    subject_id: UUID
    facts: Json


@route("GET", "/audit")
@allow(Role.ADMIN)
def list_audit_events(query: AuditQuery) -> Items[EventAnswer]:
    """Newest first."""
    found = audit.events(query.subject_id, query.topic, query.after, query.limit)
    return Items[EventAnswer].of(found, EventAnswer.model_validate)
