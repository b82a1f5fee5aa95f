import html
import re

import pytest

from tests import samples
from webapp.pages import viewer


def prose(response):
    shown = re.search(r'<div class="prose"[^>]*>(.*?)</div>', response.text, re.DOTALL)[1]
    return re.sub("<[^>]+>", "", shown).strip()


def test_text_is_paged_by_unit_and_a_number_past_the_end_gives_the_last(admin, browser_as):
    document = admin.ingest(samples.text_pdf("The tide rises at dawn.", "", "The tide falls at dusk."), "tides.pdf")
    path, browser = f"/documents/{document['id']}", browser_as("runner")
    assert [prose(browser.get(f"{path}?unit={unit}")) for unit in ("x", 2, 3, 99)] == [
        "The tide rises at dawn.",
        "This page has no text.",
        "The tide falls at dusk.",
        "The tide falls at dusk.",
    ]


def test_a_passage_is_found_and_marked_by_its_bytes(admin, browser_as, monkeypatch):
    monkeypatch.setattr(viewer, "PART_BYTES", 64)
    filler = "Crème brûlée. " * 10
    document = admin.ingest(f"# Één\n\nÀ côté.\n\n# Twee\n\n{filler}The naïve tide rises. {filler}", "a.md")
    passage = "The naïve tide rises.".encode()
    start, browser = admin.text(document).encode().index(passage), browser_as("reviewer")
    for unit in ("unit=2&", ""):
        page = browser.get(f"/documents/{document['id']}?{unit}from={start}&to={start + len(passage)}")
        assert re.findall("<mark>(.*?)</mark>", page.text) == [passage.decode()]


@pytest.mark.parametrize("text", ["Tides rise and fall. " * 9, "潮が満ちて引く。" * 9], ids=["words", "no gaps"])
def test_a_long_unit_comes_in_parts_that_lose_nothing(admin, browser_as, monkeypatch, text):
    monkeypatch.setattr(viewer, "PART_BYTES", 64)
    browser = browser_as("reviewer")
    pages = [browser.get(f"/documents/{admin.ingest(text)['id']}")]
    while following := re.search(r'rel="next" href="([^"]+)"', pages[-1].text):
        pages.append(browser.get(html.unescape(following[1])))
    assert len(pages) > 2
    assert "".join(map(prose, pages)).replace(" ", "") == text.replace(" ", "")


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("ports.csv", "port,depth\n" + "".join(f"Port {n},{n}\n" for n in range(40)), "<th>port</th>"),
        ("code.md", "```\n" + "".join(f"depth = {n}\n" for n in range(60)) + "```", "<pre>"),
    ],
    ids=["table", "code"],
)
def test_a_part_that_begins_inside_a_block_shows_that_block(admin, browser_as, monkeypatch, name, text, expected):
    monkeypatch.setattr(viewer, "PART_BYTES", 200)
    page = browser_as("runner").get(f"/documents/{admin.ingest(text, name)['id']}?part=2")
    assert ("part 2 of" in page.text, expected in page.text, "|" in prose(page)) == (True, True, False)
