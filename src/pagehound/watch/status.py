"""How each watch is doing, with no secret in it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Any

import msgspec
from msgspec import Struct

from pagehound.config.secrets import masked
from pagehound.deliver.save import Save
from pagehound.record import Failure
from pagehound.store.outbox import Item
from pagehound.store.watches import StoredWatch
from pagehound.watch.library import Library
from pagehound.watch.settings import Settings, shown_url
from pagehound.watch.state import WatchState

HIDDEN = "***"
_PLAIN_HEADERS = ("accept", "accept-language", "content-type", "referer", "user-agent")


class Waiting(Struct):
    """An alert or a save that has not arrived."""

    id: int
    watch: str
    kind: str
    target: str
    time: datetime
    attempts: int
    error: str | None
    held_until: datetime | None
    """Set while it waits for its digest, which is no failure."""

    @classmethod
    def of(cls, item: Item) -> Waiting:
        target = masked(item.target) if item.kind == "alert" else msgspec.json.decode(item.target, type=Save).file
        held = None if item.attempts else _moment(item.held_until)
        time = datetime.fromtimestamp(int(item.time), UTC)
        return cls(item.id, item.watch, item.kind, target, time, item.attempts, item.error, held)


class Status(Struct):
    name: str
    url: str
    health: str
    """`new`, `ok`, `missing` or `failing`."""
    paused: bool
    every: str
    tags: tuple[str, ...]
    summary: str | None
    checked_at: datetime | None
    changed_at: datetime | None
    due_at: datetime | None
    missing: list[str]
    failures: int
    error: Failure | None
    undelivered: int
    delivery_error: str | None

    def to_dict(self) -> dict[str, Any]:
        result: dict[str, Any] = msgspec.to_builtins(self)
        return result


def statuses(library: Library, stored: Iterable[StoredWatch], items: Iterable[Item]) -> Iterator[Status]:
    waiting = defaultdict(list)
    for item in items:
        waiting[item.watch].append(item.error)
    for row in stored:
        watch, state, errors = (library.watch(row.settings), WatchState.of(row.state), waiting.get(row.name, []))
        yield Status(
            name=row.name,
            url=row.url,
            health=row.health,
            paused=row.paused,
            every=watch.every,
            tags=watch.tags,
            summary=row.summary,
            checked_at=_moment(row.checked_at),
            changed_at=_moment(row.changed_at),
            due_at=None if row.paused else _moment(row.due_at),
            missing=list(state.page.missing),
            failures=state.failures,
            error=state.error,
            undelivered=len(errors),
            delivery_error=next(filter(None, errors), None),
        )


def without_secrets(settings: Settings) -> Settings:
    """For showing. A `${NAME}` stays, as it gives nothing away."""

    def hidden(value: str | None) -> str | None:
        return value if value is None or "${" in value else HIDDEN

    shown: Settings = settings | ({"url": shown_url(settings["url"])} if "url" in settings else {})
    for key in shown.keys() & {"auth", "secret"}:
        shown[key] = hidden(shown[key])
    for key in shown.keys() & {"headers", "cookies"}:
        shown[key] = {
            name: text if name.lower() in _PLAIN_HEADERS else hidden(text) for name, text in shown[key].items()
        }
    if shown.get("proxy"):
        shown["proxy"] = masked(shown["proxy"])
    if "notify" in shown:
        shown["notify"] = [masked(target) for target in shown["notify"]]
    if isinstance(render := shown.get("render"), dict) and "steps" in render:
        steps = [step | {"text": hidden(step["text"])} if "type" in step else step for step in render["steps"]]
        shown["render"] = render | {"steps": steps}
    return shown


def _moment(seconds: float | None) -> datetime | None:
    return None if seconds is None else datetime.fromtimestamp(int(seconds), UTC)
