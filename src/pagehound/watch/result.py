"""What a check found."""

from typing import Any, Literal

import msgspec
from msgspec import Struct

from pagehound.record import Change, Failure

Outcome = Literal["first", "unchanged", "changed", "failed"]


class CheckResult(Struct):
    watch: str
    url: str
    outcome: Outcome
    message: str | None = None
    error: Failure | None = None
    changes: list[Change] = []

    def to_dict(self) -> dict[str, Any]:
        result: dict[str, Any] = msgspec.to_builtins(self)
        return result
