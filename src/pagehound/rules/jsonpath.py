"""JSONPath (RFC 9535), on a JSON response, a feed's entries or an HTML page's JSON-LD."""

import re
from collections.abc import Iterator
from typing import Any

import jsonpath_rfc9535 as jsonpath

from pagehound.errors import ConfigError, PageError
from pagehound.page import Page
from pagehound.rules.scope import RowScope, Scope, first_failing_step

_STARTS_AS_JSON = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\{\s*["}]|\[\s*[\[\]{"])')
_STEP = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|\.\.\[?|[.\[\]]""")


class JsonPath:
    def __init__(self, path: str) -> None:
        self._path = path = path.strip()
        try:
            self._query = jsonpath.compile(path)
        except (jsonpath.JSONPathError, RecursionError) as error:
            fix = "write a name that holds - or @ as ['name']" if path.startswith("$") else "start it with `$.`"
            raise ConfigError(f'invalid JSONPath "{path}": {error}; {fix}') from None

    def find(self, scope: Scope, limit: int | None) -> list[Any]:
        return _matches(self._query, scope)

    def explain(self, scope: Scope) -> str:
        if not any(_documents(scope)):
            return "the page is not JSON, and has no JSON-LD"
        return first_failing_step(_steps(self._path), lambda path: len(_matches(jsonpath.compile(path), scope)))


def _matches(query: jsonpath.JSONPathQuery, scope: Scope) -> list[Any]:
    try:
        for documents in _documents(scope):
            if values := [node.value for document in documents for node in query.finditer(document)]:
                return values
    except (jsonpath.JSONPathError, RecursionError) as error:
        raise PageError("rule", f"{scope.reading.rule}: the JSONPath cannot run: {error}") from None
    return []


def _documents(scope: Scope) -> Iterator[list[Any]]:
    """The sets of documents to try in turn. In JSON-LD, `$` is each thing described, or else each block."""
    page = scope.reading.page
    if isinstance(scope, RowScope):
        yield [scope.item]
    elif page.kind == "feed":
        yield [{"entries": page.entries}]
    elif page.kind != "html" or _STARTS_AS_JSON.match(page.body):
        yield [page.json]
    else:
        yield _things(page)
        yield page.json_ld


def _things(page: Page) -> list[Any]:
    things = []
    for block in page.json_ld:
        for item in block if isinstance(block, list) else [block]:
            graph = item.get("@graph") if isinstance(item, dict) else None
            things += graph if isinstance(graph, list) else [item]
    return things


def _steps(path: str) -> Iterator[str]:
    depth = 0
    for mark in _STEP.finditer(path):
        if mark[0][0] in ".[" and not depth and mark.start() > 1:
            yield path[: mark.start()]
        depth += mark[0].endswith("[") - (mark[0] == "]")
    yield path
