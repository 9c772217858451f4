"""Lists of URLs as text, CSV or a workbook. Known columns give a name, tags, a selector and an interval."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count

lazy import openpyxl

from pagehound.config.urllist import Listed, Row, listed, text_rows
from pagehound.importers.draft import NEVER_RUN, Draft, Source, Unfit, interval, tag_list
from pagehound.importers.files import Files
from pagehound.importers.selectors import Selector
from pagehound.importers.sieve import Sieve
from pagehound.importers.urlwatch import FORM

MAX_WORKBOOK_BYTES = 100_000_000
MAX_ROWS = 1_100_000
MAX_COLUMNS = 100
_ROLES = {
    heading: role
    for role, headings in {
        "name": ("name", "title"),
        "tags": ("tags", "tag", "folder", "group", "category"),
        "selector": ("selector", "css", "css selector", "xpath", "filter"),
        "every": ("every", "interval"),
        "minutes": ("interval (min)", "minutes"),
        "render": ("render", "dynamic wachet"),
        "site": ("portal wachet",),
    }.items()
    for heading in headings
}


def read_list(text: str) -> Source:
    rows = list(listed(text_rows(text)))
    if not any(row.url for row in rows):
        raise Unfit("it holds no http or https URL, and is no file of a tool that Pagehound knows")
    return _source("URL list", rows)


def read_workbook(files: Files) -> Source:
    sheets = (list(listed(rows)) for rows in _sheets(_unpacked(files)))
    return _source("workbook", list(chain.from_iterable(rows for rows in sheets if any(row.url for row in rows))))


def _source(kind: str, rows: list[Listed]) -> Source:
    headed = {tuple(row.header): row for row in reversed(rows) if row.url}.values()
    columns = (name for row in headed for name, cell in zip(row.header, row.cells, strict=False) if cell != row.url)
    unused = ", ".join(dict.fromkeys(name for name in columns if name and name not in _ROLES))
    return Source(kind, map(_draft, rows), (f"These columns are not used: {unused}.",) if unused else ())


def _draft(row: Listed) -> Draft:
    given = {_ROLES.get(name): cell for name, cell in zip(row.header, row.cells, strict=False) if cell}
    draft = Draft(row.url, given.get("name", "") if row.url else f"line {row.line}")
    with draft.or_skipped():
        if row.problem:
            raise Unfit(f"it is a command, and {NEVER_RUN}" if row.cells[0].startswith("|") else row.problem)
        draft.set(tags=tag_list(given.get("tags", "")), every=given.get("every"), render=_yes(given.get("render")))
        if not row.header and len(row.cells) == 1:
            _split_line(draft)
        if minutes := given.get("minutes"):
            draft.set(every=interval(float(minutes) * 60) if re.fullmatch(r"[0-9]+(\.[0-9]+)?", minutes) else minutes)
        if _yes(given.get("site")):
            draft.omit("portal", "only the first page is watched; set `crawl` to watch the site")
        if selector := given.get("selector"):
            _select(Sieve(draft), selector)
    return draft


def _split_line(draft: Draft) -> None:
    """After a space, urlwatch's old lists have data to post, and changedetection.io's have tags."""
    draft.url, _, rest = draft.url.partition(" ")
    if re.fullmatch(r"[^\s=]+=\S*", rest):
        draft.set(body=rest, headers={"Content-Type": FORM})
    else:
        draft.set(tags=tag_list(rest))


def _select(sieve: Sieve, expression: str) -> None:
    """Wachete writes `||` between its XPaths."""
    if expression.startswith(("/", "(", "xpath:")):
        sieve.select("selector", [Selector("xpath", path) for path in expression.removeprefix("xpath:").split("||")])
    else:
        sieve.select("selector", [Selector("css", expression)])
    sieve.finish()


def _yes(cell: str | None) -> bool:
    return (cell or "").lower() in ("true", "yes", "1")


def _unpacked(files: Files) -> io.BytesIO:
    """A copy with no compression, since openpyxl unpacks without a limit."""
    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w") as archive:
        for name in files.names:
            if name.endswith((".xml", ".rels")):
                if b"<!ENTITY" in (content := files.read(name)).replace(b"\0", b""):
                    raise Unfit("the workbook declares XML entities, which no spreadsheet program writes")
                archive.writestr(name, content)
            if copy.tell() > MAX_WORKBOOK_BYTES:
                raise Unfit(f"the workbook unpacks to more than {MAX_WORKBOOK_BYTES // 1_000_000} MB; save it as CSV")
    return copy


def _sheets(file: io.BytesIO) -> list[list[Row]]:
    sheets, seen = [], count(1)
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()
                sheets.append(list(_rows(sheet.iter_rows(max_col=MAX_COLUMNS, values_only=True), seen)))
    except (LookupError, ValueError, TypeError, SyntaxError, OSError, AttributeError, OverflowError) as error:
        raise Unfit(f"the workbook is damaged ({error}); save it again, or as CSV") from None
    return sheets


def _rows(values: Iterable[Sequence[object]], seen: Iterator[int]) -> Iterator[Row]:
    for number, row in enumerate(values, 1):
        if next(seen) > MAX_ROWS:
            raise Unfit(f"the workbook has more than the limit of {MAX_ROWS:,} rows")
        if row.count(None) < len(row):
            width = max(index for index, value in enumerate(row, 1) if value is not None)
            if any(cells := ["" if value is None else str(value).strip() for value in row[:width]]):
                yield number, cells
