"""How a locale writes numbers and dates. Babel is slow to import, so the common locales are listed here."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from msgspec import Struct

from pagehound.errors import ConfigError

if TYPE_CHECKING:
    from babel import Locale


class Customs(Struct, frozen=True):
    """Each is None where the locale is unknown or does not settle it."""

    language: str | None = None
    decimal: str | None = None
    order: str | None = None
    """Of a date in digits: `dmy`, `mdy` or `ymd`."""


COMMON = {
    (".", "mdy"): "en-US",
    (".", "dmy"): "en-GB en-AU en-IE en-IN en-NZ de-CH es-MX he he-IL hi hi-IN",
    (".", "ymd"): "ja ja-JP ko ko-KR zh zh-CN zh-TW",
    (",", "ymd"): "hu hu-HU sv sv-SE",
    (",", "dmy"): "cs cs-CZ da da-DK de de-AT de-DE el es es-ES fi fi-FI fr fr-BE fr-FR id it it-IT nb nb-NO "
    "nl nl-BE nl-NL no pl pl-PL pt pt-BR pt-PT ro ro-RO ru ru-RU tr tr-TR uk vi",
}
_TAG = re.compile(r"([a-z]{2,3})(?:[-_]([a-z]{4}))?(?:[-_]([a-z]{2}|\d{3}))?(?![a-z\d])", re.I | re.A)


def check_locale(name: str) -> None:
    """Refuse a `locale:` that no conversion could use."""
    found = _TAG.fullmatch(name.partition(".")[0])
    if not found or not (_listed(_tag(found)) or _load(_tag(found))):
        raise ConfigError(f"unknown locale {name!r}; use a language tag such as de, en-GB or pt-BR")


@lru_cache(maxsize=256)
def customs_of(name: str | None) -> Customs:
    found = _TAG.match((name or "").strip())
    if not found:
        return Customs()
    tag = _tag(found)
    if listed := _listed(tag):
        return listed
    locale = _load(tag)
    if locale is None:
        return customs_of(found[1]) if tag != found[1].lower() else Customs()
    order = "".join(dict.fromkeys(re.findall("[dmy]", locale.date_formats["short"].pattern.lower())))
    return Customs(locale.language, locale.number_symbols["latn"]["decimal"], order)


@lru_cache(maxsize=64)
def month_names(language: str) -> dict[str, int]:
    """The months' numbers by their full and short names, in lower case and with no full stop."""
    locale = _load(language)
    if locale is None:
        return {}
    return {
        name.lower().rstrip(".").removeprefix("de ").removeprefix("d’"): number
        for context in ("format", "stand-alone")
        for width in ("wide", "abbreviated")
        for number, name in locale.months[context][width].items()
    }


def _tag(found: re.Match[str]) -> str:
    language, script, region = found.groups("")
    return "-".join(filter(None, (language.lower(), script.title(), region.upper())))


def _listed(tag: str) -> Customs | None:
    if tag in ("en", "en-CA"):  # both orders are in daily use
        return Customs("en", ".")
    for (decimal, order), tags in COMMON.items():
        if tag in tags.split():
            return Customs(tag.partition("-")[0], decimal, order)
    return None


def _load(tag: str) -> "Locale | None":
    from babel import Locale, UnknownLocaleError

    try:
        locale = Locale.parse(tag, sep="-")
    except (UnknownLocaleError, ValueError):
        return None
    language, *rest = tag.split("-")
    # Babel guesses: it takes `und` and `en-EN` for American English.
    guessed = locale.language == "en" and (language != "en" or locale.territory not in rest)
    return None if guessed else locale
