"""Searches a run and the whole library, at 100,000 passages and at 1,000,000, and the run beside langchain-postgres.

Our time is a whole HTTP request, with the run's log. The peer's is one call inside its own process.
"""

import json
import time
from collections import defaultdict
from uuid import UUID

from jobs.embedded.postgres import APP
from tests.benchmarks import app, invented, library, peer
from tests.benchmarks.figures import as_fast, as_long

# Documents of 100 passages. Each range is spread evenly through the one before.
LARGE, SMALL, RUN = (range(step, 10_001, step) for step in (1, 10, 100))
RUN_IDS = [str(UUID(library.document_id(number))) for number in RUN]
QUERIES = [invented.query(number) for number in RUN[:20]]

OUR_ROWS = """
    COPY (
        SELECT gen_random_uuid()::text, '{collection}'::uuid, vector, chunk_text,
            jsonb_build_object('document_id', p.document_id)
        FROM embedding e JOIN embedding_set s ON s.id = e.embedding_set_id JOIN publication p ON p.id = s.publication_id
        ORDER BY e.embedding_set_id, e.position
    ) TO STDOUT (FORMAT binary)
"""
ITS_ROWS = "COPY langchain_pg_embedding (id, collection_id, embedding, document, cmetadata) FROM STDIN (FORMAT binary)"


def measure(options):
    with app.running() as small, app.running() as large:
        library.seed(small.stack, SMALL)
        library.seed(large.stack, LARGE)
        url = library.server(small.stack).provide("peer").replace("postgresql:", "postgresql+psycopg:")
        with peer.started("pgvector_search.py", url) as ask:
            copy_to_peer(small.stack, ask)
            yield from compare(Searcher(small), Searcher(large), ask, options.rounds)


def compare(small, large, ask, rounds):
    # A first round is not counted. In it, each run embeds the queries and logs their vectors, which it then reuses.
    take_turns(small, large, ask, defaultdict(list))
    times = defaultdict(list)
    for _ in range(rounds):
        take_turns(small, large, ask, times)
    for mode, target in (("semantic", 3), ("hybrid", 1)):
        work = f"{mode} search in a run of 10,000 passages"
        ours = times[small, mode]
        yield as_fast(f"{work}, beside langchain-postgres's semantic", ours, times["peer"], at_least=target)
        yield as_long(f"{work}, in a library of 1,000,000 beside 100,000", times[large, mode], ours, at_most=1.3)
    work = "hybrid search of a whole library, 1,000,000 passages beside 100,000"
    yield as_long(work, times[large, "library"], times[small, "library"], at_most=10)


def take_turns(small, large, ask, times):
    for query in QUERIES:
        found = {}
        for mode in ("semantic", "hybrid"):
            for side in (small, large):
                seconds, found[side, mode] = side.in_run(query, mode)
                times[side, mode].append(seconds)
            assert found[small, mode] == found[large, mode]
        theirs = ask({"vector": small.logged_vector(query), "document_ids": RUN_IDS})
        times["peer"].append(theirs["seconds"])
        assert theirs["texts"] == found[small, "semantic"]
    for query in QUERIES:
        for side in (small, large):
            times[side, "library"].append(side.in_library(query)[0])


class Searcher:
    """Starts a run, and searches it with the run's key. The library is searched with a runner's token."""

    def __init__(self, client):
        self.client = client
        self.runner = self._post("/tokens", name="runner", role="runner")["secret"]
        experiment = self._post("/experiments", name="Study")
        self.run = self._post(f"/experiments/{experiment['id']}/runs", document_ids=RUN_IDS)["id"]
        self.key = self._post(f"/runs/{self.run}/keys", name="agent")["secret"]

    def in_run(self, query, mode):
        return self._search(f"/runs/{self.run}/search", self.key, query, mode)

    def in_library(self, query):
        return self._search("/library/search", self.runner, query, "hybrid")

    def logged_vector(self, query):
        logged = "SELECT vector::text FROM run_query WHERE run_id = %s AND query = %s LIMIT 1"
        return json.loads(self.client.sql(logged, self.run, query)[0][0])

    def _search(self, path, secret, query, mode):
        headers = {"Authorization": f"Bearer {secret}"}
        started = time.perf_counter()
        answer = self.client.post(path, json={"query": query, "mode": mode}, headers=headers).raise_for_status().json()
        seconds = time.perf_counter() - started
        assert (answer["coverage"]["state"], len(answer["results"])) == ("complete", 10)
        return seconds, [result["text"] for result in answer["results"]]

    def _post(self, path, **body):
        return self.client.post(path, json=body).raise_for_status().json()


def copy_to_peer(stack, ask):
    """Writes the rows that its `add_embeddings` would, in a fraction of the time."""
    assert ask({"vector": [1] * invented.DIMENSIONS, "document_ids": RUN_IDS})["texts"] == []
    with library.server(stack).as_superuser(APP) as ours, library.server(stack).as_superuser("peer") as theirs:
        (collection,) = theirs.execute("SELECT uuid FROM langchain_pg_collection").fetchone()
        with ours.cursor().copy(OUR_ROWS.format(collection=collection)) as rows, theirs.cursor().copy(ITS_ROWS) as copy:
            for row in rows:
                copy.write(row)
        theirs.execute("VACUUM ANALYZE")
        theirs.execute("CHECKPOINT")
