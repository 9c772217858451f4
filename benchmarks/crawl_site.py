"""A site of any size made of real pages, in which each copy has its own text and links."""

import random
import re

import turbohtml

_MARK = "@@pagehound@@"
_MENU = 60
_CHILDREN = 10


def build_site(data, folder, pages, *, small=False):
    """Write /index.html and /p/1.html to /p/<pages - 1>.html. `small` takes only the smallest quarter of the pages.

    Every link of a real page is kept as a link, but leads into this site: two in three to a menu that all pages
    share, and the rest to any page. So nothing in it leads to a live host.
    """
    bodies = sorted((path.read_bytes() for path in sorted((data / "pages").iterdir())), key=len)
    moulds = [mould for body in bodies[: len(bodies) // 4 if small else None] if (mould := _mould(body))]
    chance = random.Random(1)
    chance.shuffle(moulds)
    (folder / "p").mkdir(parents=True)
    for number in range(pages):
        pieces = moulds[number % len(moulds)]
        filled = [pieces[0]]
        for kind, piece in zip(pieces[1::2], pieces[2::2], strict=True):
            filled += [_filling(kind, number, pages, chance), piece]
        (folder / _path(number)[1:]).write_text("".join(filled), encoding="utf-8")


def _path(number):
    return f"/p/{number}.html" if number else "/index.html"


def _filling(kind, number, pages, chance):
    if kind == "link":
        return _path(chance.randrange(min(_MENU, pages) if chance.random() < 2 / 3 else pages))
    if kind == "title":
        return f" {number}"
    children = range(number * _CHILDREN + 1, min(number * _CHILDREN + _CHILDREN + 1, pages))
    links = "".join(f'<a href="{_path(child)}">Page {child}</a> ' for child in children)
    return f"<p>Copy {number}, lot {chance.getrandbits(64):x}. {links}</p>"


def _mould(body):
    """A page's HTML, split around the places that each copy fills in."""
    try:
        tree = turbohtml.parse(body.decode(), scripting=True)
    except UnicodeDecodeError:
        tree = turbohtml.parse(body, detect_encoding=True, scripting=True)
    tree.remove("base,area,frame,iframe,noscript,template,link:not([rel=stylesheet]),meta[http-equiv],meta[charset]")
    content, title = tree.select_one("body"), tree.select_one("title")
    if content is None:
        return None
    for link in tree.select("a[href]"):
        link.attrs["href"] = f"{_MARK}link{_MARK}"
    if title:
        title.append(turbohtml.Text(f"{_MARK}title{_MARK}"))
    content.insert(0, turbohtml.Text(f"{_MARK}text{_MARK}"))
    return re.split(f"{_MARK}(link|title|text){_MARK}", tree.html)
