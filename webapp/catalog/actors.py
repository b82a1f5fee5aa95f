"""Who is acting. Each transaction runs under that actor's database role, so row-level security has the last word."""

from dataclasses import dataclass
from uuid import UUID

from flask import g
from sqlalchemy import Connection, event, text
from sqlalchemy.orm import Session, SessionTransaction

from webapp.catalog.database import db
from webapp.catalog.tables.access import Role


@dataclass(frozen=True)
class Actor:
    """A person or a token, or one of the constants below."""

    id: UUID
    name: str
    role: Role
    run_id: UUID | None = None

    @property
    def is_admin(self) -> bool:
        return self.role == Role.ADMIN


STRANGER = Actor(UUID(int=0), "stranger", Role.GATE)
OPERATOR = Actor(UUID(int=1), "command line", Role.ADMIN)
WORKER = Actor(UUID(int=2), "worker", Role.WORKER)


def current_actor() -> Actor:
    actor: Actor = g.get("actor", STRANGER)
    return actor


def act_as(actor: Actor) -> None:
    """Holds from now, in the open transaction too, until the app context ends."""
    g.actor = actor
    if db.session().in_transaction():
        _assume(db.session.connection())


@event.listens_for(Session, "after_begin")
def _assume_on_begin(_session: Session, transaction: SessionTransaction, connection: Connection) -> None:
    if not transaction.nested:
        _assume(connection)


_ASSUME = text("SELECT set_config('role', :role, true), set_config('chatmaestro.actor', :id, true)")


def _assume(connection: Connection) -> None:
    actor = current_actor()
    connection.execute(_ASSUME, {"role": f"chatmaestro_{actor.role}", "id": str(actor.id)})
