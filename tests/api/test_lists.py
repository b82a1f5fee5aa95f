from base64 import urlsafe_b64encode

import pytest

from tests.clients import ok, refusal


def test_pages_give_every_document_once_in_the_order_asked_for(admin):
    for title in "bEaDc":
        ok(admin.upload("A note.", title=title), 201)
    for sort, expected in {"": "cDaEb", "oldest": "bEaDc", "title": "abcDE", "title_desc": "EDcba"}.items():
        listed, after = "", ""
        while after is not None:
            page = ok(admin.get(f"/documents?limit=2&sort={sort}&after={after}"))
            listed, after = listed + "".join(each["title"] for each in page["items"]), page["next"]
        assert listed == expected
    assert admin.get("/documents?sort=size").status_code == 422


def test_words_in_a_title_are_only_words(admin):
    for title in ("100% Cotton", "1000 cotton_reels"):
        admin.upload("Text", title=title)
    found = {q: len(ok(admin.get("/documents", query_string={"q": q}))["items"]) for q in ("COTTON 100", "0%", "_")}
    assert found == {"COTTON 100": 2, "0%": 1, "_": 1}


@pytest.mark.parametrize(
    ("path", "place"), [("/documents", b"[1]"), ("/people", b'["\\u0000"]'), ("/audit", b"[99999999999999999999]")]
)
def test_a_made_up_cursor_is_refused(admin, path, place):
    assert refusal(admin.get(f"{path}?after={urlsafe_b64encode(place).decode()}")) == (422, "invalid_cursor")
