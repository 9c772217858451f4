"""The schema. A change here needs a migration, and `database.REVISION` raised to it."""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

metadata = MetaData()

Id = BigInteger().with_variant(Integer, "sqlite")


def _watch_id(**options: Any) -> Column[int]:
    return Column("watch_id", Id, ForeignKey("watches.id", ondelete="CASCADE"), nullable=False, **options)


watches = Table(
    "watches",
    metadata,
    Column("id", Id, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("url", Text, nullable=False),
    Column("settings", Text, nullable=False),
    Column("applied", Text, nullable=False),  # the settings as `add` or `apply` last gave them
    Column("tags", Text, nullable=False),
    Column("paused", Boolean, nullable=False),
    Column("removed", Boolean, nullable=False),
    Column("revision", Integer, nullable=False),  # a check's result counts only if this is as it found it
    Column("claimed_by", BigInteger),
    Column("due_at", Double, nullable=False),
    Column("checked_at", Double),
    Column("changed_at", Double),
    Column("health", Text, nullable=False),
    Column("summary", Text),
    Column("state", Text, nullable=False),
    sqlite_autoincrement=True,
)
_waiting = ~watches.c.paused & ~watches.c.removed & watches.c.claimed_by.is_(None)
_claimed = watches.c.claimed_by.is_not(None)
Index("watches_due", watches.c.due_at, sqlite_where=_waiting, postgresql_where=_waiting)
Index("watches_claimed", watches.c.claimed_by, sqlite_where=_claimed, postgresql_where=_claimed)

templates = Table(
    "templates",
    metadata,
    Column("name", Text, primary_key=True),  # a file's absolute path, if it came from one
    Column("spec", Text, nullable=False),
    Column("file_spec", Text),  # as the file last had it
)

tags = Table("tags", metadata, Column("name", Text, primary_key=True), Column("settings", Text, nullable=False))

versions = Table(
    "versions",
    metadata,
    _watch_id(primary_key=True),
    Column("page", Text, primary_key=True),  # a site watch's page, else empty
    Column("number", Integer, primary_key=True),
    Column("time", Double, nullable=False),
    Column("changed", Boolean, nullable=False),  # false if only something unwatched differs
    Column("base", Integer),  # the whole version of the same page that `data` is a delta from
    Column("data", LargeBinary, nullable=False),
)

changes = Table(
    "changes",
    metadata,
    Column("id", Id, primary_key=True),
    _watch_id(),
    Column("number", Integer, nullable=False),  # that of the check's versions
    Column("time", Double, nullable=False),
    Column("outcome", Text, nullable=False),
    Column("data", LargeBinary, nullable=False),
    Column("on_version", Boolean, nullable=False),  # `data` is a delta from the check's version
    Index("changes_of_watch", "watch_id", "number", unique=True),
    sqlite_autoincrement=True,
)

outbox = Table(
    "outbox",
    metadata,
    Column("id", Id, primary_key=True),
    _watch_id(index=True),
    Column("kind", Text, nullable=False),
    Column("target", Text, nullable=False),
    Column("data", LargeBinary, nullable=False),
    Column("time", Double, nullable=False),
    Column("held_until", Double),  # for a digest
    Column("retry_at", Double, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("error", Text),
    Column("staged", Text),  # a finished file that only has to be renamed
    Column("claimed_by", BigInteger),
    sqlite_autoincrement=True,
)

reads = Table(
    "reads",
    metadata,
    _watch_id(primary_key=True),
    Column("time", Double, nullable=False),  # that of the last change that the user has seen
)

tokens = Table("tokens", metadata, Column("name", Text, primary_key=True), Column("value", Text, nullable=False))
