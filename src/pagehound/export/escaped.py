"""The -full and -simple formats, in which backslash escapes keep every row on one line."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, islice
from pathlib import Path

from pagehound.export.columns import built_in, search_matches
from pagehound.export.existing import ColumnsChanged, copied, line_ending, lines_of
from pagehound.export.output import Output
from pagehound.export.values import cell_text, defused, encodable, match_text, matches, utf8
from pagehound.record import Layout, Record, Value

_FULL_HEADER = ["item", "type", "group", "field", "value"]
_LINE_BREAK = re.compile("\r\n|[\n\r\v\f\x85\u2028\u2029]")
_CUT_ROW = re.compile(r'(?:"(?:[^"\\]|\\.)*+",)*+"(?:[^"\\\r\n]|\\.?)*+')
_ITEM = re.compile(r'"?([0-9]{1,18})"?[,\t]')


class _Dialect:
    def __init__(self, existing: Path | None, output: Output) -> None:
        self._existing = existing
        self._exact = output.exact
        self._is_csv = output.format.startswith("csv")
        self._delimiter = "," if self._is_csv else "\t"
        self._newline = line_ending(existing, "\n") if existing else "\n"

    def opening(self, header: list[str]) -> Iterator[bytes]:
        """The header line, or the whole of the existing file."""
        names = [self._escaped(name) for name in header]
        if self._is_csv:
            names = [f'"{name}"' if "," in name or '"' in name else name for name in names]
        line = self._delimiter.join(names)
        if self._existing:
            self._check(self._existing, line)
            yield from copied(self._existing, self._newline)
        else:
            yield utf8(line + self._newline)

    def _check(self, path: Path, header: str) -> None:
        lines = lines_of(path)
        if _bare(next(lines, "")) != _bare(encodable(header)):
            raise ColumnsChanged(path)
        last = "".join(deque(lines, maxlen=1))
        if self._is_csv and _CUT_ROW.fullmatch(last):
            raise ColumnsChanged(path, "its last row is cut short")

    def line(self, cells: Sequence[str]) -> bytes:
        texts = map(self._escaped, cells)
        line = '"' + '","'.join(texts) + '"' if self._is_csv else "\t".join(texts)
        return utf8(line + self._newline)

    def _escaped(self, text: str) -> str:
        text = (text if self._exact else defused(text)).replace("\\", "\\\\")
        if not text.isprintable():
            text = _LINE_BREAK.sub(r"\\n", text)
        return text.replace('"', '\\"') if self._is_csv else text.replace("\t", "\\t")


def _bare(header: str) -> str:
    """A header line less the quotes that a spreadsheet adds or drops."""
    return re.sub("[\"'\r\n]", "", header)


def encode_full(existing: Path | None, records: Iterable[Record], layout: Layout, output: Output) -> Iterator[bytes]:
    dialect = _Dialect(existing, output)
    yield from dialect.opening(_FULL_HEADER)
    rules = {*layout.fields, *layout.searches}
    url = built_in("url", rules)
    items = count(_last_item(existing) + 1 if existing else 1)
    records = iter(records)
    named = output.several_pages or (existing is not None and _names_pages(existing, url))
    if not named:
        first = list(islice(records, 2))
        named, records = len(first) > 1, chain(first, records)
    for record in records:
        page: list[tuple[str, Value]] = [(url, record.url or "")] if named else []
        if "time" in layout.extra:
            page.append((built_in("time", rules), record.extra.get("time")))
        if record.error:
            page.append((built_in("error", rules), record.error.message))
        for row in _full_rows(page, record, layout, items):
            yield dialect.line(row)


def _full_rows(
    page: list[tuple[str, Value]], record: Record, layout: Layout, items: Iterator[int]
) -> Iterator[tuple[str, ...]]:
    for name, value in chain(page, _page_rules(record, layout)):
        for match in matches(value):
            yield str(next(items)), "field", "", name, match_text(match)
    for group, names in layout.groups.items():
        for row in record.groups.get(group, ()):
            item = str(next(items))
            for name in names:
                for match in matches(row.get(name)) or [None]:
                    yield item, "group", group, name, match_text(match)
    if layout.changes and record.highlighted is not None:
        yield str(next(items)), "changes", "", "", record.highlighted


def _page_rules(record: Record, layout: Layout) -> Iterator[tuple[str, Value]]:
    yield from ((name, record.fields.get(name)) for name in layout.fields)
    yield from zip(layout.searches, search_matches(record, layout), strict=True)


def _last_item(path: Path) -> int:
    """The highest, since a person may have sorted the rows."""
    return max((int(found[1]) for line in lines_of(path) if (found := _ITEM.match(line))), default=0)


def _names_pages(path: Path, url: str) -> bool:
    row = re.compile(rf'"?[0-9]+"?[,\t]"?field[",\t]+{re.escape(url)}"?[,\t]')
    return any(map(row.match, lines_of(path)))


def encode_simple(existing: Path | None, records: Iterable[Record], layout: Layout, output: Output) -> Iterator[bytes]:
    dialect = _Dialect(existing, output)
    group = next(iter(layout.groups), None)
    header = list(layout.fields or layout.searches or ["changes"] if group is None else layout.groups[group])
    yield from dialect.opening(header)
    for record in records:
        if group is not None:
            for row in record.groups.get(group, ()):
                yield dialect.line([cell_text(row.get(name)) for name in header])
        else:
            value = record.highlighted if layout.changes else dict(_page_rules(record, layout))[header[0]]
            for match in matches(value):
                yield dialect.line([match_text(match)])
