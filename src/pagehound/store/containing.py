"""Whether some bytes are in others, in the SQL of each database."""

import re
from typing import Any

from sqlalchemy import ColumnElement, Integer, literal
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.functions import FunctionElement

_IS_OWN_GLOB = re.compile(rb"[^\0*?\[\x80-\xff]{1,1000}").fullmatch


class _Found(FunctionElement[int]):
    """0 unless the second is in the first."""

    type = Integer()
    inherit_cache = True
    in_sqlite = "instr({}, {})"


class _Globbed(_Found):
    inherit_cache = True
    in_sqlite = "(CAST({} AS TEXT) GLOB '*' || CAST({} AS TEXT) || '*')"


@compiles(_Found)
def _found(element: _Found, compiler: Any, **options: Any) -> str:
    whole, piece = (compiler.process(clause, **options) for clause in element.clauses)
    if compiler.dialect.name == "sqlite":
        return element.in_sqlite.format(whole, piece)
    return f"position({piece} in {whole})"


def has_bytes(whole: ColumnElement[bytes], piece: bytes | ColumnElement[bytes]) -> ColumnElement[bool]:
    return _Found(whole, literal(piece) if isinstance(piece, bytes) else piece) > 0


def has_text(whole: ColumnElement[bytes], piece: bytes) -> ColumnElement[bool]:
    """The same where `whole` holds no NUL. SQLite's GLOB ends at one, but is several times quicker than `instr`."""
    return _Globbed(whole, literal(piece)) > 0 if _IS_OWN_GLOB(piece) else has_bytes(whole, piece)
