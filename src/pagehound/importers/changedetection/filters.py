"""A text watch's filters, ignore rules and triggers."""

import re
from collections.abc import Callable

from pagehound.importers import regexes, selectors
from pagehound.importers.changedetection.model import Watched
from pagehound.importers.draft import Draft, Unfit
from pagehound.importers.selectors import Selector
from pagehound.importers.sieve import Sieve

_REGEX = re.compile(r"/(.*?)/([a-z]*)", re.IGNORECASE)
_INLINE_HIDDEN = Selector("css", '[style*="display:none"], [style*="display: none"]')


def fill(draft: Draft, watched: Watched) -> None:
    entry = watched.entry
    if entry.processor != "text_json_diff":
        raise Unfit(f"its processor, {entry.processor}, compares something other than text or prices")
    sieve = Sieve(draft, source=entry.url.startswith("source:"))
    _select(sieve, watched)
    sieve.removed = [("subtractive_selectors", _selector(rule)) for rule in watched.rules("subtractive_selectors")]
    _hide(sieve, watched.rules("ignore_text"))
    _narrow(sieve, watched)
    if entry.sort_text_alphabetically:
        sieve.presets.append("order")
    if entry.remove_duplicate_lines:
        sieve.lose("remove_duplicate_lines", "Pagehound has no such setting")
    links = entry.render_anchor_tag_content
    if watched.settings.application.render_anchor_tag_content if links is None else links:
        draft.omit("render_anchor_tag_content", "a link's address is not compared; add a rule with `attr: href`")
    sieve.tests = _tests(sieve, watched)
    sieve.finish()


def _select(sieve: Sieve, watched: Watched) -> None:
    given = []
    for rule in filter(None, [watched.entry.css_filter.strip(), *watched.rules("include_filters")]):
        try:
            given.append(_selector(rule) if not rule.startswith("jq") else _maybe_jq(rule))
        except Unfit as reason:
            sieve.widen(f"include_filters {rule}", str(reason), source=True)
    if watched.entry.track_ldjson_price_data == "accepted":
        given.append(Selector("json", "$..offers"))
    sieve.select("include_filters", given)


def _maybe_jq(rule: str) -> Selector:
    prefix, _, query = rule.partition(":")
    return selectors.from_jq(query) if prefix in ("jq", "jqraw") else _selector(rule)


def _selector(rule: str) -> Selector:
    prefix, _, rest = rule.partition(":")
    if prefix in ("xpath", "xpath1", "json"):
        return Selector("json" if prefix == "json" else "xpath", rest)
    return Selector("xpath" if rule.startswith("/") else "css", rule)


def _group(rule: str, portable_in: Sieve | None = None) -> str:
    """A rule is a phrase in any case, or `/regex/flags`, where no flags mean `i`."""
    found = _REGEX.fullmatch(rule)
    pattern, flags = (found[1], found[2] or "i") if found else (regexes.literal(rule), "i")
    return regexes.scoped(regexes.portable(pattern, source=portable_in.source) if portable_in else pattern, flags)


def _hide(sieve: Sieve, rules: list[str]) -> None:
    for rule in rules:
        try:
            sieve.check_lines(picking=False)
            if _REGEX.fullmatch(rule):
                sieve.regexes.append(regexes.lines_with(_group(rule)))
            else:
                sieve.phrases.append(rule)
            sieve.by_lines = True
        except Unfit as reason:
            sieve.lose(f"ignore_text {rule}", str(reason))


def _narrow(sieve: Sieve, watched: Watched) -> None:
    """Such rules come over all or none: with only some of them, the watch would see less."""
    if phrases := watched.rules("extract_lines_containing"):
        try:
            sieve.check_lines(picking=True)
            patterns = (regexes.portable(regexes.literal(phrase), source=sieve.source) for phrase in phrases)
            sieve.regexes.append(regexes.lines_without([regexes.scoped(pattern, "i") for pattern in patterns]))
            sieve.by_lines = True
        except Unfit as reason:
            sieve.lose("extract_lines_containing", str(reason))
    if rules := watched.rules("extract_text"):
        try:
            sieve.check_lines(picking=True)
            sieve.regexes.append(regexes.all_but([_group(rule, sieve) for rule in rules]))
        except Unfit as reason:
            sieve.lose("extract_text", str(reason))


def _tests(sieve: Sieve, watched: Watched) -> list[str]:
    """What must hold, besides a change, for an alert."""
    entry, tests = watched.entry, []
    builders: dict[str, Callable[[Sieve, Watched], str | None]] = {
        "trigger_text": _trigger,
        "text_should_not_be_present": _blocker,
        "the choice of added, removed or unique lines": _direction,
    }
    for what, build in builders.items():
        try:
            if test := build(sieve, watched):
                if sieve.widened or len(sieve.selection) > 1:
                    raise Unfit("it applies to a selection that did not come over as one")
                tests.append(test)
        except Unfit as reason:
            sieve.lose(what, str(reason))
    if entry.check_unique_lines:
        sieve.lose("check_unique_lines", "a line counts as new if the previous version lacks it")
    if any(rule.get("operator") not in (None, "None") for rule in entry.conditions):
        sieve.lose("conditions", "write them again as `when`")
    if entry.llm_intent:
        sieve.lose("llm_intent", "Pagehound asks no language model")
    return tests


def _trigger(sieve: Sieve, watched: Watched) -> str | None:
    """A line of JSON is split among several values, so there each word is looked for on its own."""
    split, tests = sieve.is_json, []
    for rule in watched.rules("trigger_text"):
        if not _REGEX.fullmatch(rule):
            tests.append(" and ".join(map(_found, rule.split() if split else [rule])))
        elif split:
            raise Unfit("a regular expression cannot be tested on this selection")
        else:
            tests.append(f"text matches {_quoted(_group(rule, sieve))}")
    return f"({' or '.join(tests)})" if tests else None


def _blocker(sieve: Sieve, watched: Watched) -> str | None:
    """It holds alerts back, so it must not see text that it did not see before."""
    if not (rules := watched.rules("text_should_not_be_present")):
        return None
    extracts = watched.rules("extract_text") or watched.rules("extract_lines_containing")
    if extracts or len(sieve.removable()) < len(sieve.removed):
        raise Unfit("here it would also see text that the filters took out")
    if not sieve.source and not any(selector.is_positional for selector in sieve.selection):
        sieve.removed.append(("hidden elements", _INLINE_HIDDEN))  # changedetection.io's text leaves them out
    tests = (f"text matches {_quoted(_group(rule))}" if _REGEX.fullmatch(rule) else _found(rule) for rule in rules)
    return f"not ({' or '.join(tests)})"


def _direction(_: Sieve, watched: Watched) -> str | None:
    """A replaced line counts as both added and removed."""
    entry = watched.entry
    if entry.check_unique_lines or (entry.filter_text_added and not entry.filter_text_removed):
        return "added(text)"
    if entry.filter_text_replaced and not (entry.filter_text_added or entry.filter_text_removed):
        return "added(text) and removed(text)"
    return "removed(text)" if entry.filter_text_removed and not entry.filter_text_added else None


def _found(phrase: str) -> str:
    return f"text contains {_quoted(phrase)}"


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
