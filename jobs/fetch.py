"""Downloads a document's web address."""

from tempfile import TemporaryFile

from jobs.download import download
from jobs.task import report, task
from webapp.catalog import extraction
from webapp.catalog.leases import Lease
from webapp.catalog.sources import Upload
from webapp.catalog.tables.jobs import ExtractionJob


@task(ExtractionJob, "fetch")
def fetch(job: ExtractionJob, lease: Lease[ExtractionJob]) -> None:
    address = job.document.source
    report(lease)
    with TemporaryFile() as file:
        name = download(address, file)
        extraction.record_download(lease, Upload(name or "download", file))
