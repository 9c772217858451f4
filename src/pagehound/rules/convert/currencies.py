"""The signs, words and codes that mark a number as money."""

import re

_CODES = (
    "AED ARS AUD AZN BAM BDT BGN BHD BOB BRL BYN CAD CHF CLP CNY COP CRC CZK DKK DOP DZD EGP EUR GBP GEL GHS "
    "GTQ HKD HRK HUF IDR ILS INR IQD IRR ISK JOD JPY KES KRW KWD KZT LBP LKR LYD MAD MDL MKD MXN MYR NGN NOK "
    "NPR NZD OMR PEN PHP PKR PLN PYG QAR RON RSD RUB SAR SEK SGD THB TND TRY TWD TZS UAH UGX USD UYU UZS VND "
    "XAF XOF ZAR"
)
_SIGNS = {
    "AED": "د.إ Dhs",
    "AUD": "A$ AU$",
    "AZN": "₼",
    "BDT": "৳",
    "BGN": "лв",
    "BRL": "R$",
    "CAD": "C$ CA$ CDN$",
    "CHF": "Fr. SFr.",
    "CNY": "CN¥ RMB",
    "CRC": "₡",
    "CZK": "Kč",
    "EUR": "€ euro euros Euro Euros EURO eur Eur",
    "GBP": "£",
    "GEL": "₾",
    "HKD": "HK$",
    "HRK": "kn",
    "HUF": "Ft",
    "IDR": "Rp",
    "ILS": "₪",
    "INR": "₹",
    "JPY": "円",
    "KRW": "₩ 원",
    "KWD": "KD د.ك",
    "KZT": "₸ тг",
    "MXN": "MX$",
    "MYR": "RM",
    "NGN": "₦",
    "NZD": "NZ$",
    "PEN": "S/",
    "PHP": "₱",
    "PLN": "zł",
    "RON": "lei Lei LEI",
    "RSD": "дин",
    "RUB": "₽ руб рублей рубля Руб р.",
    "SAR": "ر.س",
    "SGD": "S$",
    "THB": "฿ บาท",
    "TRY": "₺ TL",
    "TWD": "NT$",
    "UAH": "₴ грн",
    "USD": "US$ U$S",
    "VND": "₫ đ VNĐ",
}
CODE_OF = {sign: code for code, signs in _SIGNS.items() for sign in signs.split()}
CODE_OF |= {code: code for code in _CODES.split()}

SHARED_SIGNS = {
    "$": "USD CAD AUD NZD MXN ARS CLP COP SGD HKD TWD UYU",
    "¥": "JPY CNY",
    "元": "CNY TWD HKD",
    "kr": "SEK NOK DKK ISK",
    "Kr": "SEK NOK DKK ISK",
    "Rs": "INR PKR LKR NPR",
    "₨": "INR PKR LKR NPR",
    "R": "ZAR",
}
"""Signs that do not name a currency by themselves. The codes begin with their country's."""

IN_THOUSANDTHS = ("BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND")


def _any_of(signs: list[str]) -> str:
    return "|".join(map(re.escape, sorted(signs, key=len, reverse=True)))


_ALL = [sign for sign in (*CODE_OF, *SHARED_SIGNS) if sign != "R"]
_WORDS = [sign for sign in _ALL if sign[0] < "\u0500" and sign[0].isalpha()]
_SYMBOLS = [sign for sign in _ALL if sign not in _WORDS]
CURRENCY = rf"(?:(?<![^\W\d])(?:{_any_of(_WORDS)}|R(?= ?\d))(?![^\W\d])|{_any_of(_SYMBOLS)})"
