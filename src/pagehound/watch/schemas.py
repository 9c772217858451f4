"""JSON Schemas of the files that users write, made from the models and widened by their short forms."""

from typing import Any

import msgspec

from pagehound.rules.spec import TemplateSpec
from pagehound.watch.settings import Watch

_DIALECT = "https://json-schema.org/draft/2020-12/schema"
_SHORT_FORMS = {"FieldSpec": "string", "SearchSpec": "string", "Save": "string", "Render": "array", "Ignore": "array"}


def template_schema() -> dict[str, Any]:
    return {"$schema": _DIALECT, "title": "Pagehound template", **_reference(TemplateSpec), **_models(TemplateSpec)}


def watch_file_schema() -> dict[str, Any]:
    settings = _reference(Watch)
    watches = {"type": "array", "items": {"anyOf": [settings | {"required": ["url"]}, {"type": "string"}]}}
    keys = {"defaults": settings, "tags": {"type": "object", "additionalProperties": settings}, "watches": watches}
    whole = {"type": "object", "properties": keys, "additionalProperties": False}
    return {"$schema": _DIALECT, "title": "Pagehound watches", "anyOf": [whole, watches], **_models(Watch)}


def _reference(model: type) -> dict[str, Any]:
    return {"$ref": f"#/$defs/{model.__name__}"}


def _models(root: type) -> dict[str, Any]:
    models = msgspec.json.schema_components([root])[1]
    for name, model in models.items():
        model["additionalProperties"] = False
        model["properties"] = {key: _as_written(value) for key, value in model["properties"].items()}
        if name in _SHORT_FORMS:
            models[name] = {"anyOf": [model, {"type": _SHORT_FORMS[name]}]}
    return {"$defs": models}


def _as_written(schema: dict[str, Any]) -> dict[str, Any]:
    """One value stands for a list of one, and text may look like a number to an editor."""
    if "anyOf" in schema:
        return schema | {"anyOf": [_as_written(option) for option in schema["anyOf"]]}
    if schema.get("type") == "array":
        return {"anyOf": [schema, schema["items"]]}
    if isinstance(values := schema.get("additionalProperties"), dict):
        return schema | {"additionalProperties": _as_written(values)}
    return schema | {"type": ["string", "number"]} if schema.get("type") == "string" else schema
