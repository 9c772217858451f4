"""The parts of changedetection.io's files that an import reads. A tag has the keys of a watch."""

from typing import Any

from msgspec import Struct, field


class Duration(Struct):
    weeks: float = 0
    days: float = 0
    hours: float = 0
    minutes: float = 0
    seconds: float = 0

    @property
    def total(self) -> float:
        return (((self.weeks * 7 + self.days) * 24 + self.hours) * 60 + self.minutes) * 60 + self.seconds


class Day(Struct):
    enabled: bool = False
    start_time: str = "00:00"
    duration: Duration = field(default_factory=Duration)


class Timing(Struct, kw_only=True):
    time_between_check: Duration = field(default_factory=Duration)
    minutes_between_check: float = 0
    time_schedule_limit: dict[str, Any] = {}

    @property
    def seconds(self) -> float:
        return self.time_between_check.total or self.minutes_between_check * 60


class BrowserStep(Struct):
    operation: str = "Choose one"
    selector: str = ""
    optional_value: str = ""


class Restock(Struct):
    in_stock_processing: str = "in_stock_only"
    follow_price_changes: bool = True
    price_change_min: float = 0
    price_change_max: float = 0
    price_change_threshold_percent: float = 0


class Entry(Timing, kw_only=True):
    url: str = ""
    title: str = ""
    tag: str = ""
    tags: list[str] = []
    paused: bool = False
    processor: str = "text_json_diff"
    history: dict[str, str] = {}
    time_between_check_use_default: bool = False

    method: str = "GET"
    body: str = ""
    headers: dict[str, str | int] = {}
    proxy: str = ""
    fetch_backend: str = "system"
    browser_steps: list[BrowserStep] = []
    webdriver_js_execute_code: str = ""
    ignore_status_codes: bool = False

    css_filter: str = ""
    include_filters: list[str] = []
    subtractive_selectors: list[str] = []
    ignore_text: list[str] = []
    extract_text: list[str] = []
    extract_lines_containing: list[str] = []
    sort_text_alphabetically: bool = False
    remove_duplicate_lines: bool = False
    render_anchor_tag_content: bool | None = None
    track_ldjson_price_data: str = ""

    trigger_text: list[str] = []
    text_should_not_be_present: list[str] = []
    conditions: list[dict[str, Any]] = []
    check_unique_lines: bool = False
    filter_text_added: bool = True
    filter_text_removed: bool = True
    filter_text_replaced: bool = True
    llm_intent: str = ""

    restock: dict[str, Any] = {}
    restock_settings: Restock | None = None
    processor_config_restock_diff: Restock | None = None

    notification_urls: list[str] = []
    notification_muted: bool = False

    overrides_watch: bool = False
    url_match_pattern: str = ""
    notification_group_mode: str = "fallback"
    fetch_backend_group_mode: str = "off"
    proxy_group_mode: str = "off"
    time_between_check_group_mode: str = "off"


class Proxy(Struct):
    proxy_name: str = ""
    proxy_url: str = ""


class Requests(Timing, kw_only=True):
    timeout: float = 0
    jitter_seconds: float = 0
    proxy: str = ""
    extra_proxies: list[Proxy] = []
    default_ua: dict[str, str] = {}


class Application(Struct):
    tags: dict[str, Any] = {}
    fetch_backend: str = "html_requests"
    global_ignore_text: list[str] = []
    global_subtractive_selectors: list[str] = []
    render_anchor_tag_content: bool = False
    notification_urls: list[str] = []
    all_paused: bool = False
    all_muted: bool = False
    scheduler_timezone_default: str = ""
    timezone: str = ""


class Settings(Struct):
    headers: dict[str, str | int] = {}
    requests: Requests = field(default_factory=Requests)
    application: Application = field(default_factory=Application)


class Watched(Struct):
    """A watch with all that bears on it."""

    entry: Entry
    tags: list[Entry]
    settings: Settings

    def rules(self, key: str) -> list[str]:
        """Its own, its tags' and the global ones."""
        given = [rule for holder in (self.entry, *self.tags) for rule in getattr(holder, key)]
        given += getattr(self.settings.application, f"global_{key}", ())
        return list(dict.fromkeys(rule.strip() for rule in given if rule.strip()))

    def decider(self, key: str, has_own: bool) -> Entry | None:
        """The watch or the tag whose setting counts, or None if the global one does."""
        modes = {getattr(tag, f"{key}_group_mode"): tag for tag in reversed(self.tags)}
        return modes.get("replace") or (self.entry if has_own else modes.get("fallback"))
