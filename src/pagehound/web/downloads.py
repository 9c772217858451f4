"""Records as a file to download."""

import re
import tempfile
from collections.abc import Iterable, Iterator
from typing import IO, Literal
from urllib.parse import quote

from starlette.responses import Response, StreamingResponse

from pagehound.export import Output, write_appended
from pagehound.record import Layout, Record

Format = Literal["csv", "xlsx", "json", "jsonl", "tsv", "xml", "csv_full", "tsv_full", "csv_simple", "tsv_simple"]
"""A `-` may stand for the `_`."""

MEDIA_TYPES = {
    "csv": "text/csv",
    "tsv": "text/tab-separated-values",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "json": "application/json",
    "jsonl": "application/jsonl",
    "xml": "application/xml",
    "yaml": "application/yaml",
}


def download(name: str, records: Iterable[Record], layout: Layout, format: Format, group: str | None) -> Response:
    """It is written whole before any of it is sent, so that a failure is an error and never a short file."""
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the response closes it
    try:
        write_appended(None, records, layout, Output(format.replace("_", "-"), group), file)
    except BaseException:
        file.close()
        raise
    extension = format.partition("_")[0]
    headers = attachment(name, extension) | {"Content-Length": str(file.tell())}
    return StreamingResponse(_chunks(file), media_type=MEDIA_TYPES[extension], headers=headers)


def attachment(name: str, extension: str) -> dict[str, str]:
    stem = re.sub(r"[^\w.-]+", "-", name).strip("-.") or "export"
    return {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(stem)}.{extension}"}


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while chunk := file.read(1 << 18):
            yield chunk
