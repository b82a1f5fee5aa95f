"""The usual LangChain recipe, without its store. Asked with a list of PDFs, it answers with its time."""

import json
import logging
import sys
import time

from langchain_community.document_loaders import PyPDFLoader
from langchain_huggingface import HuggingFaceEmbeddings
from langchain_text_splitters import RecursiveCharacterTextSplitter

logging.disable(logging.WARNING)
splitter = RecursiveCharacterTextSplitter(chunk_size=1000, chunk_overlap=200)
model = HuggingFaceEmbeddings(model_name="sentence-transformers/all-MiniLM-L6-v2")

for line in sys.stdin:
    started = time.perf_counter()
    pages = [page for path in json.loads(line) for page in PyPDFLoader(path).load()]
    vectors = model.embed_documents([chunk.page_content for chunk in splitter.split_documents(pages)])
    print(
        json.dumps({"seconds": time.perf_counter() - started, "pages": len(pages), "chunks": len(vectors)}), flush=True
    )
