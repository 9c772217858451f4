"""A time limit on the caller's clock, which may stand still while the event loop is busy with other work."""

import asyncio
from collections.abc import Callable

Clock = Callable[[], float]


class Deadline:
    """Like `asyncio.timeout`: the block raises TimeoutError once `seconds` have passed on `clock`."""

    def __init__(self, clock: Clock, seconds: float) -> None:
        self._clock = clock
        self._end = clock() + seconds
        self._timeout = asyncio.timeout(None)

    def left(self) -> float:
        return self._end - self._clock()

    async def __aenter__(self) -> Deadline:
        await self._timeout.__aenter__()
        self._check()
        return self

    async def __aexit__(self, kind: type[BaseException] | None, error: BaseException | None, _: object) -> None:
        self._timer.cancel()
        await self._timeout.__aexit__(kind, error, None)

    def _check(self) -> None:
        loop, left = asyncio.get_running_loop(), self.left()
        if left > 0:
            self._timer: asyncio.Handle = loop.call_later(left, self._check)
        else:
            self._timer = loop.call_soon(self._timeout.reschedule, 0)
