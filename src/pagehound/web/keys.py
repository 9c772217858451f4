"""The server's token, and what is derived from it."""

import hmac
import os

from pagehound.errors import UsageError
from pagehound.store import tokens
from pagehound.store.database import Database


class Keys:
    def __init__(self, database: Database) -> None:
        self._database = database
        given = os.environ.get("PAGEHOUND_TOKEN", "").strip()
        if not (given.isascii() and given.isprintable()):
            raise UsageError("$PAGEHOUND_TOKEN may hold only ASCII letters, digits and signs")
        self.from_environment = bool(given)
        with database.write() as connection:
            self.token = given or tokens.token(connection, "access")
            self._feeds, salt = tokens.token(connection, "feeds"), tokens.token(connection, "sessions")
        self.session = _derived(salt, f"session {self.token}")
        """A browser's cookie. It cannot be turned back into the token."""
        self.csrf = _derived(salt, f"csrf {self.token}")
        self.cookie = f"pagehound_{_derived(salt, 'cookie')[:8]}"
        """Named after the store, since browsers share cookies among a host's ports."""

    def feed(self, path: str) -> str:
        """The token that opens this one feed, and nothing else."""
        return _derived(self._feeds, path)

    def renew_feeds(self) -> None:
        with self._database.write() as connection:
            self._feeds = tokens.renew(connection, "feeds")


def same(given: str | None, secret: str) -> bool:
    return hmac.compare_digest((given or "").encode(errors="replace"), secret.encode())


def _derived(key: str, purpose: str) -> str:
    return hmac.new(key.encode(), purpose.encode(errors="replace"), "sha256").hexdigest()[:32]
