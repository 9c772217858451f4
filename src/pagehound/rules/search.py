"""A search: whether a page contains, or lacks, a phrase."""

import unicodedata
from functools import lru_cache

lazy import regex

from pagehound.errors import under
from pagehound.page.text import collapse
from pagehound.record import Search
from pagehound.rules.regexes import Regex
from pagehound.rules.scope import Reading
from pagehound.rules.spec import SearchSpec


class Searcher:
    def __init__(self, name: str, spec: SearchSpec) -> None:
        self.name = name
        self._spec = spec
        with under("contains" if spec.contains else "lacks"):
            self._regex = Regex(spec.phrase, ignore_case=not spec.case) if spec.regex else None
        self._phrase = self._as_read(collapse(spec.phrase))

    def read(self, reading: Reading) -> Search:
        count = self._in_html(reading) if self._spec.in_ == "html" else self._in_text(reading)
        return Search(match=bool(count) == bool(self._spec.contains), count=count)

    def only_in_html(self, reading: Reading, result: Search) -> bool:
        return self._spec.in_ == "text" and not result.count and self._in_html(reading) > 0

    def _in_text(self, reading: Reading) -> int:
        if self._regex:
            return len(self._regex.values(reading.flat_text, reading))
        return self._as_read(reading.flat_text).count(self._phrase)

    def _in_html(self, reading: Reading) -> int:
        page, phrase = reading.page, self._spec.phrase
        if self._regex:
            return len(self._regex.values(page.source, reading))
        if self._spec.case:
            return page.source.count(phrase)
        if phrase.isascii() and page.has_plain_ascii:  # several times faster
            return len(_in_any_case(phrase).findall(page.body))
        return page.source.casefold().count(phrase.casefold())

    def _as_read(self, text: str) -> str:
        """Soft hyphens and the way an accent is encoded make no difference to a reader."""
        text = unicodedata.normalize("NFC", text.replace("\xad", "").replace("\u200b", ""))
        return text if self._spec.case else text.casefold()


@lru_cache(maxsize=1024)
def _in_any_case(phrase: str) -> regex.Pattern[bytes]:
    return regex.compile(regex.escape(phrase.encode()), regex.IGNORECASE)
