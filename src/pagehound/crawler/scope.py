"""Which URLs belong to a crawl, and which of them are the same page."""

import fnmatch
import re
from collections.abc import Callable, Sequence
from urllib.parse import unquote

from xxhash import xxh3_64_intdigest

from pagehound.crawler.settings import CrawlSettings

_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_UNRESERVED = re.compile(r"[A-Za-z0-9._~-]")
_PATH_SESSION = re.compile(r";jsessionid=[^/;]*", re.IGNORECASE)
_PASSENGER = re.compile(
    r"(?:utm_\w+|gclid|fbclid|msclkid|mc_[ce]id|phpsessid|jsessionid|aspsessionid\w*|oscsid|zenid)="
    r"|(?:sid|sessid|session_?id)=[\da-f]{32}$",
    re.IGNORECASE,
)


def digest(text: str) -> int:
    """64 bits that fit a signed column."""
    return xxh3_64_intdigest(text.encode("utf-8", "surrogatepass")) - 2**63


def key_of(url: str) -> int:
    """The same for URLs that differ only in escapes, the order of parameters, or tracking and session parameters."""
    if "%" in url:
        url = _ESCAPE.sub(_normal_escape, url)
    if "?" in url or ";" in url:
        path, _, query = url.partition("?")
        pairs = [pair for pair in query.split("&") if pair and not _PASSENGER.match(pair)]
        pairs.sort(key=lambda pair: pair.partition("=")[0])
        url = _PATH_SESSION.sub("", path) + "?" * bool(pairs) + "&".join(pairs)
    return digest(url)


def _normal_escape(escape: re.Match[str]) -> str:
    character = chr(int(escape[0][1:], 16))
    return character if _UNRESERVED.match(character) else escape[0].upper()


def host_of(url: str) -> str:
    """Of a normalised URL without credentials. It includes a port that is not the scheme's own."""
    return url.split("/", 3)[2]


def path_of(url: str) -> str:
    """With the query."""
    return "/" + url.split("/", 3)[3]


def site_of(url: str) -> tuple[str, str]:
    """The URL's host and its `www` twin."""
    bare = host_of(url).removeprefix("www.")
    return bare, f"www.{bare}"


class Globs:
    def __init__(self, settings: CrawlSettings) -> None:
        self._included = _matcher(settings.include)
        self._excluded = _matcher(settings.exclude)

    def allow(self, url: str, *, only_excludes: bool = False) -> bool:
        if not (self._included or self._excluded):
            return True
        path = path_of(url)
        forms = {url, path, unquote(path), path.partition("?")[0]}
        if self._excluded and any(map(self._excluded, forms)):
            return False
        return only_excludes or not self._included or any(map(self._included, forms))


def _matcher(globs: Sequence[str]) -> Callable[[str], object] | None:
    return re.compile("|".join(map(_expression, globs))).match if globs else None


def _expression(glob: str) -> str:
    """`*` is the only wildcard, since `?` and `[` are common in URLs."""
    if glob.startswith(("http://", "https://")):
        start = ""
    else:
        start, glob = "(?=/)", glob if glob.startswith(("/", "*")) else f"*{'/' * (glob[0] not in '?&.')}{glob}"
    return start + fnmatch.translate(re.sub(r"[?\[]", r"[\g<0>]", glob))
