"""Work that is written top to bottom, though it waits for workers on the way."""

from collections.abc import Callable, Generator
from typing import Any

from pagehound.errors import ConfigError, PageError, StoreError
from pagehound.pipeline.job import Job
from pagehound.pipeline.worker import as_page_error
lazy from pagehound.pipeline.pool import Pool

type Activity = Callable[[Pool, Callable[[Any], None]], None]
"""Starts work of many jobs in the pool, and calls back once with its result."""
type Steps[T] = Generator[Job | Activity, Any, T]
"""Yields what it needs done, and is sent the result or thrown the PageError."""


def drive[T](pool: Pool, steps: Steps[T], then: Callable[[T | PageError], None], result: Any = None) -> None:
    """Run `steps` as the pool is pumped, and give `then` what they return or what stopped them."""
    try:
        work = steps.throw(result) if isinstance(result, PageError) else steps.send(result)
    except StopIteration as end:
        then(end.value)
    except (ConfigError, StoreError) as error:
        then(PageError("settings" if isinstance(error, ConfigError) else "store", str(error)))
    except Exception as error:  # noqa: BLE001 - one watch never stops the others
        then(as_page_error(error))
    else:
        if isinstance(work, Job):
            pool.submit(work, lambda result: drive(pool, steps, then, result))
        else:
            work(pool, lambda result: drive(pool, steps, then, result))
