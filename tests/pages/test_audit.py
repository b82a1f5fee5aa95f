import re

from tests.clients import ok
from webapp import RESOURCES
from webapp.pages.audit import DEEDS


def test_the_log_reads_as_sentences(admin, browser_as):
    document = admin.ingest("Tides.", "tides.txt")
    run = admin.start_run(document, name="Pilot")
    ok(admin.post(f"/runs/{run['id']}/finish"))
    words = " ".join(re.sub("<[^>]+>", " ", browser_as("admin").get("/audit").text).split())
    assert "admin token finished the run Pilot" in words
    assert "admin token added the document tides.txt" in words
    studies = ok(admin.get("/audit?topic=studies"))["items"]
    assert [event["action"] for event in studies] == ["run.finish", "run.start", "experiment.create"]


def test_every_action_that_is_recorded_has_its_words():
    sources = "".join(file.read_text() for folder in ("webapp", "jobs") for file in (RESOURCES / folder).rglob("*.py"))
    recorded = set(re.findall(r'audit\.record\(\s*"([\w.]+)"', sources))
    assert len(recorded) > 40
    assert recorded <= DEEDS.keys()
