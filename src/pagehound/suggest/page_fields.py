"""The rule for a value that a page has once, or for a plain list of values."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice, product

from msgspec.structs import replace
from turbohtml import Element

from pagehound.page import Page
from pagehound.record import Value
from pagehound.rules.spec import FieldSpec, TemplateSpec
from pagehound.rules.template import Template
from pagehound.suggest.candidates import Matches, leading, selectors
from pagehound.suggest.json_examples import json_ld_fields
from pagehound.suggest.labels import cutting_paths, label_paths, line_regex
from pagehound.suggest.sightings import Lookout, Sighting
from pagehound.suggest.typed_value import TypedValue

_PLACES = 6
_TRIES = 1000
"""After so many selectors, a value that has a rule is not looked for in further places."""
_POOR = 7.0
"""A rule for a price that costs more is less sure to hold than finding the price afresh on each page."""


class PageFields:
    def __init__(self, page: Page, lookout: Lookout) -> None:
        self._page = page
        self._lookout = lookout
        self._matches: Matches = {}

    def value_of(self, field: FieldSpec) -> Value:
        spec = TemplateSpec(fields={"value": field}, noscript=self._lookout.noscript)
        return Template(spec).extract(self._page).fields["value"]

    def single(self, value: TypedValue, sightings: list[Sighting], counter: Sequence[Element]) -> FieldSpec | None:
        """The cheapest rule that gives the value when it is run."""
        best: FieldSpec | None = None
        least = math.inf
        enough = len(self._matches) + _TRIES
        for sighting in [None, *sightings[:_PLACES]]:
            if best and len(self._matches) > enough:
                break
            if sighting and sighting.whole and sighting.cost + 1 >= least:
                continue
            options = self._options(value, sighting, counter, least) if sighting else json_ld_fields(self._page, value)
            for field, cost in options:
                if cost < least and (field.css or value.is_in(self.value_of(field))):
                    best, least = field, cost
        auto = FieldSpec(auto="price")
        return auto if least > _POOR and value.is_money and value.is_in(self.value_of(auto)) else best

    def _options(
        self, value: TypedValue, sighting: Sighting, counter: Sequence[Element], least: float
    ) -> Iterator[tuple[FieldSpec, float]]:
        field = FieldSpec(attr=sighting.attr, limit=1, as_=sighting.conversion)
        wrappers = wrappers_of(self._lookout, sighting)
        for cut in () if sighting.whole and self._page.kind == "html" else self._cuts(value, sighting.element):
            if match := value.match(str(self.value_of(cut))):
                yield replace(cut, as_=match.conversion or sighting.conversion), sighting.cost
        for level, element in enumerate(wrappers[:4]):
            base, others = sighting.cost + level / 4, [one for one in counter if one != element]
            selector = leading(self._lookout.tree, [element], others, least - base, self._matches)
            least = min(least, base + selector.cost)
            yield replace(field, css=selector.css), base + selector.cost
        for path, cost in () if sighting.attr else label_paths(wrappers):
            yield replace(field, xpath=path), sighting.cost + cost

    def _cuts(self, value: TypedValue, element: Element) -> Iterator[FieldSpec]:
        """Rules that may give just the value, out of a longer text."""
        if self._page.kind in ("text", "pdf") and (regex := line_regex(self._page.source, value.text)):
            yield FieldSpec(regex=regex, limit=1)
        for path in cutting_paths(element, value.text):
            yield FieldSpec(xpath=path, limit=1)

    def listed(self, sightings: list[list[Sighting]], counter: Sequence[Element]) -> FieldSpec:
        """One selector for a sighting of each example, and for whatever else is like them."""
        options = []
        choices = islice(product(*(found[:4] for found in sightings)), 256)
        for choice in sorted(choices, key=_unlikeness)[:3]:
            for level in (0, -1):
                elements = [wrappers_of(self._lookout, one)[level] for one in choice]
                best = selectors(self._lookout.tree, elements, [one for one in counter if one not in elements])[0]
                conversion = next((one.conversion for one in choice if one.conversion), None)
                options.append(
                    (best.cost + _unlikeness(choice), FieldSpec(css=best.css, attr=choice[0].attr, as_=conversion))
                )
        return min(options, key=lambda option: option[0])[1]


def wrappers_of(lookout: Lookout, sighting: Sighting) -> list[Element]:
    """The elements that give what the sighting gives, innermost first."""
    return [sighting.element] if sighting.attr else lookout.index.wrappers(sighting.element)


def _unlikeness(choice: Sequence[Sighting]) -> float:
    builds = {(one.element.tag, one.element.attr("class"), len(list(one.element.ancestors))) for one in choice}
    repeats = len(choice) - len({one.element for one in choice})
    return sum(one.cost for one in choice) + 3 * len(builds) + 50 * len({one.attr for one in choice}) + 5 * repeats
