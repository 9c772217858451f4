"""Which sites are set aside: the methods are tuned on the others, and scored on both."""

import hashlib
import json
from urllib.parse import urlsplit

_SECOND_LEVELS = ("co", "com", "org", "net", "gov", "ac", "edu", "or", "ne")


def is_held_out(site: str) -> bool:
    """True for a fixed third of all site names."""
    return int.from_bytes(hashlib.sha256(site.encode()).digest()[:8]) % 3 == 0


def site_of(url: str) -> str:
    """The name that a site's subdomains and country editions share: `ikea` for www.ikea.co.uk."""
    labels = (urlsplit(url if "//" in url else f"//{url}").hostname or url).split(".")
    if len(labels) > 2 and labels[-2] in _SECOND_LEVELS:
        return labels[-3]
    return labels[-2] if len(labels) > 1 else labels[0]


def page_sites(data) -> dict[str, str]:
    """The site of each page in pages.json. A page with no URL goes by its file name."""
    pages = json.loads((data / "pages.json").read_text(encoding="utf-8"))
    return {name: site_of(page["url"] or _site_in(name)) for name, page in pages.items()}


def _site_in(file_name: str) -> str:
    """`nytimes` for set-nytimes-3.html."""
    return file_name.removesuffix(".html").split("-")[1]
