"""Real words for the documents that benchmarks make."""

import pypdfium2


def words(folder):
    """Those of the folder's PDFs, in order, without the numbers and symbols."""
    found = []
    for file in sorted(folder.glob("*.pdf")):
        with pypdfium2.PdfDocument(file) as pdf:
            found += (word for page in pdf for word in page.get_textpage().get_text_bounded().split())
    return [word for word in found if word.isascii() and word.rstrip(".,").isalpha()]


def pieces(words, count, length):
    """Evenly spaced stretches, no two alike. They overlap only if the words are too few."""
    step = (len(words) - length) // count
    assert step > 0, "The PDFs have too few words."
    return [" ".join(words[start : start + length]) for start in range(0, count * step, step)]
