"""Tesseract: its languages, its time-outs and its errors."""

import atexit
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from subprocess import PIPE, Popen
from tempfile import TemporaryFile

import pytesseract
from PIL import Image

from webapp.faults import Failure, PassingFault
from webapp.settings import settings

LANGUAGES = {
    "af": "afr", "ar": "ara", "be": "bel", "bg": "bul", "bn": "ben", "ca": "cat", "cs": "ces", "cy": "cym",
    "da": "dan", "de": "deu", "el": "ell", "en": "eng", "es": "spa", "et": "est", "eu": "eus", "fa": "fas",
    "fi": "fin", "fr": "fra", "ga": "gle", "gl": "glg", "he": "heb", "hi": "hin", "hr": "hrv", "hu": "hun",
    "id": "ind", "is": "isl", "it": "ita", "ja": "jpn", "kk": "kaz", "ko": "kor", "la": "lat", "lt": "lit",
    "lv": "lav", "mk": "mkd", "mr": "mar", "ms": "msa", "ne": "nep", "nl": "nld", "nn": "nor", "no": "nor",
    "pl": "pol", "pt": "por", "ro": "ron", "ru": "rus", "sk": "slk", "sl": "slv", "sq": "sqi", "sv": "swe",
    "sw": "swa", "ta": "tam", "th": "tha", "tr": "tur", "uk": "ukr", "ur": "urd", "vi": "vie",
}  # fmt: skip
SCRIPTS = {
    "Arabic": "ara", "Armenian": "hye", "Bengali": "ben", "Cyrillic": "rus", "Devanagari": "hin", "Fraktur": "frk",
    "Georgian": "kat", "Greek": "ell", "Han": "chi_sim+chi_tra", "Hangul": "kor", "Hebrew": "heb",
    "Japanese": "jpn", "Kannada": "kan", "Katakana": "jpn", "Hiragana": "jpn", "Korean": "kor", "Malayalam": "mal",
    "Tamil": "tam", "Telugu": "tel", "Thai": "tha",
}  # fmt: skip
# Tesseract looks for a fixed pitch to cut words into letters by, though its network reads them whole.
NO_PITCH_TEST = ("-c", "textord_all_prop=1")

# Its own threads make a page several times slower. Pages are spread over workers instead.
os.environ["OMP_THREAD_LIMIT"] = "1"


@dataclass(frozen=True)
class Word:
    text: str
    confidence: float
    paragraph: tuple[int, int]
    line: int
    top: int


class _Reader:
    """One Tesseract that reads page after page, since starting it takes a sixth as long as a page does."""

    def __init__(self, languages: str) -> None:
        self.languages = languages
        with ExitStack() as stack:
            # Files with no name, so that a killed worker leaves none behind.
            self.page, self.blank, self.log = (stack.enter_context(TemporaryFile(buffering=0)) for _ in range(3))
            Image.new("L", (8, 8), "white").save(self.blank, "TIFF")
            command = ["tesseract", "-", "-", "-l", languages, *NO_PITCH_TEST, "-c", "stream_filelist=1", "tsv"]
            images = [self.page.fileno(), self.blank.fileno()]
            self.process = stack.enter_context(
                Popen(command, stdin=PIPE, stdout=PIPE, stderr=self.log, pass_fds=images, encoding="utf-8")
            )
            stack.callback(self.process.kill)
            assert self.process.stdin
            self.input = self.process.stdin.fileno()
            self.close = stack.pop_all().close

    def rows(self, image: Image.Image) -> Iterator[list[str]]:
        """Nothing marks the end of a page's rows, so a blank page follows it."""
        self.page.seek(0)
        self.page.truncate()
        image.save(self.page, "TIFF", compression="raw")
        names = f"/dev/fd/{self.page.fileno()}\n/dev/fd/{self.blank.fileno()}\n"
        with suppress(BrokenPipeError):
            os.write(self.input, names.encode())
        pages = 0
        for row in self.process.stdout or ():
            pages += row.startswith("1\t")
            if pages == 2:
                return
            yield row.removesuffix("\n").split("\t")
        self.log.seek(0)
        raise pytesseract.TesseractError(self.process.wait(), self.log.read()[-200:].decode(errors="replace").strip())


_reader: _Reader | None = None


def installed(languages: str) -> bool:
    with _running():
        return set(languages.split("+")) <= set(pytesseract.get_languages()) - {"osd"}


def words(image: Image.Image, languages: str) -> list[Word]:
    """The parser's own time limit applies, and ends Tesseract with it."""
    global _reader
    if _reader and (_reader.languages != languages or _reader.process.poll() is not None):
        stop()
    try:
        with _running():
            _reader = _reader or _Reader(languages)
            rows = [row for row in _reader.rows(image) if row[0] == "5" and row[11].strip()]
    except BaseException:
        stop()
        raise
    return [Word(row[11], float(row[10]), (int(row[2]), int(row[3])), int(row[4]), int(row[7])) for row in rows]


@atexit.register
def stop() -> None:
    global _reader
    reader, _reader = _reader, None
    if reader:
        reader.close()


def orientation(image: Image.Image) -> tuple[int, str] | None:
    """The clockwise turn that sets the page upright, and its script. None if there is too little text to tell."""
    # So that a worker never holds the memory of two.
    stop()
    # pytesseract hands the image over in this format, and its default, PNG, is slow to write.
    image.format = "PPM"
    with _running():
        try:
            found = pytesseract.image_to_osd(
                image,
                config="-c min_characters_to_try=10",
                output_type=pytesseract.Output.DICT,
                timeout=settings().max_parser_seconds,
            )
        except pytesseract.TesseractError:
            return None
    return found["rotate"], found["script"]


@contextmanager
def _running() -> Iterator[None]:
    try:
        yield
    except (pytesseract.TesseractNotFoundError, FileNotFoundError) as error:
        raise PassingFault("OCR needs Tesseract, which is not on this worker's PATH. Restart the worker.") from error
    except pytesseract.TesseractError as error:
        raise PassingFault(f"Tesseract stopped on a page ({error.message[:200]}). Try again.") from error
    except RuntimeError as error:
        raise Failure("OCR of one page took longer than the limit (CHATMAESTRO_MAX_PARSER_SECONDS).") from error
