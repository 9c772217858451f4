"""The random tokens that the server hands out. They outlast a restart, so that links keep working."""

import secrets

from sqlalchemy import Connection, delete, insert, select

from pagehound.store.tables import tokens


def token(connection: Connection, name: str) -> str:
    """Made on first use."""
    found: str | None = connection.scalar(select(tokens.c.value).where(tokens.c.name == name))
    return found or renew(connection, name)


def renew(connection: Connection, name: str) -> str:
    value = secrets.token_urlsafe(24)
    connection.execute(delete(tokens).where(tokens.c.name == name))
    connection.execute(insert(tokens).values(name=name, value=value))
    return value
