"""A run's failures, rules that matched nothing and values that did not convert, told at its end."""

from collections import Counter
from collections.abc import Iterable, Iterator

from pagehound.cli.progress import Progress
from pagehound.cli.terminal import complain, count, tell, warn
from pagehound.record import Problem, Record

_ERRORS_SHOWN = 20


class Tally:
    def __init__(self) -> None:
        self.pages = 0
        self.failed = 0
        self._errors: list[str] = []
        self._misses: Counter[str] = Counter()
        self._first_miss: dict[str, tuple[str | None, str]] = {}
        self._problems: Counter[str] = Counter()
        self._first_problem: dict[str, Problem] = {}
        self._matched: Counter[str] = Counter()
        self._html_only: Counter[str] = Counter()

    def counting(self, records: Iterable[Record], progress: Progress) -> Iterator[Record]:
        for record in records:
            self.add(record)
            progress.done, progress.failed = self.pages, self.failed
            yield record

    def add(self, record: Record) -> None:
        self.pages += 1
        if record.error:
            self.failed += 1
            if self.failed <= _ERRORS_SHOWN:
                self._errors.append(f"{record.url}: {record.error.message}")
        for name, why in record.misses.items():
            self._misses[name] += 1
            self._first_miss.setdefault(name, (record.url, why))
        for problem in record.problems:
            self._problems[problem.field] += 1
            self._first_problem.setdefault(problem.field, problem)
        for name, search in record.searches.items():
            self._matched[name] += bool(search and search.match)
        for name in record.html_only:
            self._html_only[name] += 1

    def report(self) -> None:
        for error in self._errors:
            complain(error)
        if self.failed > _ERRORS_SHOWN:
            complain(f"{count(self.failed - _ERRORS_SHOWN, 'more page')} failed; see `error` in the output")
        for name, pages in self._misses.items():
            url, why = self._first_miss[name]
            where = f" on {pages:,} of {self.pages:,} pages, such as {url}" if self.pages > 1 else ""
            warn(f"{name} matched nothing{where}: {why}")
        for name, values in self._problems.items():
            problem = self._first_problem[name]
            warn(f"{name}: {count(values, 'value')} did not convert, such as {problem.raw[:80]!r}: {problem.message}")
        for name, pages in self._matched.items():
            hidden = self._html_only[name]
            more = f"; on {count(hidden, 'more page')} the phrase is only in the HTML (--in {name} html)" * bool(hidden)
            if self.pages > 1 or hidden:
                tell(f"{name}: matches {pages:,} of {count(self.pages, 'page')}{more}")
