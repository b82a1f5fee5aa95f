from uuid import uuid4

import pytest

from tests import samples
from tests.clients import ok, refusal


def results(admin, action, *documents, **options):
    body = {"action": action, "document_ids": [each["id"] for each in documents], **options}
    return [each["code"] or each["result"] for each in ok(admin.post("/documents/bulk", body))["outcomes"]]


def test_each_document_has_its_own_outcome_and_a_refusal_stops_no_other(admin, owner):
    broken = admin.ingest(samples.text_pdf("A page.")[:200], "broken.pdf")
    tides, bread = admin.ingest("Tides.", tags="sea,old"), admin.ingest("Bread.")
    gone, study = {"id": str(uuid4())}, admin.experiment(bread)

    assert results(admin, "tag", gone, tides, bread, bread, tags="sea") == ["document_not_found", "unchanged", "done"]
    assert results(admin, "untag", tides, bread, tags=["old"]) == ["done", "unchanged"]
    assert [admin.document(each)["tags"] for each in (tides, bread)] == [["sea"], ["sea"]]
    assert results(admin, "retire", tides) + results(admin, "retire", tides) == ["done", "unchanged"]
    refused = "document_not_attachable"
    assert results(admin, "attach", broken, tides, bread, experiment_id=study["id"]) == [refused, refused, "unchanged"]
    assert results(admin, "unretire", tides, bread) == ["done", "unchanged"]
    assert results(admin, "attach", tides, experiment_id=study["id"]) == ["done"]
    assert results(admin, "retry", tides, broken) == ["unchanged", "done"]
    assert admin.document(broken)["extraction_status"] == "pending"
    assert results(admin, "refetch", tides) == ["unchanged"]
    assert results(admin, "decommission", tides, broken) == ["document_attached", "done"]
    assert owner.execute("SELECT count(*) FROM document").fetchone() == (2,)


def test_a_document_with_too_many_tags_is_refused_alone(admin):
    full, bare = ok(admin.upload("Full.", tags=",".join(map(str, range(50)))), 201), ok(admin.upload("Bare."), 201)
    assert results(admin, "tag", full, bare, tags="more") == ["invalid_request", "done"]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ({"action": "tag", "tags": " , "}, (422, "invalid_request")),
        ({"action": "attach"}, (422, "invalid_request")),
        ({"action": "attach", "experiment_id": "00000000-0000-4000-8000-000000000000"}, (404, "experiment_not_found")),
        (
            {"action": "retire", "document_ids": ["00000000-0000-4000-8000-000000000000"] * 1001},
            (422, "invalid_request"),
        ),
    ],
)
def test_a_request_that_makes_no_sense_is_refused_whole(admin, body, expected):
    assert refusal(admin.post("/documents/bulk", {"document_ids": [str(uuid4())]} | body)) == expected
