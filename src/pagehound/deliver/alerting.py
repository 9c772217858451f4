"""Sending one target's waiting alerts, oldest first and each at least once."""

import threading
import time

import msgspec
from msgspec import Struct

from pagehound.deliver.alert import Alert
from pagehound.deliver.retry import give_up_for_now
from pagehound.errors import PagehoundError
from pagehound.store import outbox
from pagehound.store.database import Database
from pagehound.store.outbox import Item
lazy from pagehound.deliver.channels import send

_MAX_DIGEST = 500
_ATTEMPTS_BEFORE_OVERTAKING = 3


class PendingAlert(Struct):
    alert: Alert
    secret: str | None = None


def send_alerts(database: Database, items: list[Item], stop: threading.Event) -> None:
    """A failure holds back what follows, since the target is likely down.

    Once an alert has failed a few times, the newest is tried too: a target that refuses just one message
    must not block all later ones.
    """
    messages = _messages(items)
    works = False
    while messages and not stop.is_set():
        message = messages.pop(0)
        if (error := _send(database, message)) is None:
            continue
        give_up_for_now(database, message, error)
        stubborn = message[0].attempts >= _ATTEMPTS_BEFORE_OVERTAKING
        if stubborn and not works and messages and _send(database, messages[-1]) is None:
            works = True
            messages.pop()
        if messages and not (works and stubborn):
            give_up_for_now(database, [item for message in messages for item in message], error)
            return


def _messages(items: list[Item]) -> list[list[Item]]:
    """Each alert alone, and those held for a digest together once the first of them is due."""
    messages = [[item] for item in items if item.held_until is None]
    held = [item for item in items if item.held_until is not None]
    if any((item.held_until or 0) <= time.time() for item in held):
        messages += [held[start : start + _MAX_DIGEST] for start in range(0, len(held), _MAX_DIGEST)]
    return messages


def _send(database: Database, message: list[Item]) -> str | None:
    """The cause, if it failed."""
    with database.read() as connection:
        contents = [outbox.content(connection, item.id) for item in message]
    pending = [msgspec.json.decode(content, type=PendingAlert) for content in contents if content]
    try:
        if pending:
            send(message[0].target, [each.alert for each in pending], secret=pending[-1].secret)
    except PagehoundError as error:
        return str(error)
    with database.write(message[0].target) as connection:
        outbox.remove(connection, [item.id for item in message])
    return None
