"""The names that a condition may use."""

from pagehound.compare.condition.tree import Column
from pagehound.config.typed import nearest
from pagehound.record import Layout


def columns_of(layout: Layout) -> dict[str, Column]:
    """A rule takes its name from a built-in column, which is always there as `page.NAME`."""
    built_in = [Column("url", "url"), Column("status", "status"), Column("error", "error")]
    built_in += [Column("extra", name) for name in layout.extra]
    columns = {prefix + column.name: column for prefix in ("", "page.") for column in built_in}
    for group, cells in layout.groups.items():
        columns[group] = Column("group", group)
        columns |= {f"{group}.{cell}": Column("cell", cell, group) for cell in cells}
    columns |= {name: Column("search", name) for name in layout.searches}
    return columns | {name: Column("field", name) for name in layout.fields}


def hint(name: str, rest: str, columns: dict[str, Column]) -> str:
    """The likely fix for an unknown name. `rest` is the condition from that name on."""
    if name.lower() in ("null", "none"):
        return "write `not NAME` to ask whether a rule found nothing"
    for known, column in columns.items():
        if len(known) > len(name) and rest.startswith(known):
            return f"put backticks around a name with spaces or dashes: `{known}`"
        if column.group and column.name == name:
            return f"did you mean {known!r}?"
    usual = [known for known, column in columns.items() if not known.startswith("page.") or column.group]
    usual.sort(key=lambda known: columns[known].kind not in ("field", "search", "group", "cell"))
    return f'{nearest(name, usual)} (text needs "quotes")'
