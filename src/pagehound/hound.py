"""A store of watches, as the command line and Python programs use it."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self
lazy import asyncio
lazy import warnings
lazy from collections.abc import Callable

lazy from msgspec.structs import replace

from pagehound.errors import UsageError
from pagehound.record import Record
from pagehound.rules.template import Rules, Template
from pagehound.store.database import LEASE_SECONDS, Database
lazy from pagehound.cluster.crawls import hand_over, recall
lazy from pagehound.cluster.status import Load, load
lazy from pagehound.cluster.worker import Worker
lazy from pagehound.compare.ignore import Ignore
lazy from pagehound.config.typed import read
lazy from pagehound.crawler.crawls import Crawls
lazy from pagehound.deliver.courier import Courier
lazy from pagehound.fetch.options import FetchOptions
lazy from pagehound.importers.importer import import_path
lazy from pagehound.importers.report import ImportReport
lazy from pagehound.pipeline.pool import Pool
lazy from pagehound.store import outbox, watches
lazy from pagehound.store.copying import copy
lazy from pagehound.suggest.repair import Repair
lazy from pagehound.watch.alerts import send_trial
lazy from pagehound.watch.catalog import Catalog, find, settings_of
lazy from pagehound.watch.history import Difference, History
lazy from pagehound.watch.library import Library
lazy from pagehound.watch.mending import accept, repairs_for, silence
lazy from pagehound.watch.plan import Plan
lazy from pagehound.watch.result import CheckResult
lazy from pagehound.watch.rounds import Round
lazy from pagehound.watch.scheduler import Scheduler
lazy from pagehound.watch.settings import Settings, shown_url, with_tags
lazy from pagehound.watch.status import Status, Waiting, statuses, without_secrets
lazy from pagehound.watch.watchfile import Applied, apply_file, dump


class Hound:
    """Any thread may use it. Settings have the names that they have in a watch file."""

    def __init__(self, store: str | os.PathLike[str] | None = None, *, lease: float = LEASE_SECONDS) -> None:
        self.database = Database(store, lease)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()

    @property
    def crawls(self) -> Crawls:
        return Crawls(self.database)

    def add(self, url: str, template: Rules | None = None, **settings: Any) -> str:
        """Store a watch without fetching it, and give its name."""
        with self.database.write() as connection:
            catalog = Catalog(connection)
            return catalog.add(catalog.read(_given({"url": url, "template": template, **settings}), Path.cwd()))

    def edit(self, name: str, /, *, unset: Iterable[str] = (), **settings: Any) -> None:
        """Replace the given settings, and put those in `unset` back to their defaults."""
        with self.database.write() as connection:
            catalog, (stored,) = Catalog(connection), find(connection, [name])
            catalog.edit(stored, catalog.read(_given(settings), Path.cwd()), unset)

    def pause(self, *names: str) -> None:
        self._set_paused(names, True)

    def resume(self, *names: str) -> None:
        self._set_paused(names, False)

    def _set_paused(self, names: Sequence[str], paused: bool) -> None:
        with self.database.write() as connection:
            catalog = Catalog(connection)
            for stored in find(connection, names):
                catalog.set_paused(stored, paused)

    def remove(self, *names: str, purge: bool = False) -> None:
        """Stop watching. The history stays, unless `purge`."""
        with self.database.write() as connection:
            catalog = Catalog(connection)
            for stored in find(connection, names, removed=purge):
                catalog.remove(stored, purge)

    def apply(self, path: str | os.PathLike[str], *, force: bool = False) -> Applied:
        """Create or update a file's watches: all of them, or on any error none."""
        with self.database.write() as connection:
            return apply_file(connection, path, force)

    def import_file(self, path: str | os.PathLike[str], *, dry_run: bool = False) -> ImportReport:
        """Create watches from another tool's file or data folder, and say what came over."""
        return import_path(self.database, Path(path), dry_run=dry_run)

    def dump(self, *names: str) -> dict[str, Any]:
        """The data of a watch file that holds these watches, or all."""
        with self.database.read() as connection:
            return dump(Library(connection), find(connection, names) if names else watches.listed(connection))

    def watches(self, tag: str | None = None) -> list[Status]:
        with self.database.read() as connection:
            return list(statuses(Library(connection), watches.listed(connection, tag), outbox.waiting(connection)))

    def status(self, name: str) -> Status:
        with self.database.read() as connection:
            (stored,) = find(connection, [name])
            return next(statuses(Library(connection), [stored], outbox.waiting(connection, stored.id)))

    def settings(self, name: str) -> Settings:
        """A watch's settings and its tags', with secrets hidden."""
        with self.database.read() as connection:
            (stored,) = find(connection, [name])
            return without_secrets(with_tags(settings_of(stored), Library(connection).tags))

    def template(self, name: str) -> Template:
        """The rules that a watch uses now."""
        with self.database.read() as connection:
            (stored,), library = find(connection, [name]), Library(connection)
        return Plan.of(replace(library.watch(stored.settings), ignore=Ignore()), library.specs).template

    def check(self, *names: str, tag: str | None = None, due: bool = False, **fetching: Any) -> list[CheckResult]:
        """Check the named watches or all active ones, then deliver what is waiting.

        `fetching` overrides fetch settings for this round. Notes come as warnings.
        """
        checks = self.round(*names, tag=tag, due=due, **fetching)
        results = list(checks)
        for note in checks.notes:
            warnings.warn(note, stacklevel=2)
        self.deliver()
        return results

    async def acheck(self, *names: str, **options: Any) -> list[CheckResult]:
        return await asyncio.to_thread(self.check, *names, **options)

    def round(
        self, *names: str, tag: str | None = None, due: bool = False, pool: Pool | None = None, **fetching: Any
    ) -> Round:
        """The checks of `check`, to iterate over as they finish. It delivers nothing."""
        return Round(self.database, names, tag=tag, due=due, overrides=_overrides(fetching), pool=pool)

    def scheduler(
        self, on_result: Callable[[CheckResult], None], on_note: Callable[[str], None], **fetching: Any
    ) -> Scheduler | Worker:
        """On PostgreSQL it is a worker, so that it keeps to each host's limits together with the others."""
        if self.database.is_shared:
            return self.worker(on_result, on_note, **fetching)
        return Scheduler(self.database, on_result, on_note, _overrides(fetching))

    def worker(
        self,
        on_result: Callable[[CheckResult], None],
        on_note: Callable[[str], None],
        *,
        processes: int | None = None,
        browser: bool = True,
        saves: bool = False,
        **fetching: Any,
    ) -> Worker:
        self.need_workers()
        overrides = _overrides(fetching)
        return Worker(self.database, on_result, on_note, overrides, processes=processes, browser=browser, saves=saves)

    def need_workers(self) -> None:
        if not self.database.is_shared:
            raise UsageError(
                "workers need a PostgreSQL store: give --store postgresql://USER@HOST/DATABASE. "
                "`pagehound copy` moves this store there, and `pagehound serve` runs it as it is"
            )

    def hand_over(self, crawl: str) -> None:
        """Have the workers run a stored crawl, from where it stands."""
        self.need_workers()
        hand_over(self.database, crawl)

    def recall(self, crawl: str) -> None:
        """Stop a crawl that was handed over."""
        self.need_workers()
        recall(self.database, crawl)

    def load(self) -> Load:
        """The workers, the backlog, and how late the checks are."""
        return load(self.database)

    def deliver(self) -> list[Waiting]:
        """Try every waiting alert and save, and give those that have still not arrived."""
        if self.waiting():
            with Courier(self.database) as courier:
                courier.deliver_all()
        return [item for item in self.waiting() if not item.held_until]

    def waiting(self) -> list[Waiting]:
        with self.database.read() as connection:
            return [Waiting.of(item) for item in outbox.waiting(connection)]

    def drop_waiting(self, *ids: int) -> None:
        """Give up on alerts or saves for good."""
        with self.database.write() as connection:
            for unknown in set(ids) - {item.id for item in outbox.waiting(connection)}:
                raise UsageError(f"nothing with the id {unknown} is waiting; `pagehound outbox` lists what is")
            outbox.remove(connection, ids)

    def test_alert(self, name_or_target: str) -> dict[str, str | None]:
        """Send a test alert to a target, or to each of a watch's. Gives each one's error, or None."""
        if "://" in name_or_target or name_or_target.startswith("${"):
            return send_trial("test", "", [name_or_target], None)
        with self.database.read() as connection:
            watch = Library(connection).watch(find(connection, [name_or_target])[0].settings)
        if not watch.notify:
            raise UsageError(f"{watch.name!r} has nowhere to send alerts; set `notify`")
        return send_trial(watch.name, shown_url(watch.url), watch.notify, watch.secret)

    def past(self, name: str) -> History:
        return History(self.database, name)

    def history(self, name: str, template: Rules | None = None) -> Iterator[Record]:
        """The first record and each changed one; or, with `template`, what it makes of every kept version."""
        past = self.past(name)
        return past.records() if template is None else past.replayed(Template.of(template))

    def diff(
        self, name: str, old: int | None = None, new: int | None = None, *, text: bool = False, page: str = ""
    ) -> Difference | None:
        """The last change, or what differs between two versions. None if there is nothing to compare yet."""
        return self.past(name).difference(old, new, text=text, page=page)

    def noise(self, name: str, *, dry_run: bool = False) -> Ignore:
        """Ignore what caused the last change, and give the rules that this adds."""
        return silence(self.database, name, dry_run=dry_run)

    def repair(self, name: str, *, dry_run: bool = False) -> dict[str, Repair | None]:
        """Accept a new selector for each missing rule. None stands for an element that is gone."""
        repairs = repairs_for(self.database, name)
        if not dry_run and (found := [repair for repair in repairs.values() if repair]):
            accept(self.database, name, found)
        return repairs

    def backup(self, path: str | os.PathLike[str]) -> None:
        self.database.backup(Path(path))

    def copy_to(self, store: str | os.PathLike[str]) -> None:
        """Copy everything into an empty store, which may be of the other kind."""
        with Hound(store) as target:
            copy(self.database, target.database)


def _given(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Python's values as a watch file would hold them."""

    def plain(value: Any) -> Any:
        if isinstance(value, Template):
            return str(value.path) if value.path else value.to_dict()
        if isinstance(value, Mapping):
            return {key: plain(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [plain(item) for item in value]
        return os.fspath(value) if isinstance(value, os.PathLike) else value

    return {key: plain(value) for key, value in settings.items() if value is not None}


def _overrides(fetching: Mapping[str, Any]) -> dict[str, Any]:
    options = read(fetching, FetchOptions)
    return {key: getattr(options, key) for key in fetching}
