"""A folder of PDFs, from the first upload until all are attachable."""

from tests.benchmarks import app, embedder, peer
from tests.benchmarks.figures import as_fast, as_long, seconds


def measure(options):
    files = sorted(options.pdfs.glob("*.pdf"))
    ours, theirs, alone, single = [], [], [], []
    with peer.started("langchain_ingest.py") as langchain:
        langchain([str(min(files, key=lambda file: file.stat().st_size))])
        for _ in range(options.rounds):
            # A new library each time, since the app does no work twice for the same bytes.
            with app.running() as client:
                ours.append(_seconds_to_ingest(client, files))
                [(pages,)] = client.sql("SELECT sum(unit_count) FROM rendition")
                passages = [text for (text,) in client.sql("SELECT chunk_text FROM embedding")]
                alone.append(embedder.seconds_alone(client, passages))
            answer = langchain([str(file) for file in files])
            assert answer["pages"] == pages
            theirs.append(answer["seconds"])
            with app.running(CHATMAESTRO_WORKERS=1) as client:
                single.append(_seconds_to_ingest(client, files))
    work = f"{len(files)} PDFs ({pages} pages, {len(passages)} passages), upload to attachable"
    yield as_fast(f"{work}, beside LangChain ({answer['chunks']} chunks, 32-bit)", ours, theirs, at_least=2.5)
    yield as_long("The same, beside our embedder alone", ours, alone, at_most=1.3)
    yield as_fast("The same with a worker on each core, beside one worker", ours, single)


def _seconds_to_ingest(client, files):
    def ingest():
        for file in files:
            client.add(file.read_bytes(), file.name)
        app.await_all(client)

    app.warm_up(client)
    return seconds(ingest)
