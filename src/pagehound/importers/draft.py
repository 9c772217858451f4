"""A watch as a reader of another tool's file proposes it, before it is checked."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import msgspec

from pagehound.errors import UsageError
from pagehound.importers.report import Omission

NEVER_RUN = "Pagehound never runs programs or scripts"
_UNITS = (("w", 604_800), ("d", 86_400), ("h", 3600), ("m", 60), ("s", 1))


class Unfit(UsageError):
    """An entry, or a part of one, cannot come over. The text says why."""


@dataclass(slots=True)
class Snapshot:
    time: float
    text: Callable[[], str]
    """Reads it, or raises Unfit."""


@dataclass(slots=True)
class Draft:
    url: str = ""
    title: str = ""
    settings: dict[str, Any] = field(default_factory=dict)
    omissions: list[Omission] = field(default_factory=list)
    snapshots: list[Snapshot] = field(default_factory=list)
    skipped: bool = False

    def set(self, **settings: Any) -> None:
        self.settings |= {key: value for key, value in settings.items() if value}

    def omit(self, what: str, why: str) -> None:
        self.omissions.append(Omission(what, why))

    def hold(self, what: str, why: str) -> None:
        """Without this part the watch might see another page, such as a login form, and never notice."""
        self.omit(what, f"{why}; the watch is paused until you edit and resume it")
        self.settings["paused"] = True

    @contextmanager
    def or_skipped(self) -> Iterator[None]:
        try:
            yield
        except UsageError as error:
            self.omissions, self.skipped = [Omission("the watch", str(error))], True


@dataclass(slots=True)
class Source:
    """What a reader makes of a file."""

    kind: str
    drafts: Iterable[Draft]
    notes: tuple[str, ...] = ()


def parse_json(content: bytes | str) -> Any:
    try:
        return msgspec.json.decode(content.removeprefix(b"\xef\xbb\xbf") if isinstance(content, bytes) else content)
    except (ValueError, RecursionError) as error:
        raise Unfit(f"it is not valid JSON ({error})") from None


def shaped[T](data: object, kind: type[T]) -> T:
    """Another tool's data as one of our models. Those tools write null and "" for what is not set."""
    try:
        return msgspec.convert(_without_blanks(data), kind, strict=False)
    except (msgspec.ValidationError, RecursionError) as error:
        raise Unfit(f"it is not laid out as expected ({error})") from None


def _without_blanks(data: object) -> object:
    if isinstance(data, Mapping):
        return {key: _without_blanks(value) for key, value in data.items() if value not in (None, "")}
    if isinstance(data, list):
        return [_without_blanks(item) for item in data if item not in (None, "")]
    return data


def interval(seconds: float) -> str | None:
    """5400 gives `1h30m`."""
    if not 1 <= seconds < 10**12:
        return None
    rest, text = round(seconds), ""
    for unit, length in _UNITS:
        count, rest = divmod(rest, length)
        text += f"{count}{unit}" if count else ""
    return text


def tag_list(text: str) -> list[str]:
    return [tag.strip() for tag in text.split(",") if tag.strip()]
