"""A long scan: how long a note waits behind it, and how much memory it takes."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil

from tests.benchmarks import app, scans
from tests.benchmarks.figures import Figure, seconds, spread

PAGES = 400
SECONDS_BETWEEN_NOTES = 15
MB = 1e6


def measure(options):
    content = scans.bound(list(scans.pages_of(options.scans)), PAGES)
    with app.running() as client, ThreadPoolExecutor(1) as watcher:
        scan = client.add(content, "scan.pdf")
        peak = watcher.submit(_peak_of_a_worker, client, scan)
        waits = []
        while client.document(scan)["extraction_status"] == "pending":
            waits.append(seconds(_await_a_note, client, len(waits)))
            time.sleep(SECONDS_BETWEEN_NOTES)
        assert client.settled(scan)["completeness"] == "complete"
        work = f"The slowest of {len(waits)} notes added behind a {PAGES}-page scan, upload to attachable"
        yield Figure(work, max(waits), "s", f"median {spread(waits)}", at_most=10)
        yield Figure("A worker's peak on that scan, with its parser and Tesseract", peak.result(), "MB", at_most=600)


def _await_a_note(client, number):
    assert client.settled(client.add(f"Note {number} was added behind the scan.".encode()))["attachable"]


def _peak_of_a_worker(client, scan):
    """Resident memory, sampled until the scan is attachable. Pages that the processes share count in each."""
    workers, peak = [psutil.Process(pid) for pid in client.stack.pids("worker")], 0
    while not (now := client.document(scan))["attachable"] and now["extraction_status"] != "failed":
        for _ in range(20):
            with suppress(psutil.NoSuchProcess):
                families = ([worker, *worker.children(recursive=True)] for worker in workers)
                peak = max(peak, *(sum(each.memory_info().rss for each in family) for family in families))
            time.sleep(0.1)
    return peak / MB
