"""A difference, written out with its changes marked."""

import re
from typing import Literal

from turbohtml import escape

from pagehound.compare.text import Span

# Marks hug their words and never cross a line, so that each line can be read or cut out alone.
_RUN = re.compile(r"\S(?:[^\n]*\S)?")


def highlight(spans: list[Span], style: Literal["text", "html"]) -> str:
    """The new text with `[change]` around what was added, or HTML with `<mark>` and a paragraph per line."""
    shown = [span for span in spans if span.kind != "removed"]
    if style == "text":
        return "".join(_marked(span.kind, span.text, "[change]", "[/change]") for span in shown)
    html = "".join(_marked(span.kind, escape(span.text), "<mark>", "</mark>") for span in shown)
    return "\n".join(f"<p>{line}</p>" for line in html.split("\n") if line)


def inline(spans: list[Span]) -> str:
    """Both texts in one, as in `Price: [-19.90-]{+17.50+} EUR`."""
    return "".join(
        _marked(span.kind, span.text, *(("[-", "-]") if span.kind == "removed" else ("{+", "+}"))) for span in spans
    )


def _marked(kind: str, text: str, opening: str, closing: str) -> str:
    return text if kind == "same" else _RUN.sub(lambda run: opening + run[0] + closing, text)
