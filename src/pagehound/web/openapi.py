"""The OpenAPI description, made from the handlers' annotations."""

import re
from collections.abc import Sequence
from typing import Any, get_args, get_origin

import msgspec
from starlette.responses import Response

from pagehound import __version__
from pagehound.web.downloads import MEDIA_TYPES
from pagehound.web.problems import ErrorReply
from pagehound.web.routing import Operation, model_of

Schema = dict[str, Any]


def describe(operations: Sequence[Operation]) -> Schema:
    models = [ErrorReply, *(model for operation in operations for model in _models(operation))]
    found, components = msgspec.json.schema_components(models, ref_template="#/components/schemas/{name}")
    schemas = dict(zip(models, found, strict=True))
    paths: dict[str, Schema] = {}
    for operation in operations:
        paths.setdefault(operation.path, {})[operation.method.lower()] = _operation(operation, schemas)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Pagehound", "version": __version__},
        "security": [{"token": []}],
        "paths": paths,
        "components": {"schemas": components, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    }


def _models(operation: Operation) -> list[Any]:
    query = msgspec.structs.fields(operation.hints["query"]) if "query" in operation.hints else ()
    body, reply = model_of(operation.hints.get("body", bytes)), operation.hints["return"]
    return [body, *([] if _formats(reply) else [reply]), *(field.type for field in query)]


def _formats(reply: Any) -> tuple[str, ...]:
    """Those of a download, which is annotated as `Annotated[Response, formats]`."""
    arguments = get_args(reply) if get_origin(reply) else ()
    formats: tuple[str, ...] = arguments[1] if arguments[:1] == (Response,) else ()
    return formats


def _operation(operation: Operation, schemas: dict[Any, Schema]) -> Schema:
    def as_json(model: Any) -> Schema:
        return {"application/json": {"schema": schemas[model]}}

    hints, reply = operation.hints, operation.hints["return"]
    content: Schema = {MEDIA_TYPES[name]: {} for name in _formats(reply)} or as_json(reply)
    described = {
        "operationId": operation.handler.__name__,
        "summary": operation.handler.__doc__,
        "tags": [operation.path.split("/")[3]],
        "parameters": _parameters(operation, schemas),
        "responses": {
            str(operation.status): {"description": "Done."} | ({} if operation.status == 204 else {"content": content}),
            "4XX": {"description": "Refused, and nothing was done.", "content": as_json(ErrorReply)},
        },
    }
    if "body" in hints:
        body = {"application/octet-stream": {}} if hints["body"] is bytes else as_json(model_of(hints["body"]))
        described["requestBody"] = {"required": True, "content": body}
    return described


def _parameters(operation: Operation, schemas: dict[Any, Schema]) -> list[Schema]:
    parameters: list[Schema] = [
        {"name": name, "in": "path", "required": True, "schema": {"type": "string", "minLength": 1}}
        for name in re.findall(r"{(\w+)}", operation.path)
    ]
    for field in msgspec.structs.fields(operation.hints["query"]) if "query" in operation.hints else ():
        default = {} if field.default in (None, msgspec.NODEFAULT) else {"default": field.default}
        schema = schemas[field.type] | default
        parameters.append({"name": field.encode_name, "in": "query", "required": field.required, "schema": schema})
    return parameters
