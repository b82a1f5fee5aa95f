"""One worker process: an RQ worker that keeps its model loaded, and threads that report and sweep."""

import logging
import os
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from types import FrameType

from flask import Flask
from redis import Redis, RedisError
from redis.client import Pipeline
from rq import Queue, SimpleWorker
from rq.exceptions import StopRequested
from rq.job import Job as Message
from rq.serializers import JSONSerializer
from rq.utils import now
from rq.worker import WorkerStatus
from sqlalchemy import Connection, event
from sqlalchemy.exc import DBAPIError, OperationalError

from jobs import sweep, task
from jobs.task import as_worker
from webapp.catalog import failures, leases, workers
from webapp.catalog.database import db
from webapp.catalog.leases import LeaseLost
from webapp.catalog.queue import QUEUES
from webapp.faults import PassingFault
from webapp.settings import settings

log = logging.getLogger(__name__)

NICENESS = 10
GRACE_SECONDS = 3
TIDY_SECONDS = 60
SCOUR_SECONDS = 6 * 3600

OUTAGES = (OperationalError, RedisError, PassingFault)


class Worker(SimpleWorker):
    """Does not fork, so the model stays loaded. Parsers have a process of their own."""

    max_connection_wait_time = 5.0

    def __init__(self, app: Flask) -> None:
        super().__init__(QUEUES, connection=Redis.from_url(settings().redis_url or ""), serializer=JSONSerializer)
        self.app = app
        self.stopping = False

    def request_stop(self, signum: int, frame: FrameType | None) -> None:
        """RQ would wait for the job in hand, however long it takes."""
        timer = threading.Timer(GRACE_SECONDS, self._leave_at_once)
        timer.daemon = True
        timer.start()
        self.stopping = True
        super().request_stop(signum, frame)  # type: ignore[no-untyped-call]

    def subscribe(self) -> None:
        """Nobody sends RQ's commands, and its listener floods the log while Redis is away."""

    def unsubscribe(self) -> None:
        pass

    def heartbeat(self, timeout: int | None = None, pipeline: Pipeline | None = None) -> None:
        """RQ beats five times a job. Once a minute keeps its record of this worker, which nobody reads, expiring."""
        if not self.last_heartbeat or now() - self.last_heartbeat > timedelta(minutes=1):
            super().heartbeat(timeout, pipeline)

    def execute_job(self, job: Message, queue: Queue) -> None:
        """Without RQ's own records of a job, which cost as much as embedding a note. Postgres keeps the true ones."""
        self.set_state(WorkerStatus.BUSY)
        self.connection.delete(job.key)
        try:
            job.func(*job.args)
        except Exception as error:
            self.report_error(job, error)

    def report_error(self, job: Message, error: Exception) -> None:
        if isinstance(error, OUTAGES):
            log.warning("%s(%s) will be tried again: %s", job.func_name, *job.args, _first_line(error))
        else:
            log.error("%s(%s) failed", job.func_name, *job.args, exc_info=error)

    def _leave_at_once(self) -> None:
        try:
            sign_off(self.app)
        finally:
            os._exit(0)


def work(app: Flask) -> None:
    """Until SIGINT or SIGTERM."""
    logging.getLogger("jobs").setLevel(logging.INFO)
    _give_way()
    with app.app_context():
        event.listen(db.engine, "engine_connect", _limit_idle_transactions)
        _every(settings().lease_seconds / 4, app, lambda: workers.report(_name()))
        _every(settings().sweep_seconds, app, sweep.sweep)
        _every(TIDY_SECONDS, app, sweep.tidy)
        _every(SCOUR_SECONDS, app, sweep.scour)
        try:
            _take_jobs(app)
        finally:
            sign_off(app)


def sign_off(app: Flask) -> None:
    """Hands back the jobs in hand."""
    with suppress(DBAPIError), as_worker(app):
        for lease in list(task.held):
            with suppress(LeaseLost):
                job = leases.hold(lease)
                log.info("%s: handed back, because this worker is stopping", job.label)
                failures.hand_back(job)
        workers.forget(_name())
        db.session.commit()


def _take_jobs(app: Flask) -> None:
    """RQ gives up when Redis goes away at the wrong moment. Starting it again here keeps the model loaded."""
    worker = None
    with suppress(StopRequested):
        while not (worker and worker.stopping):
            try:
                worker = Worker(app)
                worker.work(logging_level="WARNING")
            except RedisError as error:
                log.warning("Waiting for Redis: %s", _first_line(error))
                time.sleep(settings().sweep_seconds)


def _give_way() -> None:
    """To the web process, so that screens answer promptly while every core is at work."""
    os.nice(NICENESS)
    # Linux shares the processor out among sessions first, and `up` gives each process a session of its own.
    if os.getsid(0) == os.getpid():
        with suppress(OSError):
            Path("/proc/self/autogroup").write_text(str(NICENESS))


def _name() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


def _first_line(error: BaseException) -> str:
    return str(error).partition("\n")[0]


def _limit_idle_transactions(connection: Connection) -> None:
    """Has Postgres release the locks of a worker that froze in a transaction, about when its lease runs out."""
    if not connection.info.get("limited"):
        connection.exec_driver_sql(f"SET idle_in_transaction_session_timeout = '{max(settings().lease_seconds, 10)}s'")
        connection.commit()
        connection.info["limited"] = True


def _every(seconds: float, app: Flask, chore: Callable[[], None]) -> None:
    def repeat() -> None:
        while True:
            try:
                with as_worker(app):
                    chore()
                    db.session.commit()
            except OUTAGES as error:
                log.warning("Housekeeping will be tried again: %s", _first_line(error))
                time.sleep(min(seconds, TIDY_SECONDS))
                continue
            except Exception:
                log.exception("Housekeeping failed")
            time.sleep(seconds)

    threading.Thread(target=repeat, daemon=True).start()
