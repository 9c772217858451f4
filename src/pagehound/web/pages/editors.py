"""The forms of a watch and of a shared template."""

import msgspec
from msgspec import Struct
from starlette.responses import Response

from pagehound.watch import browsing, shelf
from pagehound.watch.settings import Settings
from pagehound.web.api.templates import get_template
from pagehound.web.pages.rendering import render
from pagehound.web.routing import Call, Routes

route = Routes()


class Start(Struct, frozen=True, kw_only=True):
    url: str = ""
    template: str | None = None
    pick: bool = False
    """Open the selection assistant at once."""


@route("GET", "/new")
def new_watch(call: Call, query: Start) -> Response:
    settings = {"url": query.url, "template": query.template}
    return _watch_form(call, None, settings, pick=query.pick)


@route("GET", "/watches/{name}/edit")
def edit_watch(call: Call, name: str) -> Response:
    call.service.need_watch(name)
    return _watch_form(call, name, call.service.remote.settings(name), pick=False)


@route("GET", "/watches/{name}/replay")
def replay_form(call: Call, name: str) -> Response:
    call.service.need_watch(name)
    return render(call, "replay.html", watch=browsing.listed(call.service.database, name), shared=shared_rules(call))


@route("GET", "/templates")
def template_list(call: Call) -> Response:
    return render(call, "templates.html", templates=shelf.shared_templates(call.service.database).values())


@route("GET", "/new-template")
def new_template(call: Call) -> Response:
    return render(call, "template.html", shared=None, rules={}, sample=None)


@route("GET", "/templates/{name}")
def edit_template(call: Call, name: str) -> Response:
    shared = get_template(call, name)
    sample = browsing.listed(call.service.database, shared.watches[0]) if shared.watches else None
    return render(call, "template.html", shared=shared, rules=msgspec.to_builtins(shared.template), sample=sample)


def shared_rules(call: Call) -> dict[str, object]:
    return {name: msgspec.json.decode(spec) for name, spec in shelf.template_specs(call.service.database).items()}


def _watch_form(call: Call, name: str | None, settings: Settings, *, pick: bool) -> Response:
    shared, limits = shared_rules(call), call.service.remote.limits
    return render(call, "watch_form.html", name=name, settings=settings, shared=shared, pick=pick, limits=limits)
