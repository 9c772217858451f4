"""XML pages."""

import turbohtml
from turbohtml import Document

from pagehound.errors import PageError


def parse_xml(source: str) -> Document:
    try:
        return turbohtml.parse_xml(source.lstrip())
    except turbohtml.HTMLParseError as error:
        raise PageError("unreadable", f"the page is not well-formed XML ({error})") from None
