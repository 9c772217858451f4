"""The crawls of a store, as the command line, the web and Python programs use them."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from itertools import count, islice
from typing import Any

import msgspec
from msgspec.structs import astuple, replace
from sqlalchemy import Connection

from pagehound.config.secrets import REFERENCE
from pagehound.config.typed import nearest
from pagehound.crawler.audit import audit
from pagehound.crawler.frontier import Entry, Frontier
from pagehound.crawler.results import Results
from pagehound.crawler.run import Run, live_course
from pagehound.crawler.settings import Course, course_of
from pagehound.crawler.stored import Crawl, CrawlStatus, Plan, RuleSets, as_json
from pagehound.crawler.work import failed_part, read_stored
from pagehound.errors import PageError, UsageError
from pagehound.fetch.options import check_url
from pagehound.fetch.target import parse_target
from pagehound.pipeline.job import Job
from pagehound.pipeline.pool import Pool
from pagehound.record import Change
from pagehound.rules.template import Rules, Template
from pagehound.store import crawl_pages, crawls, tables
from pagehound.store.crawl_rows import Part
from pagehound.store.database import Database
lazy from pagehound.crawler.difference import differences

_BODIES_AT_ONCE = 32
_PARTS_AT_ONCE = 500
_MAX_NAME = 200


class Crawls:
    """Any thread may use it."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def start(
        self,
        url: str | Sequence[str],
        template: Rules | None = None,
        *,
        name: str | None = None,
        variables: bool = False,
        from_public: bool = False,
        keep_pages: bool = True,
        pool: Pool | None = None,
        **settings: Any,
    ) -> Run:
        """Store a new crawl of a site, or of a list of URLs, and claim it. Nothing is fetched until the run is used.

        `settings` are those of CrawlSettings and FetchOptions. `variables` lets `${NAME}` read the environment.
        `from_public` refuses private addresses even for the start URL.
        """
        plan = Plan(course_of(url, settings), variables, keep_pages)
        rules, frontier = RuleSets().adding(Template.of(template)), Frontier()
        start = _start_of(live_course(plan))
        if variables and isinstance(url, str) and REFERENCE.search(url.rpartition("@")[2]):
            raise UsageError("a crawl stores and prints its URLs, so a ${NAME} can only be in the login or in a header")
        frontier.begin([start] if isinstance(url, str) else url, from_public=from_public)
        with self._database.write() as connection:
            name = _free_name(name, start, crawls.names(connection))
            _add(connection, name, plan, rules, frontier)
        return Run(self._database, name, pool)

    def resume(self, name: str, *, max_pages: int | None = None, pool: Pool | None = None, **fetching: Any) -> Run:
        """Claim a crawl to go on with it, perhaps with another page limit or other fetch settings.

        One whose start URL failed starts again.
        """
        with self._database.write() as connection:
            crawl = Crawl.find_idle(self._database, connection, name)
            if crawl.standing.ended == "start_failed":
                (frontier := Frontier()).add(Entry(*next(crawls.queued(connection, crawl.row.id, 0, 1))))
                crawls.remove(connection, crawl.row.id)
                _add(connection, name, crawl.plan, crawl.rules, frontier)
        if max_pages is not None or fetching:
            with self._database.write() as connection:
                crawl = Crawl.find_idle(self._database, connection, name)
                course, standing = crawl.plan.course, crawl.standing
                limit = {} if max_pages is None else {"max_pages": max_pages}
                given = msgspec.to_builtins(course.settings) | msgspec.to_builtins(course.options) | limit | fetching
                plan = replace(crawl.plan, course=replace(course_of(course.url, given), listed=course.listed))
                live_course(plan)
                if limit and standing.ended == "max_pages":
                    standing.ended = None
                crawls.change(connection, crawl.row.id, plan=as_json(plan), standing=as_json(standing))
        return Run(self._database, name, pool)

    def all(self) -> list[CrawlStatus]:
        with self._database.read() as connection:
            return [self._status(Crawl(row)) for row in crawls.listed(connection)]

    def status(self, name: str) -> CrawlStatus:
        """The counts are live, whichever process runs the crawl."""
        with self._database.read() as connection:
            return self._status(Crawl.find(connection, name))

    def delete(self, *names: str) -> None:
        with self._database.write() as connection:
            for crawl in [Crawl.find_idle(self._database, connection, name) for name in names]:
                crawls.remove(connection, crawl.row.id)

    def results(self, name: str) -> Results:
        """A stopped crawl has its built-in checks run first. A running one has none for its new pages yet."""
        with self._database.read() as connection:
            crawl = Crawl.find(connection, name)
        if crawl.row.checks is None and not crawl.is_busy(self._database):
            with self._database.write() as connection:
                crawl = Crawl.find(connection, name)
                if crawl.row.checks is None:
                    audit(connection, crawl.row.id, crawl.standing.ended == "complete")
                    crawl = Crawl.find(connection, name)
        return Results(self._database, crawl)

    def compare(self, old: str, new: str) -> Iterator[Change]:
        """Each change has its page's `url`. A page that came or went has nothing else."""
        return differences(self.results(old), self.results(new))

    def add_rules(
        self, name: str, template: Rules, *, pool: Pool | None = None, on_page: Callable[[], None] | None = None
    ) -> None:
        """Run rules on the stored pages, and keep them as columns. They replace rules of the same names."""
        template, database = Template.of(template), self._database
        with database.claimant(tables.crawls) as claimant:
            with database.write() as connection:
                crawl = Crawl.find_idle(database, connection, name)
                rules, part = crawl.rules.adding(template), crawl.rules.next_part
                if part not in rules.specs or rules.specs[part] in crawl.rules.specs.values():
                    return
                if not crawl.plan.keep_pages:
                    raise UsageError(f"the crawl {name!r} kept no pages to run new rules on; crawl again")
                crawls.change(connection, crawl.row.id, claimed_by=claimant)
                crawl_pages.remove_parts(connection, crawl.row.id, [part])  # what an interrupted attempt left
            with Pool() if pool is None else nullcontext(pool) as workers:
                self._run_rules(crawl.row.id, part, rules.templates[part], workers, on_page)
            with database.write() as connection:
                _set_rules(connection, crawl, rules)

    def drop_rules(self, name: str, *rules: str) -> None:
        with self._database.write() as connection:
            crawl = Crawl.find_idle(self._database, connection, name)
            for rule in set(rules) - crawl.rules.parts.keys():
                raise UsageError(f"the crawl {name!r} has no rule {rule!r}; {nearest(rule, crawl.rules.parts)}")
            _set_rules(connection, crawl, crawl.rules.without(rules))

    def _status(self, crawl: Crawl) -> CrawlStatus:
        return crawl.status(crawl.is_busy(self._database))

    def _run_rules(
        self, crawl: int, part: int, template: Template, pool: Pool, on_page: Callable[[], None] | None
    ) -> None:
        def jobs() -> Iterator[tuple[int, Job]]:
            first = 0
            while True:
                with self._database.read() as connection:
                    bodies = crawl_pages.bodies(connection, crawl, first, _BODIES_AT_ONCE)
                if not bodies:
                    return
                yield from ((page, Job(read_stored, (body, part, template))) for page, body in bodies)
                first = bodies[-1][0] + 1

        def parts() -> Iterator[tuple[int, Part]]:
            for page, result in pool.map(jobs()):
                yield page, failed_part(part, template, result) if isinstance(result, PageError) else result
                if on_page:
                    on_page()

        done = parts()
        while batch := list(islice(done, _PARTS_AT_ONCE)):
            with self._database.write() as connection:
                crawl_pages.add_parts(connection, crawl, batch)


def _add(connection: Connection, name: str, plan: Plan, rules: RuleSets, frontier: Frontier) -> None:
    now = time.time()
    values = {"plan": as_json(plan), "rules": as_json(rules), "standing": as_json(frontier.standing)}
    crawl = crawls.add(connection, name=name, passed=0, started_at=now, updated_at=now, **values)
    crawls.enqueue(connection, crawl, 0, [astuple(entry) for entry in iter(frontier.pop, None)])


def _set_rules(connection: Connection, crawl: Crawl, rules: RuleSets) -> None:
    crawls.change(connection, crawl.row.id, rules=as_json(rules))
    crawl_pages.remove_parts(connection, crawl.row.id, crawl.rules.specs.keys() - rules.specs.keys())


def _start_of(course: Course) -> str:
    """Without its credentials, which the course keeps."""
    target = parse_target(check_url(course.url))
    if target is None:
        raise UsageError("the URL holds a ${NAME} that has no value")
    return target.url


def _free_name(name: str | None, url: str, taken: Sequence[str]) -> str:
    if name is None:
        target = parse_target(url)
        stem = f"{target.hostname.removeprefix('www.') if target else 'crawl'}-{time.strftime('%Y-%m-%d')}"
        return next(free for number in count(1) if (free := f"{stem}-{number}" if number > 1 else stem) not in taken)
    if not name.strip() or not name.isprintable() or len(name) > _MAX_NAME:
        raise UsageError(f"a crawl's name is 1 to {_MAX_NAME} printable characters")
    if name in taken:
        raise UsageError(f"there is already a crawl named {name!r}; choose another name, or resume or delete that one")
    return name
