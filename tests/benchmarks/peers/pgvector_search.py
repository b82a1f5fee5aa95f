"""langchain-postgres's PGVector, set up as its guide shows. Answers a search with its seconds and what it found."""

import json
import sys
import time

from langchain_core.embeddings import FakeEmbeddings
from langchain_postgres import PGVector

# It is given each query's vector, so it never calls its embedder.
store = PGVector(embeddings=FakeEmbeddings(size=384), collection_name="library", connection=sys.argv[1], use_jsonb=True)

for line in sys.stdin:
    asked = json.loads(line)
    fence = {"document_id": {"$in": asked["document_ids"]}}
    started = time.perf_counter()
    found = store.similarity_search_with_score_by_vector(asked["vector"], k=10, filter=fence)
    seconds = time.perf_counter() - started
    print(json.dumps({"seconds": seconds, "texts": [passage.page_content for passage, _ in found]}), flush=True)
