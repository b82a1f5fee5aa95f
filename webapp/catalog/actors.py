"""Who is acting. Each transaction runs under that actor's database role, so row-level security has the last word."""

from dataclasses import dataclass
from uuid import UUID

import psycopg
from flask import g
from psycopg.pq import ConnStatus, ExecStatus, TransactionStatus
from sqlalchemy import Connection, event
from sqlalchemy.exc import InvalidatePoolError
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
        db.session.connection().exec_driver_sql(_assuming(actor))


def begin_on_checkout(connection: psycopg.Connection, *_: object) -> None:
    """One round trip tests a pooled connection, begins its transaction and takes the role, where three would."""
    answer = connection.pgconn.exec_(f"BEGIN; {_assuming(current_actor())}".encode())
    if connection.pgconn.status != ConnStatus.OK:
        raise InvalidatePoolError
    if answer.status != ExecStatus.COMMAND_OK:
        raise psycopg.errors.error_from_result(answer)


@event.listens_for(Session, "after_begin")
def _assume_unless_begun(_session: Session, _transaction: SessionTransaction, connection: Connection) -> None:
    driver = connection.connection.driver_connection
    if not (driver and driver.pgconn.transaction_status == TransactionStatus.INTRANS):
        connection.exec_driver_sql(_assuming(current_actor()))


def _assuming(actor: Actor) -> str:
    return f"SET LOCAL ROLE chatmaestro_{Role(actor.role)}; SET LOCAL chatmaestro.actor = '{actor.id}'"
