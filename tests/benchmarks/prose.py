"""Real words for the documents that benchmarks make."""

import pypdfium2


def words(folder):
    """Those of the English pages of the folder's PDFs, without numbers and symbols. Other text has more tokens."""
    pages = []
    for file in sorted(folder.glob("*.pdf")):
        with pypdfium2.PdfDocument(file) as pdf:
            pages += (page.get_textpage().get_text_bounded().split() for page in pdf)
    found = (word for page in pages if page.count("the") > len(page) / 50 for word in page)
    return [word for word in found if word.isascii() and word.rstrip(".,").isalpha()]


def pieces(words, count, length):
    """Evenly spaced stretches, no two alike. They overlap only if the words are too few."""
    step = (len(words) - length) // count
    assert step > 0, "The PDFs have too few words."
    return [" ".join(words[start : start + length]) for start in range(0, count * step, step)]
