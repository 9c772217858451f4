"""Where a watch's alerts go, and when a price watch raises one."""

import re

from pagehound.config.secrets import masked
from pagehound.importers.changedetection.model import Restock, Watched
from pagehound.importers.changedetection.request import JINJA
from pagehound.importers.draft import Draft

_GONE = '("OutOfStock", "SoldOut", "Discontinued", "Reserved")'
_NOT_FOR_PRICES = ("include_filters", "trigger_text", "text_should_not_be_present")


def fill_notify(draft: Draft, watched: Watched) -> None:
    urls = list(dict.fromkeys(url.strip() for url in _targets(watched) if url.strip()[:1] not in ("", "#")))
    if urls and (watched.entry.notification_muted or watched.settings.application.all_muted):
        draft.omit("notification_urls", "the watch was muted, so it tells nobody")
        return
    targets = []
    for url in urls:
        if JINJA.search(url):
            draft.omit("a notification URL", "it is a Jinja template, which Pagehound does not fill in")
        elif re.match(r"posts?://", url):
            targets.append("http" + url.removeprefix("post"))
            draft.omit(f"the body for {masked(url)}", "the webhook now gets Pagehound's check result as JSON")
        else:
            targets.append(url)
    draft.set(notify=targets)


def _targets(watched: Watched) -> list[str]:
    def of_tags(mode: str) -> list[list[str]]:
        tags = (tag for tag in watched.tags if tag.notification_group_mode == mode and not tag.notification_muted)
        return [tag.notification_urls for tag in tags if tag.notification_urls]

    added, replacing = ([url for urls in of_tags(mode) for url in urls] for mode in ("add", "replace"))
    fallbacks = [*of_tags("fallback"), [] if added else watched.settings.application.notification_urls]
    return (replacing or watched.entry.notification_urls or fallbacks[0]) + added


def fill_restock(draft: Draft, watched: Watched, restock: Restock) -> None:
    """One of the two fields must be found, so that a page with neither is told at once."""
    has_price = bool(watched.entry.restock.get("price")) or restock.in_stock_processing == "off"
    fields = {
        "price": {"auto": "price", "optional": not has_price},
        "availability": {"auto": "availability", "optional": has_price},
    }
    stock = {"off": None, "all_changes": "changed(availability)"}.get(
        restock.in_stock_processing, f"changed(availability) and not availability in {_GONE}"
    )
    tests = [test for test in (stock, restock.follow_price_changes and _price_test(restock)) if test]
    draft.set(template={"fields": fields}, when=" or ".join(tests))
    for key in filter(watched.rules, _NOT_FOR_PRICES):
        draft.omit(key, "a price watch finds the price and the availability by itself")


def _price_test(restock: Restock) -> str:
    tests = ["changed(price)"]
    limits = (("<", restock.price_change_min), (">", restock.price_change_max))
    if outside := [f"price {sign} {limit:.12g}" for sign, limit in limits if limit]:
        tests.append(f"({' or '.join(outside)})")
    if percent := restock.price_change_threshold_percent:
        tests.append(f"(price rose by {percent:.12g}% or price fell by {percent:.12g}%)")
    return " and ".join(tests)
