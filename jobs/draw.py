"""Draws one page of an original, for a request that is waiting."""

from jobs import parser_process, readers
from webapp import page_images
from webapp.catalog import blobs
from webapp.faults import Failure, PassingFault


def draw(original_sha256: str, number: int, reply: str) -> None:
    try:
        with blobs.local_copy(original_sha256) as path:
            image = parser_process.call(readers.page_image, path, number)
    except (Failure, PassingFault):
        image = b""
    page_images.deliver(reply, image)
