"""A watch's `save` setting, and the name of the file that it writes."""

import re
from datetime import datetime
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from msgspec import Struct

from pagehound.errors import ConfigError, UsageError
from pagehound.export import FORMATS, Output, format_for
from pagehound.record import Layout, Record
from pagehound.rules.macros import Times, expand_dates
from pagehound.rules.spec import TemplateSpec

_VARIABLE = re.compile(r"\{([^{}]*)\}")
_NAMES = ("name", "host", "template")
_UNSAFE = re.compile(r'[\x00-\x1f\x7f/\\:*?"<>|%]|^[.~ ]|[. ]$')


class Save(Struct, frozen=True, kw_only=True, omit_defaults=True):
    file: str
    folder: str | None = None
    """What `file` is relative to."""
    format: str | None = None
    mode: Literal["append", "replace"] = "append"
    after: Literal["change", "check"] = "change"
    rows: Literal["all", "added", "changed"] | None = None
    template: TemplateSpec | str | None = None
    group: str | None = None
    exact: bool = False
    time: bool = False
    """Add the time of the check to each record."""

    @staticmethod
    def shorthand(value: object) -> dict[str, object]:
        return {"file": value}

    def __post_init__(self) -> None:
        any_time = Times.at(datetime.now().astimezone())
        for variable in _VARIABLE.findall(self.file):
            if variable not in _NAMES and ("%" not in variable or "%" in expand_dates(variable, any_time)):
                known = ", ".join(f"{{{name}}}" for name in _NAMES)
                raise ConfigError(f"{{{variable}}} is not known; use {known} or a date macro such as {{%Y}}", "file")
        if "\0" in self.file or self.file.endswith(("/", "\\")) or not self.file.strip():
            raise ConfigError("must name a file", "file")
        if self.format and self.format.lower() not in set(FORMATS) - {"table"}:
            choices = ", ".join(name for name in FORMATS if name != "table")
            raise ConfigError(f"{self.format!r} is not known; choose from {choices}", "format")
        try:
            _ = self.output
        except UsageError:
            raise ConfigError("its extension names no format; add one, such as `format: csv`", "file") from None

    @property
    def output(self) -> Output:
        return Output(self.format.lower() if self.format else format_for(Path(self.file)), self.group, self.exact)

    def path(self, variables: dict[str, str], times: Times) -> Path:
        """A variable's value can never add a folder or leave one."""

        def value(variable: re.Match[str]) -> str:
            text = variables[variable[1]] if variable[1] in _NAMES else expand_dates(variable[1], times)
            safe = _UNSAFE.sub(lambda sign: "%2E" if sign[0] == "." else quote(sign[0], safe=""), text)
            return safe or "_"

        return Path(self.folder or "", _VARIABLE.sub(value, str(Path(self.file).expanduser())))


class PendingSave(Struct):
    """What the outbox keeps for one save. Its target is the `Save`, so that a mended path applies to it."""

    variables: dict[str, str]
    times: Times
    layout: Layout
    records: list[Record]
    several_pages: bool
