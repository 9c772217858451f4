"""Lists, a page at a time."""

from collections.abc import Iterable, Sequence
from itertools import islice

from msgspec import Struct

from pagehound.web.routing import Call, check_range

PREFIX = "/api/v1"
LIMITS = range(1, 1001)
NUMBERS = range(2**31)


class Paging(Struct, frozen=True, kw_only=True):
    offset: int = 0
    limit: int = 50

    def __post_init__(self) -> None:
        check_range(self, offset=NUMBERS, limit=LIMITS)


class Paged[T](Struct):
    items: list[T]
    total: int
    next: str | None
    """The path of the next page."""


class Stretch[T](Struct):
    """A page of a list that is too costly to count."""

    items: list[T]
    next: str | None
    """The path of the next page."""


def paged[T](call: Call, paging: Paging, items: list[T], total: int) -> Paged[T]:
    end = paging.offset + paging.limit
    return Paged(items, total, call.link(offset=end) if end < total else None)


def sliced[T](call: Call, paging: Paging, items: Sequence[T]) -> Paged[T]:
    return paged(call, paging, list(items[paging.offset : paging.offset + paging.limit]), len(items))


def stretch[T](call: Call, paging: Paging, items: Iterable[T]) -> Stretch[T]:
    end = paging.offset + paging.limit
    found = list(islice(items, paging.offset, end + 1))
    return Stretch(found[: paging.limit], call.link(offset=end) if len(found) > paging.limit else None)
