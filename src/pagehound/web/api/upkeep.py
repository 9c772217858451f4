"""Backups. They hold the store's secrets, so they stay on the server."""

from datetime import UTC, datetime

from msgspec import Struct

from pagehound.errors import StoreError
from pagehound.web.api.paging import PREFIX
from pagehound.web.routing import Call, Routes

route = Routes(PREFIX)


class Backup(Struct):
    file: str


@route("POST", "/backups")
def back_up(call: Call) -> Backup:
    """Write a whole copy of the store into the server's output folder."""
    folder = call.service.remote.limits.output / "backups"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise StoreError(f"cannot make {folder}: {error.strerror}") from None
    file = folder / f"pagehound-{datetime.now(UTC):%Y-%m-%d-%H%M%S-%f}.db"
    call.service.hound.backup(file)
    return Backup(str(file))
