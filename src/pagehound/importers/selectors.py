"""Other tools' selectors in the forms that our rules take. Each function raises Unfit if there is none."""

import re
from typing import Literal, NamedTuple

from turbohtml.convert import css_to_xpath

from pagehound.errors import ConfigError
from pagehound.importers.draft import Unfit
from pagehound.rules.css import check_css
from pagehound.rules.finders import finder_for
from pagehound.rules.spec import FieldSpec
from pagehound.rules.xpath import XPath

MAX_LENGTH = 10_000
_CONTAINS = re.compile(r""":(?:-soup-)?contains\(\s*(?:"([^"\\]*)"|'([^'\\]*)'|([\w-]+))\s*\)""")
_SIMPLE_XPATH = re.compile(r"""//([a-zA-Z][\w-]*|\*)(?:\[@([\w-]+)\s*=\s*("[^"\\]*"|'[^'\\]*')\])?""")
_SIMPLE_JQ = re.compile(r'\.|(?=\.)(?:\.[A-Za-z_]\w*+|\.?\[(?:-?\d++|"[^"\\]*+")?\])++')


class Selector(NamedTuple):
    kind: Literal["css", "xpath", "json"]
    expression: str

    @property
    def is_positional(self) -> bool:
        """Whether removing other elements could make it match another one."""
        return bool(re.search(r"\[\s*\d|position\(|last\(|sibling|:(nth|first|last|only)-|[+~](?!=)", self.expression))


def checked(selector: Selector) -> Selector:
    """CSS has no `:contains()`, so such a selector becomes XPath."""
    kind, expression = selector.kind, selector.expression.strip()
    if len(expression) > MAX_LENGTH:
        raise Unfit(f"it is longer than the limit of {MAX_LENGTH:,} characters")
    if kind == "css" and _CONTAINS.search(expression):
        kind, expression = "xpath", as_xpath(selector)
    elif kind == "json" and not expression.startswith("$"):
        expression = f"$.{expression}"
    try:
        finder_for(FieldSpec(**{kind: expression}))  # type: ignore[arg-type]
    except ConfigError as error:
        raise Unfit(error.message.partition("; ")[0]) from None
    return Selector(kind, expression)


def as_xpath(selector: Selector) -> str:
    """An expression that gives nodes, so that it can be joined with others."""
    if selector.kind == "xpath" and XPath(selector.expression).gives_nodes:
        return selector.expression
    if selector.kind != "css":
        raise Unfit("it selects no elements")
    phrases: list[str] = []

    def marked(found: re.Match[str]) -> str:
        phrases.append(found[1] or found[2] or found[3] or "")
        return f"[holds-phrase-{len(phrases) - 1}-]"

    try:
        xpath = css_to_xpath(_CONTAINS.sub(marked, selector.expression), prefix="//")
    except (ValueError, RuntimeError) as error:
        raise Unfit(str(error)) from None
    for index, phrase in enumerate(phrases):
        xpath = xpath.replace(f"@holds-phrase-{index}-", f"contains(., {xpath_text(phrase)})")
    return xpath


def as_css(selector: Selector) -> str:
    """For `remove`, which takes only CSS."""
    expression = selector.expression.strip()
    if selector.kind == "xpath":
        if not (found := _SIMPLE_XPATH.fullmatch(expression)):
            raise Unfit("only CSS and the simplest XPath can remove elements")
        expression = found[1] + (f"[{found[2]}={found[3]}]" if found[2] else "")
    try:
        check_css(expression)
    except ConfigError as error:
        raise Unfit(error.message.partition("; ")[0]) from None
    return expression


def joined(selectors: list[Selector]) -> list[Selector]:
    """One selector if they can be joined, since it is enough that any of them matches."""
    if len(selectors) < 2:
        return selectors
    if all(selector.kind == "css" for selector in selectors):
        return [Selector("css", ", ".join(selector.expression for selector in selectors))]
    try:
        return [checked(Selector("xpath", " | ".join(map(as_xpath, selectors))))]
    except Unfit:
        return selectors


def within(outer: Selector, inner: Selector) -> Selector:
    """What `inner` matches in the matches of `outer`, themselves included."""
    if outer.kind == inner.kind == "css" and not re.search(r"[\s>+~]", inner.expression):
        return checked(Selector("css", f":is({outer.expression}, :is({outer.expression}) *):is({inner.expression})"))
    paths = as_xpath(inner).split(" | ")
    if not all(path.startswith("//") and "|" not in path and not re.match(r"//[\w-]+::", path) for path in paths):
        raise Unfit("it cannot be joined to the selector before it")
    steps = (f"({as_xpath(outer)})/descendant-or-self::{path[2:]}" for path in paths)
    return checked(Selector("xpath", " | ".join(steps)))


def from_jq(query: str) -> Selector:
    """Only a plain path, such as `.items[].price`."""
    if not _SIMPLE_JQ.fullmatch(query := query.strip()):
        raise Unfit("only a plain jq path such as .items[].price has a JSONPath form")
    steps = re.findall(r'\.\w+|\[(?:"[^"]*"|[^\]]*)\]', query)
    return checked(Selector("json", "$" + "".join("[*]" if step == "[]" else step for step in steps)))


def xpath_text(text: str) -> str:
    if '"' in text and "'" in text:
        raise Unfit("it holds both kinds of quote")
    return f"'{text}'" if '"' in text else f'"{text}"'
