"""The Documents screen, its filters and its poll, at 100,000 generated documents against 1,000."""

import json
from base64 import urlsafe_b64encode
from contextlib import ExitStack

from tests.benchmarks import app, documents, visitors
from tests.benchmarks.documents import ABSENT_WORD, OLD_TAG, OLD_WORD, RARE_TAG, RARE_WORD
from tests.benchmarks.figures import Figure, as_long, seconds

SIZES = (100_000, 1_000)
REQUESTS_A_ROUND = 15

VIEWS = {
    "unfiltered": "",
    **{status: f"status={status}" for status in ("pending", "ready", "stale", "failed")},
    "needs attention": "needs_attention=true",
    "attachable": "attachable=true",
    "not attachable": "attachable=false",
    "retired": "retired=true",
    "a common tag": "tag=protocols",
    "a middling tag": "tag=wave-2",
    "a rare tag": f"tag={RARE_TAG}",
    "a tag of old documents": f"tag={OLD_TAG}",
    "a common word": "q=minutes",
    "a middling word": "q=consent",
    "a rare word": f"q={RARE_WORD}",
    "an absent word": f"q={ABSENT_WORD}",
    "a word of old documents": f"q={OLD_WORD}",
    "two words": "q=minutes+consent",
    "a tag, failed": "tag=protocols&status=failed",
    "a word, needs attention": "q=minutes&needs_attention=true",
    "a word, a tag, ready": "q=minutes&tag=protocols&status=ready",
    "oldest first": "sort=oldest",
    "by title": "sort=title",
    "by title, Z to A": "sort=title_desc",
    "a tag, by title": "tag=protocols&sort=title",
    "a word, by title": "q=minutes&sort=title",
    "stale, by title": "status=stale&sort=title",
    "a page half way down": "after={middle}",
}
# A reviewer's poll is left out: repeated this fast, it would only be handed the answer before.
WAYS = {"admin's page": ("admin", False), "admin's poll": ("admin", True), "reviewer's page": ("reviewer", False)}


class Library:
    def __init__(self, client, size):
        documents.seed(client.stack, size)
        self.people = {role: visitors.signed_in(client, role)[0] for role in ("admin", "reviewer")}
        [place] = client.sql("SELECT created_at, id FROM document ORDER BY created_at OFFSET %s LIMIT 1", size // 2)
        self.middle = urlsafe_b64encode(json.dumps(list(map(str, place))).encode()).decode()

    def get(self, view, role, poll):
        return self.people[role].get(f"/documents?{view.format(middle=self.middle)}", poll)


def measure(options):
    with ExitStack() as stacks:
        libraries = [Library(stacks.enter_context(app.running()), size) for size in SIZES]
        for name, view in VIEWS.items():
            yield compare(name, view, libraries, options.rounds)


def compare(name, view, libraries, rounds):
    """The worst of the ways to ask for it."""
    figures = []
    for way, how in WAYS.items():
        rows = {library.get(view, *how).count(b'<tr id="document-') for library in libraries}
        assert rows == {0 if ABSENT_WORD in view else 5 if RARE_TAG in view or RARE_WORD in view else 50}, (name, rows)
        turns = [[seconds(library.get, view, *how) for library in libraries] for _ in range(rounds * REQUESTS_A_ROUND)]
        figures.append(as_long(way, *zip(*turns, strict=True)))
    worst = max(figures, key=lambda figure: figure.value)
    detail = f"{worst.work}: {worst.detail}"
    return Figure(f"Documents at 100,000 against 1,000, {name}", worst.value, worst.unit, detail, at_most=1.5)
