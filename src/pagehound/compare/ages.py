"""Relative times that age, such as "5 minutes ago". Durations and times to come are news, so they stay."""

import re
from functools import cache

from msgspec import Struct

_COUNT = r"(?<![\d.,:])\d{1,4}(?:[.,]\d)?\+?"
_STEPS = ("year", "month"), ("month", "week"), ("week", "day"), ("day", "hour"), ("hour", "min")
_HALVES = "|".join(rf"{large}s?(?:,| and) (?=\d+ {small})" for large, small in _STEPS)
# The first half of "2 days, 3 hours ago" or "1h 5m ago". Any looser, and it could be a duration.
_ENGLISH_LEAD = rf"(?:(?<!in )(?<!for )\d+(?: (?:{_HALVES})|d ?(?=\d+h )|h ?(?=\d+m )))?"


class _Language(Struct, frozen=True):
    """`form` places the length of time, `{}`. A line is searched only if it has one of `signs` or `words`."""

    form: str
    signs: str
    units: str
    words: str
    counts: str = ""
    about: str = ""
    lead: str = ""
    spaced: bool = True


_LANGUAGES = (
    _Language(
        r"{} ago|(?:moments|seconds) ago|(?<!the )(?<!your )(?<!our )last (?:week|month|year)",
        " ago|last week|last month|last year",
        "s|m|h|d|w|y|mo|(?:sec|second|min|minute|hr|hour|day|wk|week|mo|month|yr|year|moment)s?",
        "just now|today|yesterday",
        "an?|one|two|three|four|five|six|seven|eight|nine|ten|(?:a )?few|a couple(?: of)?|several|half an",
        "about|around|over|almost|nearly|less than|more than",
        _ENGLISH_LEAD,
    ),
    _Language(
        "vor {}",
        "vor ",
        "sek|sekunden?|min|minuten?|std|stunden?|tag|tagen|wochen?|monat|monaten|jahr|jahren",
        "gerade eben|soeben|heute|gestern|vorgestern",
        "eine[mr]|zwei|drei|wenigen|einigen|ein paar",
        r"etwa|ca\.|über|fast|weniger als|mehr als",
    ),
    _Language(
        "il y a {}",
        "il y a ",
        "s|h|j|secondes?|min|minutes?|heures?|jours?|semaines?|mois|ans?|instants?",
        "à l'instant|à l’instant|aujourd'hui|aujourd’hui|avant-hier|hier",
        "une?|deux|trois|quelques",
        "environ|presque|plus de|moins de",
    ),
    _Language(
        "hace {}",
        "hace ",
        "s|h|d|segundos?|min|minutos?|horas?|d[ií]as?|semanas?|mes|meses|años?|momentos?",
        "ahora mismo|justo ahora|hoy|anteayer|ayer",
        "una?|dos|tres|un[oa]s|pocos",
        "casi|alrededor de|más de|menos de",
    ),
    _Language(
        "há {}|{} atrás",
        "há |atrás",
        "s|h|d|segundos?|min|minutos?|horas?|dias?|semanas?|mês|meses|anos?",
        "agora mesmo|há pouco|hoje|anteontem|ontem",
        "uma?|dois|duas|alguns|poucos",
        "quase|cerca de|mais de|menos de",
    ),
    _Language(
        "{} fa",
        "o fa|i fa|a fa|e fa|n fa",
        "second[oi]|min|minut[oi]|or[ae]|giorn[oi]|settiman[ae]|mes[ei]|ann[oi]",
        "proprio ora|poco fa|oggi|ieri",
        "un['’]|una?|due|tre|pochi|qualche",
        "circa|quasi|più di|meno di",
    ),
    _Language(
        "{} geleden",
        "geleden",
        "seconden?|min|minuut|minuten|uur|uren|dag|dagen|week|weken|maand|maanden|jaar|jaren",
        "zojuist|vandaag|eergisteren|gisteren",
        "een|één|twee|een paar|enkele",
        "ongeveer|bijna|meer dan|minder dan",
    ),
    _Language(
        "(?:f[öo]r )?{} (?:sedan|siden)",
        " sedan| siden",
        r"sek\w*|min|minut\w*|tim\w*|dag\w*|døgn|veck\w+|u[gk]er?|mån\w*|år",
        "i dag|idag|i går|igår",
        "en|ett?|några|noen|få",
    ),
    _Language(
        "(?:{}|sekundę|minutę|godzinę|dzień|tydzień|miesiąc|rok) temu",
        " temu",
        r"sek\w*|min|minut\w*|godz\w*|dzień|dni|tydzień|tygodni\w*|mies\w*|rok|lata?",
        "przed chwilą|dzisiaj|dziś|przedwczoraj|wczoraj",
        "kilka",
    ),
    _Language(
        "(?:{}|секунду|минуту|час|день|неделю|месяц|год) (?:назад|тому)",
        "назад|тому",
        r"с|ч|д|сек\w*|мин\w*|хв\w*|час\w*|день|дн\w*|нед\w*|тиж\w*|мес\w*|міс\w*|год\w*|лет|рік|рок\w+",
        "только что|щойно|сегодня|сьогодні|позавчера|вчера|вчора",
        "несколько|кілька",
        "около|почти|более|менее",
    ),
    _Language("{} önce", "önce", "sn|saniye|dk|dakika|sa|saat|gün|hafta|ay|yıl", "az önce|bugün|dün", "bir|birkaç"),
    _Language("{} (?:yang )?lalu", " lalu", "detik|menit|jam|hari|minggu|bulan|tahun", "baru saja|kemarin"),
    _Language("{} trước(?! khi| ngày)", "trước", "giây|phút|giờ|ngày|tuần|tháng|năm", "vừa xong|hôm nay|hôm qua"),
    _Language(
        "(?:منذ|قبل) (?:{}|دقيقة|دقيقتين|ساعة|ساعتين|يوم|يومين)(?! من)",
        "منذ|قبل",
        r"ثانية|ثوان\w*|دقيقة|دقائق|ساعة|ساعات|يوم\w?|أيام|أسبوع|أسابيع|شهر|أشهر|سنة|سنوات",
        "للتو|أمس",
    ),
    _Language("{} पहले", "पहले", "सेकंड|मिनट|घंटा|घंटे|दिन|सप्ताह|हफ़्ते|महीने|साल|वर्ष", "अभी-अभी", "एक", spaced=False),
    # After a month or an hour, or before these particles, the same characters set a deadline.
    _Language(
        r"(?<![月時时点點\d])(?<![月時时点點] )(?!\d{4}){}前(?!まで|から|より|に|の|后|後)",
        "前",
        "秒钟?|分[钟鐘]?|小[时時]|時間|天|日|週間?|周|[个個かヶカヵ]月|年",
        "刚刚|剛剛|今天|昨天|前天|たった今|今日|一昨日|昨日",
        "半|几|数",
        "約|约",
        spaced=False,
    ),
    _Language(
        r"(?<![월시\d])(?<![월시] ){} ?전(?![가-힣])",
        "전",
        "초|분|시간|일|주|개월|달|년",
        "방금 전|방금|오늘|어제",
        spaced=False,
    ),
)
_SIGNS = [
    (sign, index)
    for index, language in enumerate(_LANGUAGES)
    for sign in f"{language.signs}|{language.words}".split("|")
]
_ASCII_SIGNS = [pair for pair in _SIGNS if pair[0].isascii()]


def mask_ages(text: str) -> str:
    """Put one mark in place of each relative time. The lines of `text` have single spaces."""
    lowered = text.lower()
    found = [pair for pair in (_ASCII_SIGNS if text.isascii() else _SIGNS) if pair[0] in lowered]
    if not found:
        return text
    lines, lowered_lines = text.split("\n"), lowered.split("\n")
    places = {(index, row) for sign, index in found for row, line in enumerate(lowered_lines) if sign in line}
    for index, row in sorted(places):
        # Each language has its own mark: French "hier" is not German "heute".
        lines[row] = _pattern(index).sub(f"\0{chr(0xE000 + index)}", lines[row])
    return "\n".join(lines)


@cache
def _pattern(index: int) -> re.Pattern[str]:
    language = _LANGUAGES[index]
    count = f"{_COUNT} ?" + (f"|(?:{language.counts}) ?" if language.counts else "")
    length = rf"{language.lead}(?:{count})(?:{language.units})\.?"
    about = f"(?:(?:{language.about}) ?)?" if language.about else ""
    either = f"(?:{language.form.replace('{}', about + length)}|{language.words})"
    return re.compile(rf"(?<!\w){either}(?!\w)" if language.spaced else either, re.IGNORECASE)
