"""Bringing an older store up to date, after a backup and in one transaction."""

from contextlib import suppress
from pathlib import Path

from alembic import command
from alembic.config import Config
from sqlalchemy import Connection

lazy from pagehound.store.database import Database


def upgrade(database: Database, revision: str) -> Path:
    """Gives the backup."""
    backup = Path(f"{database.backend.stem}.{revision}.backup")
    if not backup.exists():
        with suppress(OSError):  # the backup says so
            backup.parent.mkdir(parents=True, exist_ok=True)
        database.backup(backup)
    with database.write() as connection:
        migrate(connection, "head")
    return backup


def migrate(connection: Connection, revision: str) -> None:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    command.upgrade(config, revision)
