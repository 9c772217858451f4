"""A list that runs over several pages: its next-page link, and one record for all of it."""

from collections.abc import Sequence
from functools import lru_cache

import msgspec

from pagehound.errors import ConfigError
from pagehound.page import Page
from pagehound.page.urls import as_sent, resolve
from pagehound.record import Record, Search, Value, is_empty
from pagehound.rules.css import check_css
from pagehound.rules.scope import Progress
from pagehound.rules.spec import FieldSpec, TemplateSpec
from pagehound.rules.template import Template


@lru_cache(maxsize=256)
def next_rule(selector: str) -> Template:
    """The rule for a next-page link: XPath if `selector` starts like one, else CSS, for it or its wrapper."""
    if selector.lstrip().startswith(("/", "(")):
        field = FieldSpec(xpath=selector, attr="href", limit=1)
    else:
        check_css(selector)
        field = FieldSpec(css=f":is({selector})[href], :is({selector}) a[href]", attr="href", limit=1)
    try:
        return Template(TemplateSpec(fields={"next": field}))
    except ConfigError as error:
        raise ConfigError(error.message) from None


def next_url(page: Page, selector: str, progress: Progress | None = None) -> str | None:
    record = next_rule(selector).extract(page, progress=progress)
    record.raise_error()
    url = resolve(as_sent(str(href), page.encoding), page.base_url) if (href := record.fields["next"]) else None
    return url.partition("#")[0] if url and url.startswith(("http://", "https://")) else None


def join(records: Sequence[Record], template: Template) -> Record:
    """Rows and matches follow each other. A keyed row or a field that a later page repeats counts once."""
    if failed := next((record for record in records if record.error), None):
        return failed
    first = records[0]
    if len(records) == 1:
        return first
    joined = Record(first.url, first.status, problems=[problem for part in records for problem in part.problems])
    joined.fields = {name: _values([part.fields.get(name) for part in records]) for name in first.fields}
    for name in first.groups:
        _join_rows(joined, records, name, template.key_of(name))
    for name in first.identity.keys() & first.fields.keys():
        if isinstance(first.fields[name], list):
            joined.identity[name] = _values([part.identity[name] for part in records])
        else:
            joined.identity[name] = next((part.identity[name] for part in records if part.identity[name]), None)
    for name, spec in template.spec.searches.items():
        count = sum(search.count for part in records if (search := part.searches[name]))
        joined.searches[name] = Search(bool(count) == bool(spec.contains), count)
    if first.text is not None:
        joined.text = "\n".join(part.text or "" for part in records)
        if template.is_plain:
            joined.fields = dict.fromkeys(first.fields, joined.text)
    joined.misses = {name: why for name, why in first.misses.items() if all(name in part.misses for part in records)}
    return joined


def _values(parts: list[Value]) -> Value:
    if all(isinstance(part, list) for part in parts):
        return parts[0] + [value for part in parts[1:] if part != parts[0] for value in part]
    return next((part for part in parts if not is_empty(part)), parts[0])


def _join_rows(joined: Record, records: Sequence[Record], name: str, key: str | None) -> None:
    rows, identities, earlier = [], [], set[bytes]()
    for part in records:
        own = part.groups.get(name, [])
        encoded = [msgspec.json.encode(row) if key and not is_empty(row[key]) else b"" for row in own]
        for row, identity, content in zip(own, part.identity.get(name, own), encoded, strict=True):
            if not content or content not in earlier:
                rows.append(row)
                identities.append(identity)
        earlier.update(encoded)
    joined.groups[name] = rows
    if name in records[0].identity:
        joined.identity[name] = identities
