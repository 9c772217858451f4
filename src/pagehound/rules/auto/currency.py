"""`auto: currency`: the ISO 4217 code of the page's price."""

import re
from urllib.parse import urlsplit

from pagehound.page import Page
from pagehound.page.urls import resolve
from pagehound.rules.auto.price import Sale
from pagehound.rules.auto.subject import Subject
from pagehound.rules.convert.currencies import CODE_OF, SHARED_SIGNS

_SETTING = re.compile(r"""urrency(?:_?[cC]ode)?["']?\s{0,3}[:=]\s{0,3}["']([A-Z]{3})["']""")
_COUNTRY_OF = {"ja": "JP", "zh": "CN", "sv": "SE", "da": "DK", "nb": "NO", "nn": "NO", "no": "NO", "en": "US"}


def currency_of(subject: Subject) -> str | None:
    sale = Sale(subject)
    if sale.price is None:
        return None
    offers = (sale.offer, *sale.offers) if sale.offer else sale.offers
    declared = next((code for offer in offers if (code := _code(offer.currency))), None)
    sign = next((price.sign for price in sale.shown if price.value == sale.price and price.sign), None)
    if sign is None:
        return declared
    if sign in CODE_OF:
        return CODE_OF[sign]
    codes = SHARED_SIGNS[sign].split()
    if declared and (declared in codes or declared not in CODE_OF):
        return declared
    return _local_code(codes, subject.page)


def _code(text: str | None) -> str | None:
    text = text or ""
    return CODE_OF.get(text) or (text.upper() if re.fullmatch("[A-Za-z]{3}", text) else None)


def _local_code(codes: list[str], page: Page) -> str | None:
    """Which of the currencies that share a sign is meant: by the page's scripts, domain, or language."""
    named = set(_SETTING.findall(page.source)).intersection(codes)
    if len(named) == 1 or len(codes) == 1:
        return named.pop() if named else codes[0]
    domain = (urlsplit(resolve(page.url or "", None) or "").hostname or "").rpartition(".")[2]
    language, *rest = re.split("[-_]", page.language or "")
    for country in (domain, rest[-1] if rest else _COUNTRY_OF.get(language.lower(), "")):
        if code := next((code for code in codes if code[:2] == country.upper()), None):
            return code
    return None
