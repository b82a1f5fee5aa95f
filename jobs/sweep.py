"""Puts right what crashes and lost messages leave behind. Every worker sweeps, and several may at once."""

import logging
from contextlib import suppress
from itertools import groupby
from operator import itemgetter

from sqlalchemy import text
from sqlalchemy.exc import OperationalError

from webapp import storage
from webapp.catalog import (
    blobs,
    failures,
    idempotency,
    leases,
    ownership,
    queue,
    recovery,
    sign_in,
    snapshots,
    switching,
    tallies,
    workers,
)
from webapp.catalog.database import clock, db
from webapp.catalog.leases import Lease, LeaseLost
from webapp.catalog.tables.jobs import Job

log = logging.getLogger(__name__)

WORKER_DIED = (
    "The worker died while it was working on this document. "
    "If that keeps happening, give the worker more memory, or split the file."
)


def sweep() -> None:
    """Frequent and cheap: takes back expired leases, and queues whatever is due and not queued."""
    for lease in recovery.expired_leases():
        with suppress(LeaseLost, OperationalError):
            _take_back(lease)
        db.session.rollback()
    due = recovery.due_jobs() + [("settle", document_id) for document_id in recovery.unsettled_documents()]
    waiting = queue.waiting() if due else set()
    for task, lost in groupby((each for each in due if each not in waiting), itemgetter(0)):
        queue.send(task, *map(itemgetter(1), lost))
    tallies.fold()
    db.session.commit()
    switching.advance()
    db.session.commit()


def _take_back(lease: Lease[Job]) -> None:
    # A frozen worker may hold the lock until Postgres ends its session. The other jobs need not wait for that.
    db.session.execute(text("SET LOCAL lock_timeout = '200ms'"))
    job = leases.hold(lease)
    if job.lease_expires_at and job.lease_expires_at < clock():
        log.warning("%s: its lease ran out", job.label)
        failures.try_again(job, WORKER_DIED)
        db.session.commit()


def tidy() -> None:
    """Reads whole tables, so it is done less often."""
    queue.send("settle", *recovery.littered_documents())
    idempotency.forget_old_keys()
    sign_in.forget_old_attempts()
    workers.forget()
    db.session.commit()
    while blobs.collect():
        db.session.commit()
    db.session.commit()


def scour() -> None:
    """Lists the whole store, so it is done rarely."""
    ownership.claim_store()
    blobs.adopt_strays()
    snapshots.remove_strays()
    storage.remove_abandoned_drafts()
