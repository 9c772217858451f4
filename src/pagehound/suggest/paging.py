"""The signs of a next page: in a link's words, in a row of page numbers, and in an address."""

import re
from itertools import islice, pairwise
from typing import NamedTuple
from urllib.parse import unquote

from turbohtml import Element, Text

ONWARD_NAME = re.compile(r"next|older|forward|(?:chevron|angle|arrow|caret)[-_]?right|right[-_]?arrow", re.IGNORECASE)
"""In a class or a file name."""

_NEXT = (
    r"next|n[äa]e?chste[rs]?|weiter|vor(?:wärts)?|suivante?s?|siguientes?|seguinte|pr[óo]xim[ao]s?|successiv[aoei]"
    r"|avanti|prossim[ao]|volgende|nästa|neste|næste|seuraava|nast[eę]pn[aey]|dalej|další|ďalšia|következő"
    r"|următoare?a?|sl[ij]*ede[ćc][ai]|naslednja|järgmine|kitas|nākamā"
    r"|înainte|sonraki|ileri|след(?:ующ\w+)?|впер[её]д|далее|дальше|наступна|далі|напред|επόμεν[ηο]"
    r"|التالية?|بعدی?|הבא|अगला|ถัดไป|tiếp|berikutnya|selanjutnya|다음|次の?|下一?[页頁]|后一?页"
)
_PAGE = r"pages?|seite|p[áa]gina|sida|side|sivu|stron[ay]|str[áa]nka|oldal|sayfa|страница|сторінка|صفحه|الصفحة|trang"
_NEXT_LABEL = re.compile(
    rf"(?:(?:go to|goto|show|view|zur|eine|aller à la|ir a la) )?(?:the )?(?:(?:{_PAGE}) )?(?:(?:{_NEXT}) ?){{1,2}}"
    rf"(?: ?(?:{_PAGE}|(?:page of )?results|\d+(?: ?\w+)?|ページ|페이지))?へ?"
)
_MORE_LABEL = re.compile(
    r"(?:(?:show|load|view|see) )?(?:older|ältere|more|mehr)(?: \w+){0,2}"
    r"|(?:\w+ )?(?:plus anciens|antigu[ao]s|antig[ao]s|più vecchi|meno recenti)|oudere?(?: \w+)?"
    r"|(?:starsze|starší|äldre|eldre|ældre|vanhemmat|régebbi) \w+|(?:過去|以前|古い)の?(?:投稿|記事)"
    r"|(?:показать|загрузить) ещ[её]|(?:ver|cargar|mostrar|carregar) m[áa]i?s|(?:voir|afficher) plus|もっと見る"
    r"|(?:next|previous) (?:posts|entries)"
)
_OTHER_LABEL = re.compile(
    r"\b(?:prev(?:ious)?|last|first|newer|zurück|letzte|vorige|anterior|última|dernière|précédente?|назад|последняя)\b"
    r"|\b(?:thread|topic|post|article|story|product|month|week|year|slide|image|photo|thema|sujet)\b"
)
_ARROWS = frozenset((">", "›", "»", "→", "❯", "▶", "►", "⟩", "〉", "＞", "⇒", "->", "▸"))
_NUMBER = re.compile(r"[0-9]{1,6}")
_LARGEST_PAGER = 120
"""In elements."""
_CURRENT = ("current", "active", "selected", r"\bcur\b")
_PAGE_NUMBER = re.compile(
    r"(?:[?&;](?:\w*(?:page|pagin|seite|strona)\w*|p|pg|pn)=|[/_.-](?:page|pagina|seite|strona|index|p)[/_-]?)(\d{1,5})(?!\w)",
    re.IGNORECASE,
)
_PLAIN_PAGE = re.compile(r"(?:/page/|[?&]paged?=)([0-9]{1,5})\b")
_OFFSET = re.compile(r"[?&;](?:\w*(?:start|offset)|skip|from|st|\w*index)=(\d{1,9})\b", re.IGNORECASE)
_LAST_NUMBER = re.compile(r"(.*\D)(\d{1,4})(\D{0,6})")


def label_weight(text: str, captions: list[str]) -> float:
    """How strongly a link's text, or else its tooltips, say "next page". Negative if they say something else."""
    return _weight(text) if re.search(r"[^\W\d]", text) else max(_weight(text), 0) + _caption_weight(captions)


def _caption_weight(captions: list[str]) -> float:
    weights = (_weight(re.split(r" [-–:(]", caption)[0]) for caption in captions)
    return next(filter(None, weights), 0.0)


def _weight(label: str) -> float:
    if len(label) > 40:
        return 0.0
    if label in _ARROWS or label == ">>":
        return 1.5 if label in ("»", ">>") else 2.0
    said = re.sub(
        r"\bctrl\b|(?:chevron|keyboard|navigate|arrow)_[a-z_]+", " ", label.lower()
    )  # a shortcut, or the name of a font's icon
    words = " ".join(re.findall(r"[\w\u0900-\u0e7f]+", said))
    if _NEXT_LABEL.fullmatch(words):
        return 4.0
    if _MORE_LABEL.fullmatch(words):
        return 1.5 if re.search("more|mehr|ещ|m[áa]i?s$|plus$|もっと", words) else 3.0
    return -3.0 if _OTHER_LABEL.search(words) else 0.0


class Numbering(NamedTuple):
    """A row of page numbers."""

    current: str
    """An XPath step to the current page's number."""
    following: Element
    holder: str
    """An XPath to the element around the numbers, for when nothing near them has a name."""

    def xpath(self, pager: str) -> str:
        return f"{pager}//a[@href][number(.) = number({pager}//{self.current}) + 1]"


def numbering_around(link: Element) -> Numbering | None:
    """The page numbers that a link stands among, if they show which page this is and link to the one after."""
    for holder in islice(link.ancestors, 3):
        is_crowded = next(islice(holder.iter_elements(), _LARGEST_PAGER, None), None) is not None
        if is_crowded or len("".join(holder.text.split())) > 200:
            return None
        texts = (node for node in holder.descendants if isinstance(node, Text))
        numbers = [(int(digits), text) for text in texts if _NUMBER.fullmatch(digits := text.data.strip())]
        for (number, text), (after, next_text) in pairwise(numbers):
            following = next_text.closest("a[href]") if after == number + 1 else None
            if following is not None and (current := _current_step(text)):
                return Numbering(current, following, f"//*[{'*/' * (following.parent != holder)}a[number(.) > 0]]")
    return None


def _current_step(number: Text) -> str | None:
    for holder in islice(number.ancestors, 3):
        if isinstance(holder, Element) and holder.text.strip() == number.data.strip():
            if holder.attr("aria-current") == "page":
                return "*[@aria-current = 'page']"
            found = re.search(rf"(?<!not[-_])(?<!in)(?<!un)(?:{'|'.join(_CURRENT)})", holder.attr("class") or "", re.I)
            if found:
                return f"*[contains(@class, '{found[0]}')][number(.) > 0]"
    return "text()[number(.) > 0][not(ancestor::a[@href])]" if number.closest("a[href]") is None else None


def is_numbered_after(here: str | None, there: str) -> bool:
    """Whether an address is the other with the next page's number, whatever language its link is in."""
    old, new = (_PLAIN_PAGE.search(url) for url in (here or "", there))
    if not here or not new or int(new[1]) != (int(old[1]) if old else 1) + 1:
        return False
    return _PLAIN_PAGE.sub("", here).rstrip("/") == _PLAIN_PAGE.sub("", there).rstrip("/")


def pages_ahead(here: str | None, there: str) -> int | None:
    """How many pages one address lies after another, if they tell. Any later offset counts as one page."""
    here, there = (unquote(url.partition("#")[0]) for url in (here or "", there))
    for pattern in (_PAGE_NUMBER, _OFFSET):
        old, new = pattern.findall(here), pattern.findall(there)
        if old and new:
            ahead = int(new[-1]) - int(old[-1])
            if ahead:
                return min(ahead, 1) if pattern is _OFFSET else ahead
        elif new:
            is_second = int(new[-1]) in (1, 2) or (pattern is _OFFSET and int(new[-1]) > 0)
            return 1 if is_second else None
    was, becomes = _LAST_NUMBER.fullmatch(here), _LAST_NUMBER.fullmatch(there)
    if was and becomes and (was[1], was[3]) == (becomes[1], becomes[3]) and int(becomes[2]) == int(was[2]) + 1:
        return 1
    return None
