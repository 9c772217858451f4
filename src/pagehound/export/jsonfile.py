"""jsonl and json: whole records."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec
from msgspec import Raw, Struct

from pagehound.export.existing import ColumnsChanged, copied, line_ending, lines_of
from pagehound.export.output import Output
from pagehound.export.values import as_json
from pagehound.record import Layout, Record


class _Saved(Struct):
    """A record in a file, read only as far as its names."""

    fields: dict[str, Raw]
    groups: dict[str, list[dict[str, Raw]]]
    searches: dict[str, Raw]
    error: dict[str, Raw] | None

    def fits(self, layout: Layout) -> bool:
        return self.error is not None or (
            self.fields.keys() == set(layout.fields)
            and self.searches.keys() == set(layout.searches)
            and self.groups.keys() == layout.groups.keys()
            and all(rows[0].keys() == set(layout.groups[name]) for name, rows in self.groups.items() if rows)
        )


def encode_lines(existing: Path | None, records: Iterable[Record], layout: Layout, _: Output) -> Iterator[bytes]:
    newline = "\n"
    if existing:
        _check(existing, (line for line in lines_of(existing) if line.strip()), layout)
        newline = line_ending(existing, newline)
        yield from copied(existing, newline)
    ending = newline.encode()
    for record in records:
        yield as_json(record.to_dict()) + ending


def encode_list(existing: Path | None, records: Iterable[Record], layout: Layout, _: Output) -> Iterator[bytes]:
    saved = _elements(existing, layout) if existing else []
    yield b"["
    separator = b"\n"
    for elements in (map(bytes, saved), (as_json(record.to_dict()) for record in records)):
        for element in elements:
            yield separator + element
            separator = b",\n"
    yield b"\n]\n"


def _elements(path: Path, layout: Layout) -> list[Raw]:
    try:
        elements = msgspec.json.decode("".join(lines_of(path)), type=list[Raw])
    except msgspec.DecodeError:
        raise ColumnsChanged(path, "it is not a JSON list") from None
    _check(path, elements, layout)
    return elements


def _check(path: Path, records: Iterable[str | Raw], layout: Layout) -> None:
    decoder = msgspec.json.Decoder(_Saved)
    try:
        fits = all(decoder.decode(record).fits(layout) for record in records)
    except msgspec.DecodeError:
        raise ColumnsChanged(path, "it holds something other than whole records") from None
    if not fits:
        raise ColumnsChanged(path)
