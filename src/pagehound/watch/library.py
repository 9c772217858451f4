"""What watches share: templates, which follow their files, and the settings of tags."""

from pathlib import Path
from typing import Any

import msgspec
from sqlalchemy import Connection

from pagehound.errors import ConfigError, under
from pagehound.rules.template import Template
from pagehound.store import shared, watches
from pagehound.store.database import Database
from pagehound.store.shared import StoredTemplate
from pagehound.watch.plan import Plan
from pagehound.watch.settings import Settings, Watch, with_tags

_FILE_ENDINGS = (".yaml", ".yml", ".json")


class Library:
    """A view of the shared things, as one transaction saw them."""

    def __init__(self, connection: Connection) -> None:
        self.templates = shared.all_templates(connection)
        self.specs = {name: template.spec for name, template in self.templates.items()}
        self.tags: dict[str, Settings] = {
            name: msgspec.json.decode(settings) for name, settings in shared.all_tags(connection).items()
        }
        self.notes: list[str] = []
        self._read: dict[tuple[Path, str], str] = {}

    def watch(self, settings: Settings | str) -> Watch:
        if isinstance(settings, str):
            if not self.tags:
                return msgspec.json.decode(settings, type=Watch)
            settings = msgspec.json.decode(settings, type=Settings)
        return msgspec.convert(with_tags(settings, self.tags), Watch)

    def plan(self, settings: Settings | str) -> Plan:
        return Plan.of(self.watch(settings), self.specs)

    def put_template(self, connection: Connection, template: StoredTemplate) -> None:
        shared.put_template(connection, template)
        self.templates[template.name], self.specs[template.name] = template, template.spec

    def put_tag(self, connection: Connection, name: str, settings: Settings) -> None:
        shared.put_tag(connection, name, msgspec.json.encode(settings).decode())
        self.tags[name] = settings

    def take_files(self, connection: Connection, settings: Settings, folder: Path, force: bool = False) -> None:
        """Make the paths in `settings` absolute, and bring the template files that they name into the store."""
        holders: list[tuple[tuple[str | int, ...], dict[str, Any]]] = [((), settings)]
        for index, save in enumerate(settings.get("save", ())):
            save["folder"] = str(folder / save.get("folder", ""))
            holders.append((("save", index), save))
        for path, holder in holders:
            if isinstance(name := holder.get("template"), str):
                with under(*path, "template"):
                    holder["template"] = self._take_file(connection, name, folder, force)

    def _take_file(self, connection: Connection, name: str, folder: Path, force: bool) -> str:
        if (folder, name) not in self._read:
            path = (folder / Path(name.replace("\\", "/")).expanduser()).resolve()
            if path.is_file():
                self.follow(connection, str(path), Template.load(path).json, force)
            elif name in self.templates:
                return name
            elif name.lower().endswith(_FILE_ENDINGS):
                raise ConfigError(f"there is no file {path}")
            else:
                return name
            self._read[folder, name] = str(path)
        return self._read[folder, name]

    def follow(self, connection: Connection, name: str, file_spec: str, force: bool) -> None:
        stored = self.templates.get(name)
        if stored and stored.edited and stored.spec != file_spec and not force:
            self.notes.append(
                f"{name} differs from the store's copy, which was edited elsewhere and stays in use; "
                "`pagehound apply --force` takes the file's"
            )
        elif stored != (fresh := StoredTemplate(name, file_spec, file_spec)):
            self.put_template(connection, fresh)


def refreshed(database: Database) -> Library:
    """The library, after taking in the changes of template files. A file that is broken or gone gets a note."""
    with database.read() as connection:
        library = Library(connection)
    for name, stored in list(library.templates.items()):
        if stored.file_spec is None:
            continue
        try:
            file_spec = Template.load(name).json
        except ConfigError as error:
            with database.read() as connection:
                if watches.mentioning(connection, name):
                    library.notes.append(f"{error} (the store's copy stays in use)")
            continue
        if file_spec != stored.file_spec:
            with database.write() as connection:
                library.templates |= shared.all_templates(connection)
                library.follow(connection, name, file_spec, force=False)
    return library
