"""A template as users write it: the one model for YAML, the command line and Python."""

from typing import Literal

from msgspec import Struct, field

from pagehound.errors import ConfigError

Auto = Literal["price", "currency", "availability", "title", "author", "published"]
Conversion = Literal["number", "price", "date", "url"]


def _given(spec: Struct, *keys: str) -> list[str]:
    """Those of `keys` that are set. More than one is an error."""
    given = [key for key in keys if getattr(spec, key) is not None]
    if len(given) > 1:
        raise ConfigError(f"has both `{given[0]}` and `{given[1]}`; keep one", given[1])
    return given


def _check_limit(limit: int | str | None) -> None:
    if isinstance(limit, int) and limit < 1:
        raise ConfigError("must be 1 or more, or `all`", "limit")


class FieldSpec(Struct, frozen=True, kw_only=True, omit_defaults=True):
    css: str | None = None
    xpath: str | None = None
    regex: str | None = None
    json: str | None = None
    pattern: str | None = None
    auto: Auto | None = None
    message: str | None = None
    keep: Literal["text", "lines", "html", "inner_html"] = "text"
    attr: str | None = None
    limit: int | Literal["all"] | None = None
    as_: Conversion | None = field(default=None, name="as")
    locale: str | None = None
    optional: bool = False

    @staticmethod
    def shorthand(value: object) -> dict[str, object]:
        if value is None or isinstance(value, list):
            raise ConfigError("needs a selector; in YAML, put quotes around one that starts with # or [")
        return {"css": value}

    @property
    def kind(self) -> str | None:
        """The key that finds the matches. None inside a group, for the row itself."""
        return next(iter(_given(self, "css", "xpath", "regex", "json", "pattern", "auto")), None)

    def __post_init__(self) -> None:
        _check_limit(self.limit)
        if self.kind not in ("css", "xpath", None) and (self.attr or self.keep != "text"):
            key = "attr" if self.attr else "keep"
            raise ConfigError(f"applies to elements, which a {self.kind} rule does not give", key)
        if self.attr and self.keep != "text":
            raise ConfigError("has both `attr` and `keep`; keep one", "keep")
        if self.message is not None and self.kind not in ("pattern", None):
            raise ConfigError("needs a `pattern` to take its parameters from", "message")


class GroupSpec(Struct, frozen=True, kw_only=True, omit_defaults=True):
    css: str | None = None
    xpath: str | None = None
    json: str | None = None
    pattern: str | None = None
    key: str | None = None
    limit: int | Literal["all"] | None = None
    optional: bool = False
    fields: dict[str, FieldSpec]

    @property
    def kind(self) -> str:
        if given := _given(self, "css", "xpath", "json", "pattern"):
            return given[0]
        raise ConfigError("needs one of `css`, `xpath`, `json` or `pattern` to find its rows")

    def __post_init__(self) -> None:
        _check_limit(self.limit)
        if not self.fields:
            raise ConfigError(f"needs at least one field to read from each {self.kind} match", "fields")
        if self.key is not None and self.key not in self.fields:
            raise ConfigError(f"must name one of the group's fields: {', '.join(self.fields)}", "key")


class SearchSpec(Struct, frozen=True, kw_only=True, omit_defaults=True):
    contains: str | None = None
    lacks: str | None = None
    in_: Literal["text", "html"] = field(default="text", name="in")
    regex: bool = False
    case: bool = False

    @staticmethod
    def shorthand(value: object) -> dict[str, object]:
        return {"contains": value}

    @property
    def phrase(self) -> str:
        return self.contains or self.lacks or ""

    def __post_init__(self) -> None:
        if not _given(self, "contains", "lacks") or not self.phrase.strip():
            raise ConfigError("needs `contains` or `lacks`, with the text to look for")


class TemplateSpec(Struct, frozen=True, kw_only=True, omit_defaults=True):
    fields: dict[str, FieldSpec] = {}
    groups: dict[str, GroupSpec] = {}
    searches: dict[str, SearchSpec] = {}
    remove: tuple[str, ...] = ()
    changes: Literal["text", "html"] | None = None
    noscript: bool = False
    locale: str | None = None
    rule_timeout: float = 5.0

    def __post_init__(self) -> None:
        if not 0 < self.rule_timeout <= 3600:
            raise ConfigError("must be more than 0 and at most 3600 seconds", "rule_timeout")
        sections: dict[str, str] = {}
        for section in ("fields", "groups", "searches"):
            for name in getattr(self, section):
                if not name.strip():
                    raise ConfigError("a rule needs a name", section)
                if sections.setdefault(name, section) != section:
                    raise ConfigError(f"this name is taken in `{sections[name]}`; rename one", section, name)
