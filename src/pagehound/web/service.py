"""Everything that a request may use."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from pagehound.config.typed import read
from pagehound.fetch.messages import Request
from pagehound.fetch.options import FetchOptions
from pagehound.hound import Hound
from pagehound.store.database import Database
from pagehound.watch import browsing
from pagehound.watch.plan import Plan
from pagehound.watch.remote import Remote
from pagehound.watch.result import CheckResult
from pagehound.web.crawling import Runs
from pagehound.web.keys import Keys
from pagehound.web.problems import not_found
from pagehound.web.snapshots import Snapshots
from pagehound.web.workers import Workers


@dataclass(slots=True)
class Service:
    hound: Hound
    remote: Remote
    keys: Keys
    workers: Workers
    on_result: Callable[[CheckResult], None]
    fetching: Mapping[str, Any]
    """The fetch settings that the server was started with, which win over a watch's own."""
    snapshots: Snapshots = field(default_factory=Snapshots)
    runs: Runs = field(default_factory=Runs)
    checks: Counter[str] = field(default_factory=Counter)
    """By outcome, since the start."""

    @property
    def database(self) -> Database:
        return self.hound.database

    def report(self, result: CheckResult) -> None:
        self.checks[result.outcome] += 1
        self.on_result(result)

    def need_watch(self, name: str, *, removed: bool = False) -> None:
        if not browsing.exists(self.database, name, removed=removed):
            raise not_found(f"watch named {name!r}")

    def request(self, plan: Plan) -> Request:
        options = read(self.fetching, FetchOptions)
        overrides = {key: getattr(options, key) for key in self.fetching}
        return Request(*plan.target(overrides), from_public=not self.remote.limits.private)
