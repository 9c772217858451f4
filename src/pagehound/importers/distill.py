"""Distill's JSON export. `config` and `schedule` are JSON again, inside strings."""

from typing import Any

from msgspec import Struct

from pagehound.importers.draft import NEVER_RUN, Draft, Source, interval, parse_json, shaped
from pagehound.importers.selectors import Selector
from pagehound.importers.sieve import Sieve

NOTE = "Distill's actions and paused states are not read. The watches run, and tell nobody until you set `notify`."


class _Field(Struct):
    type: str = "text"
    name: str = ""


class _Rule(Struct):
    type: str = "css"
    expr: str = ""
    fields: list[_Field] = []


class _Frame(Struct):
    index: int = 0
    includes: list[_Rule] = []
    excludes: list[_Rule] = []


class _Selection(Struct):
    frames: list[_Frame] = []
    dynamic: bool = False


class _Config(Struct, rename="camel"):
    selections: list[_Selection] = []
    data_attr: str = "text"
    regexp: Any = None


class _Schedule(Struct):
    type: str = "INTERVAL"
    params: dict[str, Any] = {}


class _Monitor(Struct):
    uri: str = ""
    name: str = ""
    tags: list[str] = []
    config: Any = {}
    schedule: Any = {}
    rule: Any = None


def read_distill(monitors: list[Any]) -> Source:
    return Source("Distill", map(_draft, monitors), (NOTE,))


def _draft(data: object) -> Draft:
    draft = Draft()
    with draft.or_skipped():
        monitor = shaped(data, _Monitor)
        draft.url, draft.title = monitor.uri, monitor.name
        draft.set(tags=monitor.tags)
        _schedule(draft, _inner(monitor.schedule, _Schedule))
        _filters(Sieve(draft), _inner(monitor.config, _Config))
        if monitor.rule:
            draft.omit("conditions", "they are not read; every change raises an alert until you set `when`")
    return draft


def _inner[T](value: object, kind: type[T]) -> T:
    return shaped(parse_json(value) if isinstance(value, str) else value, kind)


def _schedule(draft: Draft, schedule: _Schedule) -> None:
    seconds = schedule.params.get("interval")
    if schedule.type == "INTERVAL" and isinstance(seconds, int | float):
        draft.set(every=interval(seconds))
    elif schedule.type != "INTERVAL" or schedule.params:
        draft.omit(f"schedule {schedule.type}", "only a fixed interval is read; the watch runs every hour")


def _filters(sieve: Sieve, config: _Config) -> None:
    frames = [frame for selection in config.selections for frame in selection.frames]
    includes = [rule for frame in frames for rule in frame.includes]
    sieve.draft.set(render=any(selection.dynamic for selection in config.selections))
    sieve.source = config.data_attr != "text" or any(each.type != "text" for rule in includes for each in rule.fields)
    if any(frame.index and frame.includes for frame in frames):
        sieve.draft.hold("a selection inside a frame", "it needs the frame's own URL")
    if any(rule.type not in ("css", "xpath") for rule in includes):
        sieve.widen("a JavaScript selector", NEVER_RUN, source=True)
    sieve.select("selector", [_selector(rule) for rule in includes if rule.type in ("css", "xpath")])
    for rule in (rule for frame in frames for rule in frame.excludes):
        if rule.type not in ("css", "xpath"):
            sieve.lose("a JavaScript exclusion", NEVER_RUN)
        elif any(selector.is_positional for selector in sieve.selection):
            sieve.lose(f"exclusion {rule.expr}", "removing elements would shift what the selector counts")
        else:
            sieve.removed.append(("exclusion", _selector(rule)))
    if config.regexp.get("expr") if isinstance(config.regexp, dict) else config.regexp:
        sieve.lose("regexp", "it is written for JavaScript and for Distill's own text")
    sieve.finish()


def _selector(rule: _Rule) -> Selector:
    return Selector("xpath" if rule.type == "xpath" else "css", rule.expr)
