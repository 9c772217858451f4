"""Routes from plain functions. A handler's annotations say what it takes and gives, here and in the OpenAPI file.

A handler gets a `Call`, its path's parameters by name, and `query` and `body` as their types. It runs in a thread.
"""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Annotated, Any, get_args, get_origin, get_type_hints
from urllib.parse import quote, unquote, urlencode

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from pagehound.config.typed import read
from pagehound.config.yamlfile import from_yaml
from pagehound.errors import ConfigError
from pagehound.web.problems import Refusal
from pagehound.web.service import Service

MAX_BODY = 10_000_000
MAX_UPLOAD = 200_000_000
_MAX_DEPTH = 32


@dataclass(slots=True)
class Call:
    service: Service
    request: Request

    def link(self, **changes: object) -> str:
        """This request's path and query, with some parameters changed. None drops one."""
        return link(self.request.scope["path"], **{**self.request.query_params, **changes})


@dataclass(slots=True)
class Operation:
    method: str
    path: str
    handler: Callable[..., Any]
    status: int
    hints: dict[str, Any]

    async def answer(self, request: Request) -> Response:
        arguments: dict[str, Any] = {name: unquote(value) for name, value in request.path_params.items()}
        if kind := self.hints.get("query"):
            # A program is told of a mistyped filter. A link to a page may carry anything.
            known = request.query_params if self.path.startswith("/api/") else kind.__struct_encode_fields__
            given = request.query_params.items()
            arguments["query"] = read({key: text for key, text in given if text and key in known}, kind)
        if kind := self.hints.get("body"):
            raw = await read_body(request, MAX_UPLOAD if kind is bytes else MAX_BODY)
            is_yaml = "yaml" in request.headers.get("content-type", "")
            arguments["body"] = raw if kind is bytes else await run_in_threadpool(_decoded, raw, kind, is_yaml)
        call = Call(request.app.state.service, request)
        if inspect.iscoroutinefunction(self.handler):
            result = await self.handler(call, **arguments)
        else:
            result = await run_in_threadpool(self.handler, call, **arguments)
        if isinstance(result, Response):
            return result
        if result is None:
            return Response(status_code=204)
        return Response(msgspec.json.encode(result), self.status, media_type="application/json")


@dataclass(slots=True)
class Routes:
    prefix: str = ""
    operations: list[Operation] = field(default_factory=list)

    def __call__[F: Callable[..., Any]](self, method: str, path: str, status: int = 200) -> Callable[[F], F]:
        def register(handler: F) -> F:
            hints = get_type_hints(handler, include_extras=True)
            self.operations.append(Operation(method, self.prefix + path, handler, status, hints))
            return handler

        return register


def starlette_routes(operations: list[Operation]) -> Iterator[Route]:
    """One for each path, so that a 405 lists all of its methods."""
    for path in dict.fromkeys(operation.path for operation in operations):
        yield _route(path, {operation.method: operation for operation in operations if operation.path == path})


def link(path: str, /, *names: str, **query: object) -> str:
    """`link("/watches/{}", name, view="side")`."""
    given = urlencode({key: value for key, value in query.items() if value not in (None, "")})
    return (path.format(*(quote(name, safe="") for name in names)) if names else path) + "?" * bool(given) + given


def check_range(query: object, **ranges: range) -> None:
    for key, allowed in ranges.items():
        if (value := getattr(query, key)) is not None and value not in allowed:
            raise ConfigError(f"must be between {allowed[0]:,} and {allowed[-1]:,}", key)


def _route(path: str, by_method: dict[str, Operation]) -> Route:
    async def answer(request: Request) -> Response:
        return await by_method["GET" if request.method == "HEAD" else request.method].answer(request)

    return Route(path, answer, methods=list(by_method))


async def read_body(request: Request, limit: int) -> bytes:
    too_large = Refusal(413, "too_large", f"a request may hold at most {limit:,} bytes")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > limit:
                raise too_large
    except ClientDisconnect:
        raise Refusal(400, "incomplete", "the request broke off") from None
    return bytes(body)


def _decoded(raw: bytes, kind: Any, is_yaml: bool) -> Any:
    """`Annotated[dict, Model]` gives the keys as they came, for a handler that must know which were given."""
    try:
        data = from_yaml(raw.decode("utf-8-sig")) if is_yaml else msgspec.json.decode(raw or b"{}")
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise Refusal(
            400, "json", f"the body must be JSON, or YAML with that Content-Type, in UTF-8 ({error})"
        ) from None
    if not isinstance(data, dict) and not hasattr(kind, "shorthand"):
        raise Refusal(400, "json", "the body must be an object of keys and values")
    level: list[Any] = [[data]]
    for _ in range(_MAX_DEPTH + 1):
        holders = (each.values() if isinstance(each, dict) else each for each in level)
        level = [item for holder in holders for item in holder if isinstance(item, dict | list)]
    if level:
        raise Refusal(400, "json", f"the body is nested more than {_MAX_DEPTH} deep")
    return data if get_origin(kind) is Annotated else read(data, kind)


def model_of(kind: Any) -> Any:
    return get_args(kind)[1] if get_origin(kind) is Annotated else kind
