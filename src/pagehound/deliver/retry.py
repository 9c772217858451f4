"""When a failed delivery is tried again."""

import time
from collections.abc import Sequence

from pagehound.store import outbox
from pagehound.store.database import Database
from pagehound.store.outbox import Item

FIRST_WAIT = 60
LONGEST_WAIT = 3600


def wait_after(attempts: int) -> float:
    return float(min(FIRST_WAIT * 2 ** min(attempts - 1, 16), LONGEST_WAIT))


def give_up_for_now(database: Database, items: Sequence[Item], error: str) -> None:
    retry_at = time.time() + wait_after(min(item.attempts for item in items) + 1)
    with database.write(items[0].target) as connection:
        outbox.mark_failed(connection, [item.id for item in items], error, retry_at)
