"""An admin who adds and replaces documents under live runs, and remembers what the app has promised."""

import time
from itertools import count
from uuid import uuid4

import httpx2

from tests import samples
from tests.end_to_end.live import Live

PATIENCE_SECONDS = 300
TOPICS = ["tides", "bread", "ferries", "orchards", "glaciers", "violins", "beehives", "bridges"]
KINDS = ["note", "pages", "address", "scan", "pages", "broken", "address", "note"]


class Traffic:
    def __init__(self, stack, site, random):
        self.client, self.site, self.random = Live(stack), site, random
        self.numbers = count(1000)
        #: For each accepted document, the number in its latest source. None if that source is unreadable.
        self.expected = {}
        #: For each run, its query and the results that it first gave.
        self.runs = {}
        self.live_runs = []
        self.replacements = self.searches = 0

    def call(self, method, path, **options):
        """Tries until the app answers, as a careful client would. Only an outage may refuse it."""
        deadline, headers = time.monotonic() + PATIENCE_SECONDS, {"Idempotency-Key": str(uuid4())}
        while True:
            try:
                response = self.client.request(method, path, headers=headers, **options)
                if response.status_code != 503:
                    assert response.status_code < 500, (method, path, response.text)
                    return response
                trouble = response.text
            except httpx2.TransportError as error:
                trouble = error
            assert time.monotonic() < deadline, (method, path, trouble)
            time.sleep(0.2)

    def json(self, method, path, **options):
        response = self.call(method, path, **options)
        assert response.is_success, (method, path, response.text)
        return response.json()

    def add(self, kind):
        number, source = self._source(kind)
        document_id = self.json("POST", "/documents", **source)["id"]
        self.expected[document_id] = number
        return document_id

    def replace(self, document_id):
        number, source = self._source(self.random.choice(["note", "note", "pages", "address"]))
        self.json("PUT", f"/documents/{document_id}/source", **source)
        self.expected[document_id] = number
        self.replacements += 1

    def start_run(self):
        attachable = sorted(each["id"] for each in self.json("GET", "/documents?attachable=true&limit=30")["items"])
        picked = self.random.sample(attachable, min(5, len(attachable)))
        experiment = self.json("POST", "/experiments", json={"name": "Trial"})
        run = self.json("POST", f"/experiments/{experiment['id']}/runs", json={"document_ids": picked})
        query = f"what is recorded about {self.random.choice(TOPICS)}?"
        self.runs[run["id"]] = (query, self._search(run["id"], query))
        assert self.runs[run["id"]][1]
        self.live_runs.append((run["id"], picked))

    def finish_run(self):
        run_id, _ = self.live_runs.pop(0)
        # An earlier try may have gone through, and its answer been lost.
        self.call("POST", f"/runs/{run_id}/finish")
        assert self.json("GET", f"/runs/{run_id}")["status"] == "finished"

    def check_run(self, run_id):
        query, first = self.runs[run_id]
        now = self._search(run_id, query)
        assert now == first, f"The results of run {run_id} have moved, from {first} to {now}."

    def one_round(self, number):
        self.add(KINDS[number % len(KINDS)])
        pinned = [each for _, picked in self.live_runs for each in picked]
        self.replace(self.random.choice(pinned if number % 2 else list(self.expected)))
        self.check_run(self.random.choice(list(self.runs)))
        if number % 4 == 3:
            self.start_run()
            if len(self.live_runs) > 2:
                self.finish_run()

    def _search(self, run_id, query):
        self.searches += 1
        return self.json("POST", f"/runs/{run_id}/search", json={"query": query, "mode": "hybrid"})["results"]

    def _source(self, kind):
        number = next(self.numbers)
        lines = [f"Entry {number} records the {self.random.choice(TOPICS)} of day {day}." for day in range(36)]
        match kind:
            case "address":
                page = f"<html><body><p>{lines[0]}</p></body></html>"
                return number, {"json": {"source": self.site.serve(f"/{number}", page)}}
            case "pages":
                file = ("pages.pdf", samples.text_pdf(*lines))
            case "scan":
                file = ("scan.pdf", samples.scanned_pdf(*lines[:3]))
            case "broken":
                number, file = None, ("broken.pdf", samples.text_pdf(lines[0])[:300])
            case _:
                file = ("note.txt", lines[0].encode())
        return number, {"files": {"file": file}}
