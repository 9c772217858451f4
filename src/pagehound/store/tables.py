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
    types,
)

metadata = MetaData()

Id = BigInteger().with_variant(Integer, "sqlite")
Text = types.Text().with_variant(types.Text(collation="C"), "postgresql")  # sorts alike on both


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
PARTIAL_INDEXES = (
    Index("watches_due", watches.c.due_at, sqlite_where=_waiting),
    Index("watches_claimed", watches.c.claimed_by, sqlite_where=_claimed),
)
"""`postgres.py` gives them its own `where`, since naming that dialect here would load it at every start."""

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

site_pages = Table(
    "site_pages",
    metadata,
    _watch_id(primary_key=True),
    Column("url", Text, primary_key=True),
    Column("depth", Integer),
    Column("state", Text, nullable=False),
    Column("links", LargeBinary, nullable=False),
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

workers = Table(
    "workers",
    metadata,
    Column("claimant", BigInteger, primary_key=True, autoincrement=False),
    Column("name", Text, nullable=False),
    Column("browser", Boolean, nullable=False),
    Column("started_at", Double, nullable=False),
    Column("checks", BigInteger, nullable=False),
    Column("under_way", Integer, nullable=False),
)

hosts = Table(
    "hosts",  # those that must be left alone for now; the times are the database's
    metadata,
    Column("name", Text, primary_key=True),
    Column("started_at", Double, nullable=False),
    Column("free_at", Double, nullable=False),
    Column("closed_until", Double, nullable=False),
)

seats = Table(
    "seats",  # how many of a host's requests at once each worker has
    metadata,
    Column("host", Text, primary_key=True),
    Column("claimant", BigInteger, primary_key=True),
    Column("held", Integer, nullable=False),
    Column("asked_at", Double, nullable=False),
    Column("waiting_since", Double),  # with no turn
)

suspects = Table(
    "suspects",  # watches that were being checked when their worker died
    metadata,
    _watch_id(primary_key=True),
    Column("deaths", Integer, nullable=False),
    Column("checked_at", Double),  # the watch's, so a later one clears it
)

machines = Table("machines", metadata, Column("duty", Text, primary_key=True), Column("name", Text, nullable=False))

OF_THE_MOMENT = (workers, hosts, seats, suspects, machines)
"""About the processes that use a store. A copy leaves them out."""

crawls = Table(
    "crawls",
    metadata,
    Column("id", Id, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("plan", Text, nullable=False),
    Column("rules", Text, nullable=False),
    Column("standing", Text, nullable=False),
    Column("passed", BigInteger, nullable=False),  # how much of the queue has been dealt with
    Column("checks", Text),  # pages for each built-in check; null while the checks are out of date
    Column("started_at", Double, nullable=False),
    Column("updated_at", Double, nullable=False),
    Column("claimed_by", BigInteger),
    sqlite_autoincrement=True,
)


def _crawl_id() -> Column[int]:
    return Column("crawl_id", Id, ForeignKey("crawls.id", ondelete="CASCADE"), primary_key=True)


crawl_queue = Table(
    "crawl_queue",
    metadata,
    _crawl_id(),
    Column("number", BigInteger, primary_key=True),
    Column("url", Text, nullable=False),
    Column("key", BigInteger, nullable=False),
    Column("depth", Integer, nullable=False),
    Column("public", Boolean, nullable=False),
    sqlite_with_rowid=False,
)

crawl_left_out = Table(
    "crawl_left_out",
    metadata,
    _crawl_id(),
    Column("key", BigInteger, primary_key=True),
    Column("url", Text, nullable=False),
    Column("reason", Text, nullable=False),
    sqlite_with_rowid=False,
)

crawl_pages = Table(
    "crawl_pages",
    metadata,
    _crawl_id(),
    Column("page", BigInteger, primary_key=True),
    Column("url", Text, nullable=False),
    Column("key", BigInteger, nullable=False),
    Column("depth", Integer, nullable=False),
    Column("checks", Integer, nullable=False),  # those that the page fails by itself
    Column("redirect", BigInteger),  # this and the next are keys, and the rest are digests
    Column("canonical", BigInteger),
    Column("title", BigInteger),
    Column("description", BigInteger),
    Column("h1", BigInteger),
    Column("content", BigInteger),
    sqlite_with_rowid=False,
)

crawl_links = Table(
    "crawl_links",
    metadata,
    _crawl_id(),
    Column("page", BigInteger, primary_key=True),
    Column("targets", LargeBinary, nullable=False),  # packed keys: a row for each link would cost more than the page
)

crawl_bodies = Table(
    "crawl_bodies",
    metadata,
    _crawl_id(),
    Column("page", BigInteger, primary_key=True),
    Column("url", Text, nullable=False),
    Column("status", Integer, nullable=False),
    Column("content_type", Text),
    Column("time", Double, nullable=False),
    Column("data", LargeBinary, nullable=False),
)

crawl_parts = Table(
    "crawl_parts",  # a page's record is the sum of its parts: its own facts, the site's, and each set of rules
    metadata,
    _crawl_id(),
    Column("part", Integer, primary_key=True),
    Column("page", BigInteger, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)

crawl_columns = Table(
    "crawl_columns",
    metadata,
    Column("id", Id, primary_key=True),
    Column("crawl_id", Id, ForeignKey("crawls.id", ondelete="CASCADE"), nullable=False),
    Column("part", Integer, nullable=False),
    Column("name", Text, nullable=False),
    sqlite_autoincrement=True,
)

crawl_cells = Table(
    "crawl_cells",  # what filters and sorts read; see crawl_rows.Cell
    metadata,
    Column("number", Id, primary_key=True, autoincrement=False),  # of its column and page; see crawl_cells.py
    Column("kind", Integer, nullable=False),
    Column("size", BigInteger, nullable=False),
    Column("present", Boolean, nullable=False),
    Column("low", Double),
    Column("high", Double),
    Column("rank", Double),
    Column("earliest", LargeBinary),
    Column("latest", LargeBinary),
    Column("texts", LargeBinary, nullable=False),
    Column("folded", LargeBinary),
)
