"""RULES: a template from a file, from options, or from both."""

from collections.abc import Iterator
from typing import Any

import click

from pagehound.cli.options import Given, together
from pagehound.errors import ConfigError, UsageError
lazy from pagehound.config.typed import nearest
lazy from pagehound.rules.template import Template

_FIELDS = ("css", "xpath", "regex", "json", "auto")
_SEARCHES = ("contains", "lacks")
_ADJUSTERS = ("attr", "keep", "limit", "as", "in")
_SECTIONS = ("fields", "groups", "searches")
_ORDER = "pagehound.order"


class Command(click.Command):
    """Remembers the order of its options, so that columns come in the order in which their rules were typed."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[_ORDER] = [option.name for option in self.make_parser(ctx).parse_args(list(args))[2]]
        return super().parse_args(ctx, args)


def _named(name: str, value: str, text: str) -> Any:
    return click.option(f"--{name}", nargs=2, multiple=True, metavar=f"NAME {value}", help=text)


rule_options = together(
    click.option("--template", "-t", type=click.Path(), metavar="FILE", help="A YAML file of rules."),
    _named("css", "SELECTOR", "A field from a CSS selector."),
    _named("xpath", "EXPR", "A field from an XPath."),
    _named("regex", "EXPR", "A field from a regular expression on the HTML."),
    _named("json", "PATH", "A field from a JSONPath, on JSON or JSON-LD."),
    _named("auto", "WHAT", "A field with no selector: price, currency, availability, title, author, published."),
    click.option("--price", is_flag=True, help="The fields price, currency and availability, with no selector."),
    click.option("--pattern", multiple=True, metavar="PATTERN", help="A field `message` from text with {*} and {%}."),
    click.option("--message", multiple=True, metavar="TEMPLATE", help="The pattern's message, with %1, %2…"),
    _named("contains", "TEXT", "A search that matches if the page holds the text."),
    _named("lacks", "TEXT", "A search that matches if the page lacks the text."),
    _named("attr", "ATTR", "Keep this attribute of a field's elements."),
    _named("keep", "PART", "Keep the text, html or inner_html of a field's elements."),
    _named("limit", "N", "Keep a field's first N matches; with 1 it is a single value."),
    _named("as", "TYPE", "Convert a field to a number, price, date or url."),
    _named("in", "html", "Run a search on the HTML in place of the text."),
    click.option("--optional", multiple=True, metavar="NAME", help="It is no fault if this rule finds nothing."),
    click.option("--remove", multiple=True, metavar="SELECTOR", help="Drop these elements first."),
    click.option("--changes", metavar="text|html", help="Also watch the visible text, and highlight its changes."),
    click.option("--noscript", is_flag=True, default=None, help="Read the markup inside <noscript>."),
    click.option("--locale", metavar="TAG", help="How numbers and dates are written, such as de or en-US."),
    click.option("--rule-timeout", type=float, metavar="SECONDS", help="Time for one rule on one page (5)."),
)
_SETTINGS = ("changes", "noscript", "locale", "rule_timeout")
_INLINE = (*_FIELDS, *_SEARCHES, *_ADJUSTERS, *_SETTINGS, "price", "pattern", "message", "optional", "remove", "drop")


def has_inline_rules(given: Given) -> bool:
    return any(given.get(key) not in (None, False, ()) for key in _INLINE)


def template_from(given: Given, base: Template | None = None) -> Template | None:
    """The options' rules on top of the file's, or else of `base`. None if there are no rules at all."""
    template = Template.load(given["template"]) if given["template"] else base
    if not has_inline_rules(given):
        return template
    data = template.to_dict() if template else {}
    for name in given.get("drop", ()):
        del data[_section_of(data, "--drop", name)][name]
    _add_rules(data, given)
    _adjust(data, given)
    data |= {key: given[key] for key in _SETTINGS if given[key] is not None}
    data["remove"] = [*data.get("remove", ()), *given["remove"]]
    try:
        return Template.from_dict(data)
    except ConfigError as error:
        raise UsageError(f"{_as_option(error.path)}: {error.message}") from None


def _add_rules(data: dict[str, Any], given: Given) -> None:
    """A rule of the same name keeps what still fits it, such as its `limit`."""
    seen = set()
    for name, kind, source in _typed_rules(given):
        if name in seen:
            raise UsageError(f"--{kind} {name}: another rule has this name; give each its own")
        seen.add(name)
        is_group = name in data.get("groups", ())
        rules = data.setdefault("searches" if kind in _SEARCHES else "groups" if is_group else "fields", {})
        unfit = {*_FIELDS, *_SEARCHES, "pattern"} | (set() if kind in ("css", "xpath") else {"attr", "keep"})
        unfit |= set() if kind == "pattern" else {"message"}
        rules[name] = {kind: source} | {key: value for key, value in rules.get(name, {}).items() if key not in unfit}


def _typed_rules(given: Given) -> Iterator[tuple[str, str, str]]:
    left = {kind: iter(given[kind]) for kind in (*_FIELDS, *_SEARCHES)}
    patterns = enumerate(given["pattern"])
    for kind in click.get_current_context().meta[_ORDER]:
        if kind in left:
            name, source = next(left[kind])
            yield name, kind, source
        elif kind == "pattern":
            index, source = next(patterns)
            yield _message_name(index), kind, source
        elif kind == "price":
            yield from ((name, "auto", name) for name in ("price", "currency", "availability"))


def _message_name(index: int) -> str:
    return f"message{index + 1}" if index else "message"


def _adjust(data: dict[str, Any], given: Given) -> None:
    changes = [(key, name, value) for key in _ADJUSTERS for name, value in given[key]]
    changes += [("optional", name, True) for name in given["optional"]]
    changes += [("optional", name, True) for name in ("currency", "availability") if given["price"]]
    for index, message in enumerate(given["message"]):
        if _message_name(index) not in data.get("fields", ()):
            raise UsageError("each --message needs a --pattern to take its parameters from")
        changes.append(("message", _message_name(index), message))
    for key, name, value in changes:
        section = _section_of(data, f"--{key}", name)
        if (key == "in") != (section == "searches"):
            raise UsageError(
                f"--{key} {name}: this adjusts a {'search' if key == 'in' else 'field'}, which {name} is not"
            )
        data[section][name][key] = value


def _section_of(data: dict[str, Any], option: str, name: str) -> str:
    sections = {rule: section for section in _SECTIONS for rule in data.get(section, ())}
    if name not in sections:
        raise UsageError(f"{option} {name}: there is no such rule; {nearest(name, sections)}")
    return sections[name]


def _as_option(path: tuple[str | int, ...]) -> str:
    """`fields.price.css` was typed as `--css price`."""
    if path[0] not in _SECTIONS:
        return f"--{path[0]}".replace("_", "-")
    if len(path) != 3:
        return ".".join(map(str, path[1:] or path))
    return f"--{path[2]}" if path[2] in ("pattern", "message") else f"--{path[2]} {path[1]}"
