import subprocess
import sys
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from babel import Locale
from babel.dates import format_date
from babel.numbers import format_currency, format_decimal
from hypothesis import given
from hypothesis import strategies as st

from pagehound.errors import ConfigError
from pagehound.rules.convert import Unconvertible, check_locale, convert, read_price
from pagehound.rules.convert.locales import COMMON

NOW = datetime(2027, 3, 7, 9, 5, 3, tzinfo=UTC)
LOCALES = ["en-US", "en-GB", "en-IN", "de", "de-CH", "fr", "es", "pt-BR", "ru", "pl", "sv", "ja", "fi", "hu"]


def read(text, to, locale=None, base_url=None):
    return convert(text, to, locale=locale, base_url=base_url, now=NOW)


@pytest.mark.parametrize(
    ("text", "locale", "number"),
    [
        ("42", None, 42),
        ("1,234 reviews", None, 1234),
        ("1.234", None, 1.234),
        ("1.234", "de", 1234),
        ("1,234", "de", 1.234),
        ("1.234", "{{lang}}", 1.234),
        ("0,125", "en", 0.125),
        ("19.99", "de", 19.99),
        ("−3,5 °C", "en", -3.5),
        ("COVID-19", None, 19),
        ("1\u202f234\u00a0567,8", None, 1234567.8),
        ("1’234.50", None, 1234.5),
        ("12,34,567", None, 1234567),
        ("١٬٢٣٤٫٥", None, 1234.5),
        ("１２３", None, 123),
        (".5", None, 0.5),
        ("85 m²", None, 85),
        ("12%", None, 12),
        ("1.2k views", None, 1200),
        ("3,5 Mio.", "de", 3500000),
        ("1.5万", "zh", 15000),
        ("5kg", None, 5),
        ("16MB", None, 16),
        ("1.5e-3", None, 0.0015),
        ("9007199254740993", None, 9007199254740993),
    ],
)
def test_numbers(text, locale, number):
    value = read(text, "number", locale)
    assert (value, type(value)) == (number, type(number))


@pytest.mark.parametrize(
    ("text", "locale", "price"),
    [
        ("1.199,00 €", "en", 1199),
        ("$1,199.00", "de", 1199),
        ("19.99", "de", 19.99),
        ("1.199 €", "en", 1199),
        ("Rp 150.000", "en-US", 150000),
        ("$1,199", "de", 1199),
        ("1,799 €", "de", 1.799),
        ("$3.499", "en", 3.499),
        ("$19.990", "es-CL", 19990),
        ("KWD 1.250", None, 1.25),
        ("19,-", None, 19),
        ("1.199,-", "en", 1199),
        ("1.299,– €", None, 1299),
        ("CHF 1'299.–", None, 1299),
        ("Rs. 1,29,999", None, 129999),
        ("Rs.499", None, 499),
        ("$.99", None, 0.99),
        ("-$5.00", None, -5),
        ("€ -5", None, -5),
        ("Lamp - $5", None, 5),
        ("2 for $5", None, 5),
        ("2 $5", None, 5),
        ("19,99 € inkl. 19% MwSt.", None, 19.99),
        ("$19.99 - 20% off", None, 19.99),
        ("$19.99 $19.99", None, 19.99),
        ("19€99", None, 19.99),
        ("$1,019 99", None, 1019.99),
        ("19 ,99 €", None, 19.99),
        ("$19⁹⁹", None, 19.99),
        ("99p", None, 0.99),
        ("£1.2m", None, 1200000),
        ("1 299 руб.", None, 1299),
        ("Free", None, 0),
    ],
)
def test_prices(text, locale, price):
    value = read(text, "price", locale)
    assert (value, type(value)) == (price, float)


@pytest.mark.parametrize(
    ("text", "locale", "iso"),
    [
        ("2027-03-04", "de", "2027-03-04"),
        ("2027-03-04T10:00:00+05:30", None, "2027-03-04T10:00:00+05:30"),
        ("2027-03-04T10:00Z", None, "2027-03-04T10:00:00+00:00"),
        ("Posted 2027-03-04T10:00:00-05:00", None, "2027-03-04T10:00:00-05:00"),
        ("Thu, 04 Mar 2027 10:00:00 -0500", None, "2027-03-04T10:00:00-05:00"),
        ("Thu Mar 04 10:00:00 UTC 2027", None, "2027-03-04T10:00:00+00:00"),
        ("1804154400", None, "2027-03-04T10:00:00+00:00"),
        ("03/04/2027", "en-US", "2027-03-04"),
        ("03/04/2027", "en_gb", "2027-04-03"),
        ("03.04.27", "de-XX", "2027-04-03"),
        ("25/12/2027", "en-US", "2027-12-25"),
        ("04/04/2027", None, "2027-04-04"),
        ("Published March 4th, 2027 at 1:05 p.m. EST", None, "2027-03-04T13:05:00-05:00"),
        ("4 March 2027, 12am GMT+1", None, "2027-03-04T00:00:00+01:00"),
        ("4 March 2027 10:00-12:00", None, "2027-03-04"),
        ("am 4. März 2027 um 9.30 Uhr", "en", "2027-03-04T09:30:00"),
        ("1er août 2027 à 14h30", "fr", "2027-08-01T14:30:00"),
        ("4 listopada 2027", "pl", "2027-11-04"),
        ("4. listopada 2027.", "hr", "2027-10-04"),
        ("2027年3月4日 下午3:00", None, "2027-03-04T15:00:00"),
        ("4 Mar 27", None, "2027-03-04"),
        ("04-Mar-27", None, "2027-03-04"),
        ("Yesterday at 14:30", None, "2027-03-06T14:30:00"),
        ("posted 10 hours ago", None, "2027-03-06"),
        ("1 year, 2 months ago", None, "2026-01-07"),
        ("in 3 days", None, "2027-03-10"),
        ("vor 3 Tagen", "de", "2027-03-04"),
        ("hier", "fr", "2027-03-06"),
    ],
)
def test_dates(text, locale, iso):
    assert read(text, "date", locale) == iso


@pytest.mark.parametrize(
    ("text", "to", "locale", "reason"),
    [
        ("", "number", None, "no number"),
        ("4.5 out of 5", "number", None, r"more than one number \(4.5 and 5\)"),
        ("1.2.3", "number", None, "well-formed"),
        ("1.234 Aufrufe", "number", None, "1234 or 1.234"),
        ("1½", "number", None, "fraction"),
        ("9" * 500, "number", None, "digits"),
        ("1 " * 600, "price", None, "longer than"),
        ("Free shipping", "price", None, "no price"),
        ("20% off", "price", None, "no price"),
        ("Was $24.99, now $19.99", "price", None, "more than one price"),
        ("24.99 $19.99", "price", None, "more than one price"),
        ("$10-20", "price", None, "more than one price"),
        ("10 – 20 €", "price", None, "more than one price"),
        ("10€ 20€", "price", None, "more than one price"),
        ("$1.199", "price", None, "locale"),
        ("03/04/2027", "date", None, "2027-03-04 or 2027-04-03"),
        ("03/04/2027", "date", "en", "locale"),
        ("03/04/2027", "date", "en-EN", "locale"),
        ("03/04/2027", "date", "und", "locale"),
        ("March 2027", "date", None, "no date"),
        ("4. März", "date", "de", "no date"),
        ("3 Tage", "date", "de", "no date"),
        ("USA Today, March 3", "date", "en", "no date"),
        ("12", "date", "de", "no date"),
        ("2027-02-30", "date", None, "no such date"),
        ("31 April 2027", "date", None, "no such date"),
        ("9999 years ago", "date", None, "no such date"),
        ("1 May 2027, updated 2 May 2027", "date", None, "more than one date"),
        ("3-5 May 2027", "date", None, "range"),
        ("/lamp", "url", None, "relative"),
        ("http://[", "url", None, "not a valid URL"),
        (" ", "url", None, "empty"),
    ],
)
def test_what_does_not_convert_says_why(text, to, locale, reason):
    with pytest.raises(Unconvertible, match=reason):
        read(text, to, locale)


def test_urls_become_absolute():
    assert read(" ../a b?x=1 ", "url", base_url="https://shop.example/c/d/") == "https://shop.example/c/a%20b?x=1"
    assert read("HTTP://Shop.example", "url") == "http://shop.example/"


def test_read_price_gives_none_for_what_is_no_price():
    assert [read_price(text) for text in ("£5.50", "sold out", "£5 or £6")] == [5.5, None, None]


def test_a_users_locale_is_checked():
    for name in ("de", "en_GB", "pt-br", "zh-Hant-TW", "de_DE.UTF-8", "es-419"):
        check_locale(name)
    for name in ("german", "", "xx", "en-UK", "../en"):
        with pytest.raises(ConfigError, match="language tag"):
            check_locale(name)


def test_the_listed_locales_agree_with_cldr():
    for (decimal, order), tags in COMMON.items():
        for tag in tags.split():
            locale = Locale.parse(tag, sep="-")
            pattern = locale.date_formats["short"].pattern.lower()
            assert locale.number_symbols["latn"]["decimal"] == decimal, tag
            assert "".join(sorted("dmy", key=pattern.index)) == order, tag


def test_common_cases_import_no_heavy_library():
    script = """
import sys, datetime
from pagehound.rules.convert import convert
for text, to in [("1.199", "number"), ("1.199 €", "price"), ("3.4.2027", "date"), ("4 May 2027", "date")]:
    convert(text, to, locale="de-DE", base_url=None, now=datetime.datetime.now())
print({"dateparser"} & set(sys.modules))
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"


@given(st.integers(-(10**11), 10**11), st.sampled_from(LOCALES))
def test_numbers_and_prices_read_back(cents, locale):
    amount = Decimal(cents) / 100
    cldr = Locale.parse(locale, sep="-")
    assert read(format_decimal(amount, locale=cldr), "number", locale) == float(amount)
    assert read(format_currency(amount, "EUR", locale=cldr), "price", "en") == float(amount)


@given(
    st.dates(date(1970, 1, 1), date(2060, 1, 1)),
    st.sampled_from(LOCALES),
    st.sampled_from(["short", "medium", "long", "full"]),
)
def test_dates_read_back(day, locale, style):
    assert read(format_date(day, style, Locale.parse(locale, sep="-")), "date", locale) == day.isoformat()


PIECES = [*"0123456789.,-/:' €$%kT+", "2027", "May", " ago", " days", "EUR", "pm", "GMT", "٣", "²", "\ud800"]


@given(st.lists(st.sampled_from(PIECES)).map("".join) | st.text(), st.none() | st.text(max_size=8))
def test_any_text_converts_or_is_refused(text, locale):
    for to, kinds in (("number", (int, float)), ("price", float), ("date", str), ("url", str)):
        try:
            assert isinstance(read(text, to, locale, "https://shop.example/"), kinds)
        except Unconvertible as error:
            assert error.reason
