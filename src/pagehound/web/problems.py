"""Errors as the API reports them."""

import msgspec
from msgspec import Struct
from starlette.responses import Response

from pagehound.errors import ConfigError, PageError, PagehoundError, UsageError


class Fault(Struct):
    kind: str
    message: str
    path: list[str | int] = []
    """Leads to the setting at fault."""


class ErrorReply(Struct):
    error: Fault


class Refusal(PagehoundError):
    def __init__(self, status: int, kind: str, message: str, *path: str) -> None:
        super().__init__(message)
        self.path = path
        self.status = status
        self.kind = kind


def not_found(what: str) -> Refusal:
    return Refusal(404, "not_found", f"there is no {what}")


def taken(what: str, name: str) -> Refusal:
    return Refusal(409, "taken", f"there is already a {what} named {name!r}; choose another name", "name")


def explained(error: PagehoundError) -> tuple[int, Fault]:
    """An HTTP status, and the fault. A page that fails is no fault of the server's."""
    if isinstance(error, Refusal):
        return error.status, Fault(error.kind, str(error), list(error.path))
    if isinstance(error, ConfigError):
        line = f"line {error.line}: " if error.line else ""
        return 422, Fault("settings", line + error.message, list(error.path))
    if isinstance(error, PageError):
        return 422, Fault(error.kind, error.message)
    if isinstance(error, UsageError):
        return 409, Fault("usage", str(error))
    return 503, Fault("unavailable", str(error))


def as_json(error: PagehoundError) -> Response:
    status, fault = explained(error)
    return Response(msgspec.json.encode(ErrorReply(fault)), status, media_type="application/json")
