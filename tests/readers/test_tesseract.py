import psutil
import pytest

from jobs.readers import tesseract
from tests.samples import page_image
from webapp.faults import PassingFault


@pytest.fixture(autouse=True)
def fresh():
    tesseract.stop()
    yield
    tesseract.stop()


def read(text, languages="eng"):
    return tesseract.words(page_image(text), languages)


def running():
    return [child for child in psutil.Process().children() if child.name() == "tesseract"]


def test_one_process_reads_page_after_page_and_none_affects_the_next():
    first = read("Send the timber by the river.", "deu+eng")
    started = running()
    assert [word.text for word in read("Die Tanne steht am Ufer.", "deu+eng")][-1] == "Ufer."
    assert read("", "deu+eng") == []
    assert read("Send the timber by the river.", "deu+eng") == first
    assert (len(first), len(started), running()) == (6, 1, started)


def test_a_tesseract_that_died_between_pages_is_replaced():
    first = read("Send the timber.")
    [process] = running()
    process.kill()
    process.wait()
    assert read("Send the timber.") == first


def test_a_tesseract_that_stops_says_why_and_the_next_page_is_read():
    with pytest.raises(PassingFault, match="Could not initialize"):
        read("Send the timber.", "klingon")
    assert len(read("Send the timber.")) == 3


def test_a_missing_tesseract_is_named(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(PassingFault, match="not on this worker's PATH"):
        read("Send the timber.")
