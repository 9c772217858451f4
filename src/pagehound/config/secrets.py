"""`${NAME}` in settings: filled in from the environment at the last moment, and kept out of messages."""

import json
import os
import re
from collections.abc import Iterator
from urllib.parse import quote, quote_plus, unquote

from pagehound.errors import ConfigError

REFERENCE = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)\}")
_HIDDEN = "***"
# The second form of login has an unescaped / ? or # in its password. A port is told from it by its digits.
_URL = re.compile(
    r"(?P<scheme>[a-z][\w+.-]*://)?(?:(?P<login>[^/?#]*|[^/?#:@\[]*:(?!(?:\d+|\$\{\w+\})[/?#])[^@]*)@)?"
    r"(?P<host>[^/?#]*)(?P<path>[^?]*)(?P<query>\?.*)?",
    re.IGNORECASE | re.DOTALL,
)
_HOST = re.compile(r"(?:localhost|(?:[a-z\d-]+\.)+[a-z]+|[\d.]{7,15}|\[[\da-f:]+\])(?::\d+)?")
_TOKEN = re.compile(
    r"(?=[a-zA-Z]*\d)[a-zA-Z\d]{16}|[\da-f]{8}(?:-[\da-f]{4}){3}|^(?=.*\d)(?=.*[a-z].*[A-Z].*[A-Z])[\w:=-]{16,}$"
)
_SECRET_KEY = re.compile(r"token|key|secret|pass|pwd|auth|sig|credential|session|^code$", re.IGNORECASE)
_PLAIN_KEYS = ("to", "from", "cc", "bcc", "name", "format", "mode", "smtp", "channel", "priority")


def expand(text: str) -> str:
    return REFERENCE.sub(_value, text)


def expand_url(url: str) -> str:
    """Escape each value for its place. One at the start, or in place of the host, is taken as it is."""
    parts = _split(url)

    def escaped(reference: re.Match[str]) -> str:
        value, start = _value(reference), reference.start()
        if start == 0:
            return value.strip()
        if start < parts.end("login"):
            return quote(value, safe="" if ":" in parts["login"] else ":", errors="surrogateescape")
        if start < parts.end("host"):
            return value
        return quote(value, safe="/:@" if start < parts.end("path") else "", errors="surrogateescape")

    return REFERENCE.sub(escaped, url)


def scrub(message: str, *sources: str) -> str:
    """Put `${NAME}` back in place of each value that the sources refer to, whole or in its telling parts."""
    names: dict[str, str] = {}
    for source in sources:
        for reference in REFERENCE.finditer(source):
            value = os.environ.get(reference[1], "")
            names |= dict.fromkeys([value, value.strip(), *_parts_of_value(value)], reference[0])
    return _replace(message, names)


def scrub_literals(message: str, url: str) -> str:
    """Remove the passwords and tokens that are written out in `url`."""
    return _replace(message, {url[start:end]: _HIDDEN for start, end in _secret_spans(url)})


def masked(url: str) -> str:
    """The URL with `***` for each password or token that is written out in it."""
    for start, end in reversed(_secret_spans(url)):
        url = url[:start] + _HIDDEN + url[end:]
    return url


def _value(reference: re.Match[str]) -> str:
    if reference[1] not in os.environ:
        raise ConfigError(f"the environment variable {reference[1]} is not set; set it where Pagehound runs")
    return os.environ[reference[1]]


def _split(url: str) -> re.Match[str]:
    parts = _URL.fullmatch(url)
    assert parts, "every part is optional"
    return parts


def _parts_of_value(value: str) -> list[str]:
    """Libraries quote a URL in pieces, such as its path alone."""
    if "/" not in value:
        return []
    parts = _split(value)
    pieces = [parts["path"] + (parts["query"] or ""), parts["path"]]
    return [piece for piece in pieces if len(piece) > 3] + [value[a:b] for a, b in _secret_spans(value)]


def _replace(message: str, names: dict[str, str]) -> str:
    forms = {form.lower(): name for secret, name in names.items() for form in _forms(secret) if form.strip()}
    if not forms:
        return message
    # A very short value is taken only as a whole word, or nothing of the message would be left.
    patterns = (
        re.escape(form) if len(form) > 3 else rf"(?<!\w){re.escape(form)}(?!\w)"
        for form in sorted(forms, key=len, reverse=True)
    )
    either = "|".join([r"(\$\{\w+\})", *patterns])
    return re.sub(either, lambda found: found[1] or forms.get(found[0].lower(), _HIDDEN), message, flags=re.I)


def _forms(secret: str) -> set[str]:
    raw = secret.encode(errors="surrogateescape")
    quoted = {quote(raw, safe) for safe in ("", ":", "/", "/:@")}
    return {secret, unquote(secret), quote_plus(raw), json.dumps(secret)[1:-1], repr(secret)[1:-1], *quoted}


def _secret_spans(url: str) -> list[tuple[int, int]]:
    """In a web address, secrets are known by their look. In a notifier's URL, almost any part may be one."""
    parts = _split(url)
    web = (parts["scheme"] or "http://").lower() in ("http://", "https://")
    spans = []
    if login := parts["login"]:
        user, colon, password = login.partition(":")
        if not password or _TOKEN.search(user):
            spans.append((parts.start("login"), parts.start("login") + len(user)))
        spans.append((parts.start("login") + len(user + colon), parts.end("login")))
    if not web and not _HOST.fullmatch(REFERENCE.sub("1", parts["host"])):
        spans.append(parts.span("host"))
    spans += [found.span() for found in _in(parts, "path", "[^/]+") if not web or _TOKEN.search(found[0])]
    for found in _in(parts, "query", "([^?&=]*)=([^&]*)"):
        if _SECRET_KEY.search(found[1]) or _TOKEN.search(found[2]) or not (web or found[1] in _PLAIN_KEYS):
            spans.append(found.span(2))
    return [(start, end) for start, end in spans if REFERENCE.sub("", url[start:end])]


def _in(parts: re.Match[str], name: str, pattern: str) -> Iterator[re.Match[str]]:
    return re.compile(pattern).finditer(parts.string, *parts.span(name))
