"""100 reviewers keep the Documents screen open, while an admin adds the PDFs to 10,000 generated documents."""

import random
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from threading import Event

import psutil

from tests.benchmarks import app, documents, visitors
from tests.benchmarks.figures import Figure

LIBRARY = 10_000
#: What each reviewer is looking at. A quarter have a filter that nobody else has.
VIEWS = [
    *[""] * 55,
    *["status=pending", "needs_attention=true", "status=ready", "status=failed"] * 5,
    *(f"tag=project-{number:02}" for number in range(13)),
    *(f"q={word}" for word in ("minutes", "consent", "interview", "class", "value", "method", "2019", "name", "code")),
    *("sort=title", "sort=title_desc", "sort=oldest"),
]
# As in static/js/live.js.
MOVING_SECONDS, SLOWEST_SECONDS = 2, 15

#: They open the page over this long, before the ingest begins.
ARRIVING_SECONDS = 15

UNFINISHED = """
    SELECT 1
    FROM (SELECT status, not_before FROM extraction_job UNION ALL SELECT status, not_before FROM embedding_job) job
    WHERE status IN ('pending', 'running') AND not_before < now() + interval '1 hour' LIMIT 1
"""


def measure(options):
    with app.running() as client:
        app.warm_up(client)
        documents.seed(client.stack, LIBRARY)
        people = visitors.signed_in(client, "reviewer", len(VIEWS)) + visitors.signed_in(client, "admin")
        yield from during_ingest(client, people, sorted(options.pdfs.glob("*.pdf")))


def during_ingest(client, people, pdfs):
    over, chance = Event(), random.Random(0)
    with ThreadPoolExecutor(len(people)) as pool:
        views = zip(people, [*VIEWS, ""], strict=True)
        watching = [
            pool.submit(watch, person, view, chance.uniform(0, ARRIVING_SECONDS), over) for person, view in views
        ]
        try:
            time.sleep(ARRIVING_SECONDS + MOVING_SECONDS)
            psutil.cpu_percent()
            began = time.perf_counter()
            ingest(client, pdfs)
            ended, busy = time.perf_counter(), psutil.cpu_percent()
        finally:
            over.set()
    polls = [(took, failed) for each in watching for at, took, failed in each.result() if at >= began]
    times = [1000 * took for took, _ in polls]
    load = f"{len(polls):,} polls in {ended - began:.0f} s, with the cores {busy:.0f}% busy"
    yield Figure("100 reviewers polling during an ingest", sum(each for _, each in polls), "errors", load, at_most=0)
    spread = f"median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms"
    yield Figure("Their polls' 95th percentile", statistics.quantiles(times, n=20)[-1], "ms", spread, at_most=200)


def ingest(client, pdfs):
    added = [client.add(pdf.read_bytes(), pdf.name)["id"] for pdf in pdfs]
    deadline = time.monotonic() + app.PATIENCE_SECONDS
    while client.sql(UNFINISHED):
        assert time.monotonic() < deadline, client.stack.output
        time.sleep(0.5)
    assert client.sql("SELECT bool_and(attachable) FROM document WHERE id = ANY(%s::uuid[])", added) == [(True,)]


def watch(person, view, arrives_in, over):
    """When each poll began, how long it took, and whether it failed."""
    time.sleep(arrives_in)
    polls, delay, path = [], MOVING_SECONDS, f"/documents?{view}"
    person.get(path)
    while not over.wait(delay):
        began = time.perf_counter()
        try:
            answer = person.get(path, poll=True)
        except (AssertionError, HTTPException, OSError):
            answer = b""
            person.connection.close()
        polls.append((began, time.perf_counter() - began, b'<tr id="document-' not in answer))
        delay = MOVING_SECONDS if b'data-live="moving"' in answer else min(2 * delay, SLOWEST_SECONDS)
    return polls
