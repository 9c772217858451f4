import pytest

from pagehound.page import Page
from pagehound.rules.template import Template
from pagehound.suggest.next_page import next_link

LAST = 12


def numbers(here, current="<span>{}</span>", link='<a href="?page={0}">{0}</a>'):
    shown = range(max(1, here - 2), min(LAST, here + 2) + 1)
    return " ".join((current if number == here else link).format(number) for number in shown)


def onward(here, link, dead=""):
    return link.format(f"?page={here + 1}") if here < LAST else dead


PAGERS = {
    "rel": lambda n: onward(n, '<a rel="next" href="{}">Onward</a>'),
    "head link": lambda n: onward(n, '<link rel="next" href="{}">'),
    "class": lambda n: onward(n, '<a class="next" href="{}"></a>', '<a class="next disabled" href="?page=1"></a>'),
    "wrapper's class": lambda n: onward(
        n, '<li class="next"><a href="{}">»</a></li>', '<li class="next"><a href="#">»</a></li>'
    ),
    "text": lambda n: numbers(n) + onward(n, ' <a href="{}">Next&nbsp;&gt;</a>', " Next &gt;"),
    "greyed text": lambda n: onward(
        n, '<li><a href="{}">Weiter</a></li>', '<li class="disabled"><a href="?page=13">Weiter</a></li>'
    ),
    "text with a count": lambda n: onward(n, f'<a href="{{}}">Next {30 - n} results</a>'),
    "tooltip": lambda n: onward(n, f'<a href="{{}}" title="Next Page - Results {n}1 to {n}9"><img src=a.gif></a>'),
    "image": lambda n: onward(n, '<a href="{}"><img src="go.gif" alt="Suivant"></a>'),
    "icon": lambda n: numbers(n) + onward(n, '<a href="{}"><i class="fa fa-angle-right"></i></a>'),
    "arrows": lambda n: numbers(n) + onward(n, '<a href="{}">›</a> <a href="?page=12">»</a>'),
    "older posts": lambda n: onward(n, '<a href="{}">← Older posts</a>') + f'<a href="?page={n - 1}">Newer →</a>',
    "unknown words": lambda n: onward(n, '<a href="{}">Eteenpäin tästä</a>') + f'<a href="?page={n - 1}">Taakse</a>',
    "font icon": lambda n: onward(n, '<a href="{}">Next \uf105</a>'),
    "script's address": lambda n: onward(n, '<a href="javascript:;" data-href="{}">Next</a>'),
    "button": lambda n: onward(n, '<button data-url="{}">Load more</button>'),
    "numbers": numbers,
    "linked numbers": lambda n: numbers(
        n, '<li class="active"><a href="#">{}</a></li>', '<li><a href="?page={0}">{0}</a></li>'
    ),
}
DECOYS = """<div class="carousel"><a class="next" href="/slide/2">›</a></div>
<p><a href="/thread/8">Next thread</a> <a href="/about"><i class="fa fa-angle-right"></i></a></p>"""


def page_at(number, pager):
    html = f'{DECOYS}<div class="pages">{pager(number)}</div>'
    return Page(html, f"https://example.org/list?page={number}")


def followed(selector, page):
    kind = "xpath" if selector.startswith(("/", "(")) else "css"
    rule = {kind: selector, "attr": "href", "limit": 1, "as": "url"}
    return Template.from_dict({"fields": {"next": rule}}).extract(page).fields["next"]


@pytest.mark.parametrize("start", [1, 6])
@pytest.mark.parametrize("style", PAGERS)
def test_the_selector_walks_the_list_and_stops_at_its_end(style, start):
    pager = PAGERS[style]
    link = next_link(page_at(start, pager))
    assert link.url == f"https://example.org/list?page={start + 1}"
    targets = [followed(link.css, page_at(number, pager)) for number in range(1, LAST + 1)]
    assert targets == [*(f"https://example.org/list?page={number}" for number in range(2, LAST + 1)), None]


@pytest.mark.parametrize("style", PAGERS)
def test_the_last_page_has_no_next_link(style):
    assert next_link(page_at(LAST, PAGERS[style])) is None


@pytest.mark.parametrize(
    "html",
    [
        "",
        '<a rel="next" href="/2027/lamps">Why lamps matter</a>',
        '<link rel="next" title="Why lamps matter" href="/2027/lamps">',
        '<a href="javascript:more()">Next</a>',
        '<a href="/shop">More</a>',
        '<p>Posts: 1 <a href="/replies">2</a></p>',
        "".join(f'<p>Story <a href="/story/{name}">weiter</a></p>' for name in "abc"),
    ],
)
def test_other_links_are_not_taken_for_a_next_page(html):
    assert next_link(Page(html, "https://example.org/2027/desks")) is None


def test_a_link_with_a_cursor_needs_no_page_number():
    page = Page('<base href="/all/"><a href="?after=x9">Next page</a>', "https://example.org/")
    assert next_link(page).url == "https://example.org/all/?after=x9"


def test_numbers_in_a_nameless_paragraph_are_followed():
    def page(number):
        return Page(f"<h1>2027</h1><p>{numbers(number)}</p>", f"https://example.org/?page={number}")

    selector = next_link(page(1)).css
    assert followed(selector, page(5)) == "https://example.org/?page=6"
    assert followed(selector, page(LAST)) is None


def test_a_saved_page_gives_the_link_as_written():
    assert next_link(Page('<a href="page2.html">Next</a>')).url == "page2.html"


def test_json_has_no_next_link():
    assert next_link(Page('{"next": "/2"}', content_type="application/json")) is None
