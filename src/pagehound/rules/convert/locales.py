"""How a locale writes numbers and dates. dateparser's locale data is slow to import, so common ones are here."""

import re
from functools import lru_cache
from importlib import import_module
from typing import Any

from msgspec import Struct
lazy from dateparser.data.languages_info import language_locale_dict as regions

from pagehound.errors import ConfigError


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
# From the Unicode CLDR: the languages that write a decimal comma, and the regions that differ from their language.
_COMMA_LANGUAGES = (
    "af agq ast az bas be bg br bs ca cs da de dsb dua dyo el eo es et eu ewo ff fi fo fr fy gl hr hsb hu hy id is it "
    "jgo ka kab kea kk kl ksf ky lb ln lo lt lu lv mgh mk mua nb nl nmg nn nnh pl ps pt rm rn ro ru rw sah se seh sg "
    "shi sk sl smn sq sr sv tr tzm uk uz vi yav zgh"
)
_CONTRARY_REGIONS = (
    "ar-DZ ar-LB ar-LY ar-MA ar-MR ar-TN de-CH de-LI en-AT en-BE en-DE en-DK en-FI en-NL en-SE en-SI en-ZA es-419 "
    "es-BR es-BZ es-CU es-DO es-GT es-HN es-MX es-NI es-PA es-PE es-PR es-SV es-US fr-RW it-CH ms-BN qu-BO sw-CD"
)
_MONTHS = "january february march april may june july august september october november december"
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
    language, data = found[1].lower(), _load(tag)
    if data is None:
        return customs_of(language) if tag != language else Customs()
    comma = (language in _COMMA_LANGUAGES.split()) != (tag in _CONTRARY_REGIONS.split())
    return Customs(language, "," if comma else ".", data.get("date_order", "").lower() or None)


@lru_cache(maxsize=64)
def month_names(language: str) -> dict[str, int]:
    """The months' numbers by their full and short names, in lower case and with no full stop."""
    data = _load("nb" if language == "no" else language) or {}
    return {
        name.lower().rstrip(".").removeprefix("de ").removeprefix("d’"): number
        for names in (data, *data.get("locale_specific", {}).values())
        for number, month in enumerate(_MONTHS.split(), 1)
        for name in names.get(month, ())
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


def _load(tag: str) -> dict[str, Any] | None:
    scripted = (name for name in regions if "-" in name and tag.startswith(f"{name}-"))
    language = next((name for name in regions if tag == name or tag in regions[name]), None) or next(scripted, None)
    if language is None:
        return None
    data: dict[str, Any] = import_module(f"dateparser.data.date_translation_data.{language}").info
    return data | data.get("locale_specific", {}).get(tag, {}) if tag != language else data
