"""Filling in each `${NAME}` of the fetch settings."""

from typing import Any

import msgspec

from pagehound.config.secrets import expand, expand_url
from pagehound.fetch.options import FetchOptions


def expanded(options: FetchOptions) -> FetchOptions:
    if b"${" not in msgspec.json.encode(options):
        return options

    def fill(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: expand_url(item) if key in ("proxy", "open") else fill(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [fill(item) for item in value]
        return expand(value) if isinstance(value, str) else value

    return msgspec.convert(fill(msgspec.to_builtins(options)), FetchOptions)
