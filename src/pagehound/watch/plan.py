"""A stored watch with its tags' settings and its shared templates filled in, ready to check."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import msgspec
import xxhash

from pagehound.compare.ignore import Ignore
from pagehound.config.secrets import expand_url
from pagehound.deliver.save import Save
from pagehound.errors import ConfigError, UsageError, under
from pagehound.export import check_output
from pagehound.fetch.options import FetchOptions, check_url
from pagehound.fetch.variables import expanded
from pagehound.rules.css import check_css
from pagehound.rules.join import next_rule
from pagehound.rules.spec import FieldSpec, TemplateSpec
from pagehound.rules.template import Template, template_from_json
from pagehound.watch.settings import Watch, check_name, schedule_of
lazy from pagehound.compare.condition import Condition
lazy from pagehound.deliver.channels import check_target


@dataclass(slots=True)
class Plan:
    watch: Watch
    template: Template
    """As `ignore` needs it."""
    saves: tuple[tuple[Save, Template], ...]

    @classmethod
    def of(cls, watch: Watch, shared: Mapping[str, str]) -> Plan:
        """`shared` holds each shared template's JSON."""
        with under("template"):
            template = _template(watch.template, shared)
        for index, selector in enumerate(watch.ignore.selectors):
            with under("ignore", "selectors", index):
                check_css(selector)
        watched = _ignoring(template.json, watch.ignore) if watch.ignore.selectors or watch.ignore.text else template
        saves = []
        for index, save in enumerate(watch.save):
            with under("save", index, "template"):
                saves.append((save, watched if save.template is None else _template(save.template, shared)))
        return cls(watch, watched, tuple(saves))

    @property
    def condition(self) -> Condition | None:
        with under("when"):
            return _condition(self.watch.when, self.template.json) if self.watch.when else None

    @property
    def has_secret_url(self) -> bool:
        return "${" in self.watch.url

    def saves_unchanged(self, save: Save) -> bool:
        """Whether a save needs the record of a page that has not changed, as a file of a whole site does."""
        return save.after == "check" or (save.mode == "replace" and bool(self.watch.crawl))

    def digest(self, overrides: Mapping[str, Any]) -> str:
        """Differs whenever the same bytes might give another result."""
        parts = self.watch, overrides, self.template.json, [template.json for _, template in self.saves]
        return xxhash.xxh3_64_hexdigest(msgspec.json.encode(parts))

    def target(self, overrides: Mapping[str, Any]) -> tuple[str, FetchOptions]:
        """What to fetch and how, with each `${NAME}` filled in."""
        given = {key: getattr(self.watch, key) for key in FetchOptions.__struct_fields__} | dict(overrides)
        for key in ("headers", "cookies"):
            given[key] = getattr(self.watch, key) | overrides.get(key, {})
        return expand_url(self.watch.url), expanded(FetchOptions(**given))

    def check(self) -> None:
        """Refuse now whatever would otherwise fail only when the watch runs."""
        watch = self.watch
        if not watch.url:
            raise ConfigError("`url` is required")
        with under("url"):
            check_url(watch.url)
        check_name(watch.name)
        check_shareable(watch)
        _ = self.condition
        for index, (save, template) in enumerate(self.saves):
            try:
                check_output(save.output, template.layout_of([]))
            except UsageError as error:
                raise ConfigError(str(error), "save", index, "format") from None


def check_shareable(watch: Watch) -> None:
    """Check the settings that mean the same whatever the page and the rules, as a tag's must."""
    _ = watch.schedule, watch.retention
    if watch.digest:
        try:
            schedule_of(watch.digest, watch.timezone)
        except ConfigError as error:
            raise ConfigError(error.message, "digest") from None
    if watch.next:
        with under("next"):
            next_rule(watch.next)
    for index, target in enumerate(watch.notify):
        with under("notify", index):
            check_target(target)


def _template(given: TemplateSpec | str | None, shared: Mapping[str, str]) -> Template:
    if not isinstance(given, str):
        return template_from_json(msgspec.json.encode(given or {}).decode())
    if given not in shared:
        raise ConfigError(f"there is no file or shared template {given!r}")
    return template_from_json(shared[given])


@lru_cache(maxsize=1024)
def _ignoring(template_json: str, ignore: Ignore) -> Template:
    """Selectors are removed. `text` hides a line, so fields keep theirs, or it would hide a whole region."""
    spec, replace = template_from_json(template_json).spec, msgspec.structs.replace

    def by_lines(fields: dict[str, FieldSpec], of_elements: bool) -> dict[str, FieldSpec]:
        kinds = ("css", "xpath", None) if ignore.text and of_elements else ()
        texts = [
            name
            for name, each in fields.items()
            if each.kind in kinds and each.keep == "text" and not (each.attr or each.as_)
        ]
        return fields | {name: replace(fields[name], keep="lines") for name in texts}

    groups = {
        name: replace(each, fields=by_lines(each.fields, each.kind in ("css", "xpath")))
        for name, each in spec.groups.items()
    }
    return Template(
        replace(spec, fields=by_lines(spec.fields, True), groups=groups, remove=spec.remove + ignore.selectors)
    )


@lru_cache(maxsize=1024)
def _condition(source: str, template_json: str) -> Condition:
    template = template_from_json(template_json)
    layout = template.layout
    if template.spec.changes and "text" not in template.rules:
        layout = msgspec.structs.replace(layout, fields=(*layout.fields, "text"))
    return Condition(source, layout, watch=True)
