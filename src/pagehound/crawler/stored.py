"""A crawl as the store has it: its plan, its rules and how far it has come."""

from collections.abc import Collection
from datetime import datetime
from functools import cached_property
from typing import Literal, Self

import msgspec
from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import Connection

from pagehound.config.secrets import masked
from pagehound.config.typed import nearest
from pagehound.crawler.frontier import Reason, Standing
from pagehound.crawler.settings import Course
from pagehound.errors import UsageError
from pagehound.record import Layout
from pagehound.rules.spec import TemplateSpec
from pagehound.rules.template import Template, template_from_json
from pagehound.store import crawls
from pagehound.store.crawl_rows import FIRST_RULES_PART
from pagehound.store.database import Database


class Plan(Struct, frozen=True):
    course: Course
    variables: bool
    """Whether `${NAME}` is filled in from the environment."""
    keep_pages: bool


class RuleSets(Struct, frozen=True):
    """Rules that were given together are run together, with their own `remove` and `locale`, as one part."""

    specs: dict[int, TemplateSpec] = {}
    next_part: int = FIRST_RULES_PART

    def adding(self, template: Template) -> Self:
        """The new rules replace any of the same names."""
        spec = replace(template.spec, changes=None)
        if not (names := _names(spec)):
            return self
        return type(self)(self.without(names).specs | {self.next_part: spec}, self.next_part + 1)

    def without(self, names: Collection[str]) -> Self:
        specs = {
            part: replace(
                spec,
                **{
                    section: {name: rule for name, rule in getattr(spec, section).items() if name not in names}
                    for section in ("fields", "groups", "searches")
                },
            )
            for part, spec in self.specs.items()
        }
        return type(self)({part: spec for part, spec in specs.items() if _names(spec)}, self.next_part)

    @property
    def parts(self) -> dict[str, int]:
        """By the name of each rule."""
        return {name: part for part, spec in self.specs.items() for name in _names(spec)}

    @property
    def templates(self) -> dict[int, Template]:
        return {part: template_from_json(as_json(spec)) for part, spec in self.specs.items()}

    @property
    def layout(self) -> Layout:
        return Layout.union([template.layout for template in self.templates.values()])


def _names(spec: TemplateSpec) -> list[str]:
    return [*spec.fields, *spec.groups, *spec.searches]


class CrawlStatus(Struct, frozen=True):
    name: str
    url: str
    state: Literal["running", "stopped", "complete", "max_pages", "start_failed"]
    pages: int
    failed: int
    queued: int
    left_out: dict[Reason, int]
    checks: dict[str, int] | None
    """The pages that fail each built-in check. None until the crawl has ended, or its results are opened."""
    notes: list[str]
    started: datetime
    updated: datetime


class Crawl:
    def __init__(self, row: crawls.StoredCrawl) -> None:
        self.row = row

    @classmethod
    def find(cls, connection: Connection, name: str) -> Self:
        if name.isprintable() and (row := crawls.by_name(connection, name)):
            return cls(row)
        raise UsageError(f"there is no crawl named {name!r}; {nearest(name, crawls.names(connection))}")

    @classmethod
    def find_idle(cls, database: Database, connection: Connection, name: str) -> Self:
        crawl = cls.find(connection, name)
        if crawl.is_busy(database):
            raise UsageError(f"the crawl {name!r} is running; wait for it to end, or stop it")
        return crawl

    def is_busy(self, database: Database) -> bool:
        return self.row.claimed_by is not None and database.presence.is_alive(self.row.claimed_by)

    @cached_property
    def plan(self) -> Plan:
        return msgspec.json.decode(self.row.plan, type=Plan)

    @cached_property
    def rules(self) -> RuleSets:
        return msgspec.json.decode(self.row.rules, type=RuleSets)

    @cached_property
    def standing(self) -> Standing:
        return msgspec.json.decode(self.row.standing, type=Standing)

    def status(self, busy: bool) -> CrawlStatus:
        row, standing = self.row, self.standing
        return CrawlStatus(
            row.name,
            masked(self.plan.course.url),
            "running" if busy else standing.ended or "stopped",
            standing.pages,
            standing.failed,
            standing.queued,
            {reason: count for reason, count in standing.left_out.items() if count},
            msgspec.json.decode(row.checks) if row.checks else None,
            standing.notes,
            *(datetime.fromtimestamp(round(time)).astimezone() for time in (row.started_at, row.updated_at)),
        )


def as_json(value: Struct) -> str:
    return msgspec.json.encode(value).decode()
