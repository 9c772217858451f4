"""Guards against endless URL spaces."""

import re
import time
from collections import Counter

MAX_URL_LENGTH = 2000
MAX_SEGMENTS = 30
MAX_REPEATS = 3
MAX_DEPTH = 10_000
MAX_QUERY_DEPTH = 1000
MAX_VARIANTS = 1000
CALENDAR_DEPTH = 24
_FACETS = 4
_FIRST_YEAR = 1990
_YEAR = re.compile(r"\D([12]\d{3})[-/](?:0?[1-9]|1[0-2])(?!\d)|[?&](?:year|yr|y)=([12]\d{3})(?!\d)", re.IGNORECASE)


def is_trap(url: str, source: str, clicks: int, variants: dict[str, int], bounded: bool) -> bool:
    """Whether a new link of the page `source` seems to lead on for ever. It keeps its counts in `variants`.

    A crawl that is `bounded` by the user may go to any depth.
    """
    path, _, query = url.partition("?")
    if len(url) > MAX_URL_LENGTH or _repeats_itself(path) or (clicks > CALENDAR_DEPTH and _is_far_off(url)):
        return True
    same_path = bool(query) and source.partition("?")[0] == path
    if not bounded and clicks > (MAX_QUERY_DEPTH if same_path else MAX_DEPTH):
        return True
    if same_path and query.count("&") + 1 >= _FACETS:
        variants[path] = variants.get(path, 0) + 1
        return variants[path] > MAX_VARIANTS
    return False


def _repeats_itself(path: str) -> bool:
    """As a relative link does that each page resolves one folder deeper."""
    segments = path.split("/")[3:]
    if len(segments) <= MAX_REPEATS:
        return False
    counts = Counter(segment for segment in segments if not segment.isdigit())
    return len(segments) > MAX_SEGMENTS or max(counts.values(), default=0) > MAX_REPEATS


def _is_far_off(url: str) -> bool:
    found = _YEAR.search(url)
    return found is not None and not _FIRST_YEAR <= int(found[1] or found[2]) <= time.gmtime().tm_year + 2
