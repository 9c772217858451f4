"""Bringing watches over from another tool."""

from msgspec import Struct

from pagehound.importers.report import ImportReport
from pagehound.pipeline.job import Job
from pagehound.web import jobs
from pagehound.web.api.paging import PREFIX
from pagehound.web.routing import Call, Routes

route = Routes(PREFIX)


class Upload(Struct, frozen=True, kw_only=True):
    name: str = ""
    """The file's name, for error messages."""
    dry_run: bool = False


@route("POST", "/imports")
def import_watches(call: Call, query: Upload, body: bytes) -> ImportReport:
    """Create watches from another tool's file, which is the body, and say what came over."""
    service = call.service
    arguments = service.database.location, service.remote.limits, body, query.name, query.dry_run
    report: ImportReport = service.workers.run(Job(jobs.import_upload, arguments))
    return report
