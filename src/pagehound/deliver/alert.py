"""What a watch has to tell."""

from typing import Any

from msgspec import Struct

from pagehound.errors import PagehoundError


class Alert(Struct, frozen=True):
    id: str
    """The same at every attempt, so that a receiver can drop repeats."""
    watch: str
    url: str
    title: str
    text: str
    html: str | None = None
    """The watch's message template as markup that is already safe."""
    payload: dict[str, Any] = {}
    """The check result, for webhooks."""


class DeliveryError(PagehoundError):
    """An alert has not arrived. The text gives the cause and holds no secret."""
