"""Shared templates."""

import re
from typing import Annotated, Any

from msgspec import Struct

from pagehound.config.typed import normal_key, read
from pagehound.config.yamlfile import from_yaml, to_yaml
from pagehound.errors import ConfigError, under
from pagehound.rules.spec import TemplateSpec
from pagehound.rules.template import Template
from pagehound.watch import shelf
from pagehound.watch.settings import Settings
from pagehound.watch.shelf import SharedTemplate
from pagehound.web.api.paging import PREFIX, Paged, Paging, sliced
from pagehound.web.problems import not_found, taken
from pagehound.web.routing import Call, Routes

route = Routes(PREFIX)

_YAML = re.compile(r":\s|^\s*\{")
"""Tells a template's text from its name."""
_REPORTED = frozenset(SharedTemplate.__struct_fields__) - {"template"}


class Rules(Struct, frozen=True, kw_only=True):
    template: TemplateSpec

    def compiled(self) -> Template:
        with under("template"):
            return Template(self.template)


class NamedRules(Rules, frozen=True, kw_only=True):
    name: str


class Yaml(Struct, frozen=True, kw_only=True):
    yaml: str


class Data(Struct):
    data: Any


def with_template(body: Settings) -> Settings:
    """Rules may also stand beside the other keys, as in a template file, or come as that file's text."""
    rules = {key: value for key, value in body.items() if normal_key(key) in TemplateSpec.__struct_fields__}
    given = body.get("template")
    if rules and given is not None:
        raise ConfigError("cannot stand beside `template`; move it in there", next(iter(rules)))
    if isinstance(given, str) and _YAML.search(given):
        with under("template"):
            return body | {"template": from_yaml(given)}
    return {key: body[key] for key in body if key not in rules} | {"template": rules} if rules else body


@route("GET", "/templates")
def list_templates(call: Call, query: Paging) -> Paged[SharedTemplate]:
    """List shared templates, each with the watches that use it."""
    return sliced(call, query, list(shelf.shared_templates(call.service.database).values()))


@route("POST", "/templates", 201)
def add_template(call: Call, body: Annotated[Settings, NamedRules]) -> SharedTemplate:
    """Add a shared template."""
    given = read(with_template(body), NamedRules)
    if given.name in shelf.template_specs(call.service.database):
        raise taken("template", given.name)
    shelf.put_template(call.service.database, given.name, given.compiled(), new=True)
    return get_template(call, given.name)


@route("GET", "/templates/{name}")
def get_template(call: Call, name: str) -> SharedTemplate:
    """Get a shared template."""
    if found := shelf.shared_templates(call.service.database).get(name):
        return found
    raise not_found(f"template named {name!r}")


@route("PUT", "/templates/{name}")
def edit_template(call: Call, name: str, body: Annotated[Settings, Rules]) -> SharedTemplate:
    """Create a shared template, or replace its rules for every watch that uses it. No file is written."""
    if body.get("name", name) != name:
        raise ConfigError("differs from the name in the path, and a template cannot be renamed", "name")
    given = read(with_template({key: body[key] for key in body if key not in _REPORTED}), Rules)
    shelf.put_template(call.service.database, name, given.compiled(), new=False)
    return get_template(call, name)


@route("DELETE", "/templates/{name}", 204)
def remove_template(call: Call, name: str) -> None:
    """Remove a shared template that nothing uses."""
    get_template(call, name)
    shelf.drop_template(call.service.database, name)


@route("POST", "/yaml/read")
def read_yaml(call: Call, body: Yaml) -> Data:
    """Turn YAML, as template and watch files are written, into JSON."""
    with under("yaml"):
        return Data(from_yaml(body.yaml))


@route("POST", "/yaml/template")
def read_template(call: Call, body: Yaml) -> Rules:
    """Check a template that is written as YAML, and give it with its shorthands written out."""
    with under("yaml"):
        return Rules(template=Template(read(from_yaml(body.yaml), TemplateSpec)).spec)


@route("POST", "/yaml/write")
def write_yaml(call: Call, body: Annotated[dict[str, Any], dict[str, Any]]) -> Yaml:
    """Turn JSON into YAML."""
    return Yaml(yaml=to_yaml(body) if body else "")
