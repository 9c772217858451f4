"""A worker's event loop, which starts with its first job that needs the network."""

import asyncio
import threading
from collections.abc import Iterator

from pagehound.fetch.client import Fetcher
from pagehound.fetch.messages import Again
from pagehound.pipeline.job import Job
from pagehound.pipeline.worker import Batch, Worker, as_page_error


def fetch_and_run(worker: Worker, first: Batch, rest: Iterator[Batch]) -> None:
    asyncio.run(_serve(worker, first, rest))


async def _serve(worker: Worker, first: Batch, rest: Iterator[Batch]) -> None:
    loop, ended = asyncio.get_running_loop(), asyncio.Event()
    fetcher = Fetcher(clock=worker.clock)
    tasks: set[asyncio.Task[None]] = set()

    def start(batch: Batch) -> None:
        for number, job in batch:
            task = loop.create_task(_do(worker, fetcher, number, job))
            tasks.add(task)
            task.add_done_callback(finish)

    def finish(task: asyncio.Task[None]) -> None:
        """The loop calls this after the other tasks that were ready with it."""
        tasks.discard(task)
        worker.flush()

    def listen() -> None:
        try:
            for batch in rest:
                loop.call_soon_threadsafe(start, batch)
        finally:
            loop.call_soon_threadsafe(ended.set)

    start(first)
    threading.Thread(target=listen, daemon=True).start()
    await ended.wait()
    for task in tasks:
        task.cancel()
    await fetcher.close()


async def _do(worker: Worker, fetcher: Fetcher, number: int, job: Job) -> None:
    if job.request is None:
        worker.run(number, job)
        return
    try:
        answer = await fetcher.step(job.request)
    except Exception as error:  # noqa: BLE001 - one page never stops a run
        worker.send(number, as_page_error(error))
        return
    if isinstance(answer, Again):
        worker.send(number, answer)
        return
    if answer.pause:
        worker.send(-number, answer.pause)
    worker.run(number, job, answer)
