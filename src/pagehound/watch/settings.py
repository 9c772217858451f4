"""A watch as users write it."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import msgspec

from pagehound.compare.ignore import Ignore
from pagehound.config.typed import normal_key, read
from pagehound.crawler.settings import CrawlSettings
from pagehound.deliver.save import Save
from pagehound.errors import ConfigError, under
from pagehound.fetch.options import FetchOptions
from pagehound.rules.spec import TemplateSpec
from pagehound.watch.schedule import Schedule, parse_duration

MAX_NAME = 200
Settings = dict[str, Any]
"""The keys that were given for a watch or a tag, as JSON holds them."""


class Watch(FetchOptions, frozen=True, kw_only=True, omit_defaults=True):
    name: str = ""
    url: str = ""
    template: TemplateSpec | str | None = None
    """The rules themselves, or the file or name of a shared template."""
    every: str = "1h"
    timezone: str | None = None
    active: str | None = None
    jitter: str | None = None
    when: str | None = None
    notify: tuple[str, ...] = ()
    secret: str | None = None
    digest: str | None = None
    damp: bool = False
    ignore: Ignore = Ignore()
    next: str | None = None
    crawl: bool | CrawlSettings = False
    save: tuple[Save, ...] = ()
    keep: int | str | None = None
    tags: tuple[str, ...] = ()
    paused: bool = False

    @property
    def schedule(self) -> Schedule:
        return schedule_of(self.every, self.timezone, self.active, self.jitter)

    @property
    def retention(self) -> tuple[int | None, float | None]:
        """How many changes to keep, or for how many seconds."""
        if isinstance(self.keep, str) and not self.keep.isdecimal():
            with under("keep"):
                return None, parse_duration(self.keep)
        if self.keep is not None and int(self.keep) < 1:
            raise ConfigError("must be 1 or more changes, or a time such as 90d", "keep")
        return None if self.keep is None else int(self.keep), None


@lru_cache(maxsize=1024)
def schedule_of(every: str, timezone: str | None, active: str | None = None, jitter: str | None = None) -> Schedule:
    return Schedule(every, timezone=timezone, active=active, jitter=jitter)


def read_settings(data: object) -> Settings:
    """Check each key's type, and keep the keys that were given: a default would hide a tag's setting."""
    if isinstance(data, str):
        data = {"url": data}
    keys = [normal_key(key) for key in data] if isinstance(data, Mapping) else []
    if rules := next((key for key in keys if key in TemplateSpec.__struct_fields__), None):
        raise ConfigError("belongs in the watch's `template:`; indent it below that key", rules)
    watch = read(data, Watch)
    settings: Settings = msgspec.json.decode(msgspec.json.encode({key: getattr(watch, key) for key in keys}))
    return settings


def with_tags(own: Settings, tags: Mapping[str, Settings]) -> Settings:
    """A watch's own settings win over its tags', but alerts go to the `notify` of them all."""
    layers = [*(tags[tag] for tag in own.get("tags", ()) if tag in tags), own]
    if len(layers) == 1:
        return own
    merged = {key: value for layer in layers for key, value in layer.items()}
    return merged | {"notify": list(dict.fromkeys(url for layer in layers for url in layer.get("notify", ())))}


def shown_url(url: str) -> str:
    """Without a password that is written out in it."""
    return re.sub(r"^([^/]*//[^/:@]*:)(?!\$\{\w+\}@)[^/]*@", r"\1***@", url)


def check_name(name: str) -> None:
    if not name.strip() or len(name) > MAX_NAME or not name.isprintable():
        raise ConfigError(f"must be 1 to {MAX_NAME} printable characters", "name")


def name_from(url: str) -> str:
    """`https://www.shop.example/lamps/desk?x=1` gives `shop.example-lamps-desk`."""
    host, _, path = re.split(r"[?#]", url.partition("://")[2] or url)[0].partition("/")
    host = host.rpartition("@")[2].removeprefix("www.").rpartition(":")[0] or host.rpartition("@")[2]
    path = re.sub(r"\.(html?|php|aspx?)$", "", path)
    return re.sub(r"[^\w.]+", "-", f"{host.removeprefix('www.')}/{path}").strip("-.")[:60] or "watch"
