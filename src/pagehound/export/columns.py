"""Records as the rows of an ordinary table."""

from collections.abc import Container, Iterator

from pagehound.record import Layout, Record, Value


def built_in(name: str, rules: Container[str]) -> str:
    """What a built-in column is called beside these rules."""
    return _free(name, "page", rules)


def _free(name: str, owner: str, taken: Container[str]) -> str:
    while name in taken:
        name = f"{owner}.{name}"
    return name


def search_matches(record: Record, layout: Layout) -> list[bool | None]:
    searches = (record.searches.get(name) for name in layout.searches)
    return [search.match if search else None for search in searches]


class Columns:
    """A row per page or, given a group, a row per group row with its page's values repeated."""

    def __init__(self, layout: Layout, group: str | None) -> None:
        self.group = group
        self._layout = layout
        self._group_fields = () if group is None else layout.groups[group]
        page_rules = {*layout.fields, *layout.searches}
        group_names = [_free(name, str(group), page_rules) for name in self._group_fields]
        rules = page_rules.union(group_names)
        self.header = [
            *(built_in(name, rules) for name in ("url", "status", *layout.extra)),
            *layout.fields,
            *group_names,
            *layout.searches,
            *[built_in("highlighted", rules)] * layout.changes,
            built_in("error", rules),
        ]

    def rows(self, record: Record) -> Iterator[list[Value]]:
        """At least one row, so that no page goes missing from the table."""
        layout = self._layout
        before = [
            record.url,
            record.status,
            *map(record.extra.get, layout.extra),
            *map(record.fields.get, layout.fields),
        ]
        after = [
            *search_matches(record, layout),
            *[record.highlighted] * layout.changes,
            record.error.message if record.error else None,
        ]
        rows = None if self.group is None else record.groups.get(self.group)
        for row in rows or [{}]:
            yield [*before, *map(row.get, self._group_fields), *after]
