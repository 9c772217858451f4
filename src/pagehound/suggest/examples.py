"""A template from examples of the values that it should give."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from msgspec.structs import replace
from rapidfuzz import fuzz, process
from turbohtml import Element

from pagehound.errors import UsageError
from pagehound.page import Page
from pagehound.page.text import collapse
from pagehound.record import Record
from pagehound.rules.auto import auto_value
from pagehound.rules.spec import FieldSpec, TemplateSpec
from pagehound.rules.template import Template
from pagehound.suggest.groups import needs_noscript
from pagehound.suggest.json_examples import free_name, leaves, response_rules, scalars, script_fields
from pagehound.suggest.page_fields import PageFields, wrappers_of
from pagehound.suggest.row_fields import RowFields
from pagehound.suggest.sightings import Lookout
from pagehound.suggest.texts import fold
from pagehound.suggest.typed_value import TypedValue

_Values = dict[str, list[TypedValue]]


def learn(page: Page, examples: Sequence[tuple[str, str]], counter: Sequence[tuple[str, str]] = ()) -> dict[str, Any]:
    """A template, as `Template.from_dict` takes it, from pairs of a field's name and a value on the page.

    `counter` has values that a field must not give.
    """
    wanted, unwanted = _by_name(page, examples), _by_name(page, counter)
    if not wanted:
        raise UsageError("give at least one example: a field's name, and its value on this page")
    for name in unwanted.keys() - wanted.keys():
        raise UsageError(f"`{name}` has a counter-example but no example; give a value that it should have")
    spec = _from_json(page, wanted) if page.kind == "json" else _from_tree(page, wanted, unwanted)
    template = Template(spec)
    _check(template.extract(page), wanted, unwanted)
    return template.to_dict()


def _by_name(page: Page, pairs: Sequence[tuple[str, str]]) -> _Values:
    values: _Values = {}
    for name, text in dict.fromkeys(pairs):
        if not name.strip() or not fold(text):
            raise UsageError(f'an example needs a name and a value, but one is "{name}" with "{text}"')
        values.setdefault(name, []).append(TypedValue(name, text, page))
    return values


def _from_json(page: Page, wanted: _Values) -> TemplateSpec:
    found = {name: [leaves(page.json, value) for value in values] for name, values in wanted.items()}
    for name, values in wanted.items():
        for value, places in zip(values, found[name], strict=True):
            if not places:
                raise _not_found(value, (str(scalar) for _, scalar in scalars(page.json)))
    fields, groups = response_rules(page.json, found)
    return TemplateSpec(fields=fields, groups=groups)


def _from_tree(page: Page, wanted: _Values, unwanted: _Values) -> TemplateSpec:
    noscript = needs_noscript(page)
    lookout = Lookout(page.tree(noscript=noscript), noscript)
    found = {name: [lookout.sightings(value) for value in values] for name, values in wanted.items()}
    counter = {name: _elements_of(lookout, values) for name, values in unwanted.items()}
    noun, group = RowFields(page, lookout, counter).group(found, _main_prices(page, wanted)) or ("", None)
    learner = PageFields(page, lookout)
    fields: dict[str, FieldSpec] = {}
    for name, values in wanted.items():
        if group and name in group.fields:
            continue
        if len(values) > 1 and all(found[name]):
            fields[name] = learner.listed(found[name], counter.get(name, []))
            continue
        for value, sightings in zip(values, found[name], strict=True):
            field = learner.single(value, sightings, counter.get(name, []))
            scripted = (one for one in islice(script_fields(page, value), 20) if value.is_in(learner.value_of(one)))
            if not (field := field or next(scripted, None)):
                raise _not_found(value, lookout.index.strings)
            fields[name] = field if len(values) == 1 else _as_list(field)
    groups = {free_name(noun, list(fields)): group} if group else {}
    return TemplateSpec(fields=fields, groups=groups, noscript=noscript)


def _main_prices(page: Page, wanted: _Values) -> list[str]:
    """The names whose one example is the price of the product that the page is about."""
    figures = {name: values[0].number for name, values in wanted.items() if len(values) == 1 and values[0].number}
    price = auto_value(page, "price") if figures else None
    return [name for name, number in figures.items() if number == price]


def _elements_of(lookout: Lookout, values: list[TypedValue]) -> list[Element]:
    elements = []
    for value in values:
        if not (sightings := lookout.sightings(value)):
            raise _not_found(value, lookout.index.strings)
        elements += [element for sighting in sightings[:20] for element in wrappers_of(lookout, sighting)]
    return elements


def _as_list(field: FieldSpec) -> FieldSpec:
    return replace(field, json=field.json and re.sub(r"\[\d+\]", "[*]", field.json), limit=None)


def _check(record: Record, wanted: _Values, unwanted: _Values) -> None:
    rows = [row for group in record.groups.values() for row in group]
    for name, values in wanted.items():
        given = record.fields[name] if name in record.fields else [row.get(name) for row in rows]
        if lost := next((value for value in values if not value.is_in(given)), None):
            raise UsageError(
                f'{name}: "{_shortened(lost.text)}" is on the page, but no one rule gives it with the other '
                "examples; take them from places that are alike, or give each a name of its own"
            )
        for value in unwanted.get(name, []):
            if any(value.match(str(item)) for item in (given if isinstance(given, list) else [given])):
                raise UsageError(f'{name}: nothing sets "{_shortened(value.text)}" apart from the examples')


def _not_found(value: TypedValue, texts: Iterable[str]) -> UsageError:
    choices = [collapse(text)[: 2 * len(value.text) + 40] for text in texts]
    nearest = process.extractOne(value.text, choices, scorer=fuzz.ratio, processor=fold, score_cutoff=30)
    hint = f'the nearest text is "{_shortened(nearest[0])}"' if nearest else "if a script adds it, try --render"
    return UsageError(f'{value.name}: "{_shortened(value.text)}" is not on the page; {hint}')


def _shortened(text: str) -> str:
    return text if len(text) <= 80 else text[:79] + "…"
