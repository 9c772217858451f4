"""Queries on what watches share: templates and the settings of tags."""

from msgspec import Struct
from sqlalchemy import Connection, delete, insert, select

from pagehound.store.tables import tags, templates


class StoredTemplate(Struct, frozen=True):
    name: str
    spec: str
    file_spec: str | None

    @property
    def edited(self) -> bool:
        """Whether it has been changed since it was read from its file."""
        return self.file_spec not in (None, self.spec)


def all_templates(connection: Connection) -> dict[str, StoredTemplate]:
    return {row.name: StoredTemplate(*row) for row in connection.execute(select(templates))}


def put_template(connection: Connection, template: StoredTemplate) -> None:
    drop_template(connection, template.name)
    connection.execute(insert(templates).values(name=template.name, spec=template.spec, file_spec=template.file_spec))


def drop_template(connection: Connection, name: str) -> None:
    connection.execute(delete(templates).where(templates.c.name == name))


def all_tags(connection: Connection) -> dict[str, str]:
    return {row.name: row.settings for row in connection.execute(select(tags))}


def put_tag(connection: Connection, name: str, settings: str) -> None:
    connection.execute(delete(tags).where(tags.c.name == name))
    connection.execute(insert(tags).values(name=name, settings=settings))
