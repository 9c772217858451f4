"""How each language says "5 minutes ago". Durations and times to come are news, so they are not here."""

from msgspec import Struct

_STEPS = ("year", "month"), ("month", "week"), ("week", "day"), ("day", "hour"), ("hour", "min")
_HALVES = "|".join(rf"{large}s?(?:,| and) (?=\d+ {small})" for large, small in _STEPS)
# The first half of "2 days, 3 hours ago" or "1h 5m ago". Any looser, and it could be a duration.
_ENGLISH_LEAD = rf"(?:(?<!in )(?<!for )\d+(?: (?:{_HALVES})|d ?(?=\d+h )|h ?(?=\d+m )))?"


class Language(Struct, frozen=True):
    """`form` places the length of time, `{}`. A line is searched only if it has one of `signs` or `words`."""

    locales: str
    """As dateparser names them."""
    form: str
    signs: str
    units: str
    words: str
    counts: str = ""
    about: str = ""
    lead: str = ""
    spaced: bool = True


LANGUAGES = (
    Language(
        "en",
        r"{} ago|(?:moments|seconds) ago|(?<!the )(?<!your )(?<!our )last (?:week|month|year)",
        " ago|last week|last month|last year",
        "s|m|h|d|w|y|mo|(?:sec|second|min|minute|hr|hour|day|wk|week|mo|month|yr|year|moment)s?",
        "just now|today|yesterday",
        "an?|one|two|three|four|five|six|seven|eight|nine|ten|(?:a )?few|a couple(?: of)?|several|half an",
        "about|around|over|almost|nearly|less than|more than",
        _ENGLISH_LEAD,
    ),
    Language(
        "de",
        "vor {}",
        "vor ",
        "sek|sekunden?|min|minuten?|std|stunden?|tag|tagen|wochen?|monat|monaten|jahr|jahren",
        "gerade eben|soeben|heute|gestern|vorgestern",
        "eine[mr]|zwei|drei|wenigen|einigen|ein paar",
        r"etwa|ca\.|über|fast|weniger als|mehr als",
    ),
    Language(
        "fr",
        "il y a {}",
        "il y a ",
        "s|h|j|secondes?|min|minutes?|heures?|jours?|semaines?|mois|ans?|instants?",
        "à l'instant|à l’instant|aujourd'hui|aujourd’hui|avant-hier|hier",
        "une?|deux|trois|quelques",
        "environ|presque|plus de|moins de",
    ),
    Language(
        "es",
        "hace {}",
        "hace ",
        "s|h|d|segundos?|min|minutos?|horas?|d[ií]as?|semanas?|mes|meses|años?|momentos?",
        "ahora mismo|justo ahora|hoy|anteayer|ayer",
        "una?|dos|tres|un[oa]s|pocos",
        "casi|alrededor de|más de|menos de",
    ),
    Language(
        "pt",
        "há {}|{} atrás",
        "há |atrás",
        "s|h|d|segundos?|min|minutos?|horas?|dias?|semanas?|mês|meses|anos?",
        "agora mesmo|há pouco|hoje|anteontem|ontem",
        "uma?|dois|duas|alguns|poucos",
        "quase|cerca de|mais de|menos de",
    ),
    Language(
        "it",
        "{} fa",
        "o fa|i fa|a fa|e fa|n fa",
        "second[oi]|min|minut[oi]|or[ae]|giorn[oi]|settiman[ae]|mes[ei]|ann[oi]",
        "proprio ora|poco fa|oggi|ieri",
        "un['’]|una?|due|tre|pochi|qualche",
        "circa|quasi|più di|meno di",
    ),
    Language(
        "nl",
        "{} geleden",
        "geleden",
        "seconden?|min|minuut|minuten|uur|uren|dag|dagen|week|weken|maand|maanden|jaar|jaren",
        "zojuist|vandaag|eergisteren|gisteren",
        "een|één|twee|een paar|enkele",
        "ongeveer|bijna|meer dan|minder dan",
    ),
    Language(
        "sv nb da",
        "(?:f[öo]r )?{} (?:sedan|siden)",
        " sedan| siden",
        r"sek\w*|min|minut\w*|tim\w*|dag\w*|døgn|veck\w+|u[gk]er?|mån\w*|år",
        "i dag|idag|i går|igår",
        "en|ett?|några|noen|få",
    ),
    Language(
        "pl",
        "(?:{}|sekundę|minutę|godzinę|dzień|tydzień|miesiąc|rok) temu",
        " temu",
        r"sek\w*|min|minut\w*|godz\w*|dzień|dni|tydzień|tygodni\w*|mies\w*|rok|lata?",
        "przed chwilą|dzisiaj|dziś|przedwczoraj|wczoraj",
        "kilka",
    ),
    Language(
        "ru uk",
        "(?:{}|секунду|минуту|час|день|неделю|месяц|год) (?:назад|тому)",
        "назад|тому",
        r"с|ч|д|сек\w*|мин\w*|хв\w*|час\w*|день|дн\w*|нед\w*|тиж\w*|мес\w*|міс\w*|год\w*|лет|рік|рок\w+",
        "только что|щойно|сегодня|сьогодні|позавчера|вчера|вчора",
        "несколько|кілька",
        "около|почти|более|менее",
    ),
    Language(
        "tr", "{} önce", "önce", "sn|saniye|dk|dakika|sa|saat|gün|hafta|ay|yıl", "az önce|bugün|dün", "bir|birkaç"
    ),
    Language("id", "{} (?:yang )?lalu", " lalu", "detik|menit|jam|hari|minggu|bulan|tahun", "baru saja|kemarin"),
    Language("vi", "{} trước(?! khi| ngày)", "trước", "giây|phút|giờ|ngày|tuần|tháng|năm", "vừa xong|hôm nay|hôm qua"),
    Language(
        "ar",
        "(?:منذ|قبل) (?:{}|دقيقة|دقيقتين|ساعة|ساعتين|يوم|يومين)(?! من)",
        "منذ|قبل",
        r"ثانية|ثوان\w*|دقيقة|دقائق|ساعة|ساعات|يوم\w?|أيام|أسبوع|أسابيع|شهر|أشهر|سنة|سنوات",
        "للتو|أمس",
    ),
    Language("hi", "{} पहले", "पहले", "सेकंड|मिनट|घंटा|घंटे|दिन|सप्ताह|हफ़्ते|महीने|साल|वर्ष", "अभी-अभी", "एक", spaced=False),
    # After a month or an hour, or before these particles, the same characters set a deadline.
    Language(
        "zh zh-Hant ja",
        r"(?<![月時时点點\d])(?<![月時时点點] )(?!\d{4}){}前(?!まで|から|より|に|の|后|後)",
        "前",
        "秒钟?|分[钟鐘]?|小[时時]|時間|天|日|週間?|周|[个個かヶカヵ]月|年",
        "刚刚|剛剛|今天|昨天|前天|たった今|今日|一昨日|昨日",
        "半|几|数",
        "約|约",
        spaced=False,
    ),
    Language(
        "ko",
        r"(?<![월시\d])(?<![월시] ){} ?전(?![가-힣])",
        "전",
        "초|분|시간|일|주|개월|달|년",
        "방금 전|방금|오늘|어제",
        spaced=False,
    ),
)
