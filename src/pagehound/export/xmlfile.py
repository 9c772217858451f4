"""xml: whole records, well-formed whatever a page held."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from xml.parsers import expat

from pagehound.export.existing import ColumnsChanged
from pagehound.export.output import Output
from pagehound.export.values import as_json, cell_text, match_text, matches
from pagehound.record import Layout, Record, Row, Value

_FORBIDDEN = "\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff"
_IN_TEXT = re.compile(f"[&<>\r{_FORBIDDEN}]")
_IN_ATTRIBUTE = re.compile(f'[&<>"\r\n\t{_FORBIDDEN}]')
_ENTITIES = {
    "&": "&amp;",
    "<": "&lt;",
    ">": "&gt;",
    '"': "&quot;",
    "\r": "&#13;",
    "\n": "&#10;",
    "\t": "&#9;",
}
_CLOSING = b"</pages>"
_BLOCK = 1 << 20


def encode(existing: Path | None, records: Iterable[Record], layout: Layout, _: Output) -> Iterator[bytes]:
    # A rule that matched nothing has no element, so only this note tells an append what the rules were.
    rules = _text(as_json([layout.fields, layout.groups, layout.searches, layout.changes]).decode())
    if existing:
        yield from _first_bytes(existing, _closing_offset(existing, rules))
    else:
        yield f'<?xml version="1.0" encoding="UTF-8"?>\n<?pagehound {rules}?>\n<pages>\n'.encode()
    for record in records:
        yield from map(str.encode, _page(record, layout))
    yield _CLOSING + b"\n"


def _page(record: Record, layout: Layout) -> Iterator[str]:
    facts = {"url": record.url, "status": record.status} | {key: record.extra.get(key) for key in layout.extra}
    yield f"  <page{_attributes(facts)}>\n{_fields(record.fields, layout.fields, '    ')}"
    for group, names in layout.groups.items():
        opening = f'    <group name="{_attribute(group)}">\n'
        for row in record.groups.get(group, ()):
            yield f"{opening}{_fields(row, names, '      ')}    </group>\n"
    for name in layout.searches:
        if search := record.searches.get(name):
            about = _attributes({"name": name, "match": search.match, "count": search.count})
            yield f"    <search{about}/>\n"
    if layout.changes and record.highlighted is not None:
        yield f"    <changes>{_text(record.highlighted)}</changes>\n"
    for problem in record.problems:
        about = _attributes({"field": problem.field, "raw": problem.raw})
        yield f"    <problem{about}>{_text(problem.message)}</problem>\n"
    if record.error:
        yield f'    <error kind="{_attribute(record.error.kind)}">{_text(record.error.message)}</error>\n'
    yield "  </page>\n"


def _fields(row: Row, names: Iterable[str], indent: str) -> str:
    return "".join(
        f'{indent}<field name="{_attribute(name)}" null="true"/>\n'
        if match is None
        else f'{indent}<field name="{_attribute(name)}">{_text(match_text(match))}</field>\n'
        for name in names
        for match in matches(row.get(name))
    )


def _attributes(values: Mapping[str, Value]) -> str:
    return "".join(f' {name}="{_attribute(cell_text(value))}"' for name, value in values.items() if value is not None)


def _attribute(text: str) -> str:
    return _IN_ATTRIBUTE.sub(_entity, text)


def _text(text: str) -> str:
    return _IN_TEXT.sub(_entity, text)


def _entity(found: re.Match[str]) -> str:
    return _ENTITIES.get(found[0], "\ufffd")


def _closing_offset(path: Path, rules: str) -> int:
    """Where the root's end tag starts, in a well-formed file that was written for these rules."""
    parser = expat.ParserCreate()
    notes: list[tuple[str, str]] = []
    encoding, offset = "utf-8", 0

    def declared(_version: str, name: str | None, _standalone: int) -> None:
        nonlocal encoding
        encoding = (name or encoding).lower()

    def ended(_name: str) -> None:
        nonlocal offset
        offset = parser.CurrentByteIndex

    parser.XmlDeclHandler = declared
    parser.EndElementHandler = ended
    parser.ProcessingInstructionHandler = lambda target, data: notes.append((target, data))
    with path.open("rb") as file:
        try:
            parser.ParseFile(file)
        except expat.ExpatError, LookupError, ValueError:
            raise ColumnsChanged(path, "it is not well-formed XML") from None
        file.seek(offset)
        if encoding != "utf-8" or file.read(len(_CLOSING)) != _CLOSING:
            raise ColumnsChanged(path, "it is not a list of pages in UTF-8")
    if ("pagehound", rules) not in notes:
        raise ColumnsChanged(path)
    return offset


def _first_bytes(path: Path, size: int) -> Iterator[bytes]:
    with path.open("rb") as file:
        while block := file.read(min(_BLOCK, size - file.tell())):
            yield block
