"""`auto: title`: the name of the page's article or product, without the site's."""

import re

from pagehound.page.text import text_of
from pagehound.rules.auto.offers import products_of
from pagehound.rules.auto.subject import Subject, trigrams

_BAR = re.compile(
    r"( [-–—·•»:/@]{1,2} | ?[|│｜] ?|(?<=[^\x00-\x7f])(?:_|--)"
    r"|: (?=\w+\.\w{2,3}\b)|(?<=\.\w\w): |(?<=\.com): )"  # a colon counts only beside a domain
)


def title_of(subject: Subject) -> str | None:
    heading = text_of(subject.heading) if subject.heading else ""
    declared = [name for thing in subject.articles + products_of(subject) if (name := thing.text("headline", "name"))]
    titles = [bare for title in (*declared, *subject.titles) if (bare := _without_site(title[:1000], subject))]
    if not titles:
        return heading or subject.window_title or None
    if not heading or heading == titles[0]:
        return titles[0]
    # Sites leave one og:title on all pages: then the heading and the window's title agree against it.
    is_stale = _covers(subject.window_title, heading, 0.8) and not _covers(heading, titles[0], 0.3)
    is_padded = len(heading) > min(9, len(titles[0]) / 2) and any(heading == part.strip() for part in _ends(titles[0]))
    return heading if is_padded or (is_stale and heading not in titles[0]) else titles[0]


def _ends(title: str) -> list[str]:
    """What is left of a title on either side of each bar."""
    return [part for bar in _BAR.finditer(title) for part in (title[: bar.start()], title[bar.end() :])]


def _covers(text: str, other: str, share: float) -> bool:
    grams = trigrams(other)
    return len(trigrams(text) & grams) >= share * len(grams)


def _without_site(title: str, subject: Subject) -> str:
    """The title less the parts at either end that name the site."""
    parts = _BAR.split(title)
    end = next((at for at in range(2, len(parts), 2) if subject.is_site_name(parts[at])), len(parts) + 1)
    return "".join(parts[2 if subject.is_site_name(parts[0]) else 0 : end - 1]).strip()
