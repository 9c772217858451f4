"""Shared templates, and the watches that use each."""

import re
from collections import defaultdict

import msgspec
from msgspec import Struct
from sqlalchemy import Connection

from pagehound.errors import ConfigError, UsageError
from pagehound.rules.spec import TemplateSpec
from pagehound.rules.template import Template
from pagehound.store import browsing, shared, watches
from pagehound.store.database import Database
from pagehound.store.shared import StoredTemplate
from pagehound.watch.library import Library
from pagehound.watch.settings import MAX_NAME

_NAME = re.compile(rf"\w[\w .+()-]{{0,{MAX_NAME - 1}}}")


class SharedTemplate(Struct):
    name: str
    template: TemplateSpec
    from_file: bool
    edited: bool
    """It has been changed since it was read from its file, which no longer overwrites it."""
    watches: list[str]


class _Holder(Struct):
    """The part of a watch's, a tag's or a save's settings that can name a template."""

    template: str | dict[str, msgspec.Raw] | None = None
    save: list[_Holder] = []

    def names(self) -> set[str]:
        return {holder.template for holder in (self, *self.save) if isinstance(holder.template, str)}


def shared_templates(database: Database) -> dict[str, SharedTemplate]:
    with database.read() as connection:
        library = Library(connection)
        users = _users(connection, library)
    return {
        name: SharedTemplate(
            name,
            msgspec.json.decode(stored.spec, type=TemplateSpec),
            stored.file_spec is not None,
            stored.edited,
            users[name],
        )
        for name, stored in sorted(library.templates.items())
    }


def template_specs(database: Database) -> dict[str, str]:
    """Each one's JSON."""
    with database.read() as connection:
        return dict(sorted(Library(connection).specs.items()))


def put_template(database: Database, name: str, template: Template, *, new: bool) -> None:
    """A new template is never tied to a file, whatever its name. An edit must suit every watch that uses it."""
    with database.write() as connection:
        library = Library(connection)
        stored = library.templates.get(name)
        if new and stored:
            raise ConfigError("is taken by another template", "name")
        if not stored and not _NAME.fullmatch(name):
            raise ConfigError(f"must be 1 to {MAX_NAME} letters, digits, spaces, dots or dashes", "name")
        library.put_template(connection, StoredTemplate(name, template.json, stored.file_spec if stored else None))
        for user in watches.by_names(connection, _users(connection, library)[name]).values():
            try:
                library.plan(user.settings).check()
            except ConfigError as error:
                raise UsageError(f"the watch {user.name!r} would no longer work: {error}") from None


def drop_template(database: Database, name: str) -> None:
    with database.write() as connection:
        library = Library(connection)
        users = _users(connection, library)[name]
        users += [tag for tag, given in library.tags.items() if given.get("template") == name]
        if users:
            raise UsageError(f"{name!r} is in use by {', '.join(users[:5])}; give those other rules first")
        shared.drop_template(connection, name)


def _users(connection: Connection, library: Library) -> defaultdict[str, list[str]]:
    users = defaultdict(list)
    for watch, settings in browsing.settings_naming_templates(connection):
        for name in msgspec.json.decode(settings, type=_Holder).names():
            users[name].append(watch)
    for tag, given in library.tags.items():
        if isinstance(shared_name := given.get("template"), str):
            tagged = watches.listed(connection, tag)
            users[shared_name] += [row.name for row in tagged if library.watch(row.settings).template == shared_name]
    return defaultdict(list, {name: list(dict.fromkeys(found)) for name, found in users.items()})
