import pytest

from pagehound.page import Page
from pagehound.rules.template import Template
from pagehound.suggest.examples import learn
from pagehound.suggest.groups import suggest_groups

USERS = ["marlow", "tessa", "ivo", "dana", "finch"]
TEXTS = [
    "My pump has been making a noise since the winter, and the manual says nothing about it.",
    "Have you cleaned the filter? Mine did the same until I took the leaves out of it.",
    "It may also be the bearing, which is a cheap part that any dealer will have in stock.",
    "The filter was full of sand, so thank you both. It has been quiet for two days now.",
    "Good to hear. Put a net over the inlet in autumn and it should not happen to you again.",
]
TEASERS = "".join(
    f'<div class="teaser"><img src="/{n}.jpg"><h4><a href="/n/{n * 13}">Garden news, part {n}</a></h4>'
    f"<p>{f'What number {n} of our series tells about ponds. ' * 2}</p></div>"
    for n in range(5)
)


def byline(n):
    return f'<a href="/users/{USERS[n]}">{USERS[n]}</a> <span class="when">{n + 3} Mar 2021</span>'


def boxed(n):
    return f"""<div class="post" id="post_{812 + 7 * n}"><div class="head">{byline(n)}</div>
    <div class="post_body"><p>{TEXTS[n]}</p></div></div>"""


def table_rows(n):
    return f"""{"<table>" * (n == 0)}<tr><td><font><b>{USERS[n]}</b></font><td><font>{n + 3} Mar 2021</font>
    <tr><td colspan=2><font>{TEXTS[n]}</font><tr><td colspan=2><a href="reply?{n}">Reply</a>"""


def siblings(n):
    return f'<div class="hd"><b>{USERS[n]}</b> <i>{n + 3} Mar 2021</i></div><div class="txt">{TEXTS[n]}</div>'


def named_by_ids(n):
    subject = "<div><strong>Pump noise</strong></div>" * (n == 0)
    return f"""<table id="post{812 + 7 * n}"><tr><td>{byline(n)}
    <td>{subject}<div id="post_message_{812 + 7 * n}">{TEXTS[n]}</div></table>"""


def question_apart(n):
    if n == 0:
        return f'<div class="question"><p>Asked by {byline(n)}</p><div class="details"><p>{TEXTS[n]}</p></div></div>'
    return f'<div class="answer"><div class="who">{byline(n)}</div><div class="answer-text">{TEXTS[n]}</div></div>'


def unclosed_anchor(n):
    return boxed(n).replace('<div class="post_body">', '<a name="top"/><div class="post_body">')


def thread(post, count):
    posts = "".join(map(post, range(count)))
    return Page(
        f"<!doctype html><div><h1>Pump noise</h1>{posts}</table></div><div>{TEASERS}</div>", "https://f.example/"
    )


def texts(template, page):
    rows = next(iter(Template.from_dict(template).extract(page).groups.values()))
    return [row["text"] for row in rows]


@pytest.mark.parametrize("post", [boxed, table_rows, siblings, named_by_ids, question_apart, unclosed_anchor])
def test_the_posts_come_first_and_one_of_them_gives_them_all(post):
    page = thread(post, 5)
    assert texts({"groups": suggest_groups(page)}, page) == TEXTS
    assert texts(learn(page, [("text", TEXTS[0])]), page) == TEXTS
    assert texts(learn(page, [("text", TEXTS[2])]), page) == TEXTS


@pytest.mark.parametrize("count", [1, 2])
def test_the_group_of_a_new_thread_finds_the_later_replies(count):
    assert texts({"groups": suggest_groups(thread(boxed, count))}, thread(boxed, 5)) == TEXTS


DISCUSSIONS = "".join(
    f'<div class="more"><a href="/t/{n}"><h4>What to plant by a pond, part {n}</h4></a>{byline(n % 5)}'
    f"<p>{f'What number {n} of our series tells about ponds. ' * 3}</p></div>"
    for n in range(12)
)


@pytest.mark.parametrize("post", [boxed, question_apart])
@pytest.mark.parametrize("count", [2, 3])
def test_a_short_thread_comes_before_the_teasers_of_other_threads(post, count):
    posts = "".join(map(post, range(count)))
    page = Page(f"<title>Pump noise</title><div><h2>Pump noise</h2>{posts}</div><div>{DISCUSSIONS}</div>")
    assert texts({"groups": suggest_groups(page)}, page) == TEXTS[:count]
    assert texts(learn(page, [("text", TEXTS[1])]), page) == TEXTS[:count]


def test_on_a_forum_the_post_above_the_comments_is_the_first():
    posts = "".join(question_apart(n).replace("answer", "comment") for n in range(5))
    page = Page(f"<title>Pump noise | Garden Forum</title><h1>Pump noise</h1>{posts}")
    assert texts({"groups": suggest_groups(page)}, page) == TEXTS


def test_an_article_is_not_the_first_of_its_comments():
    page = thread(lambda n: question_apart(n).replace("answer", "comment"), 5)
    assert texts({"groups": suggest_groups(page)}, page) == TEXTS[1:]
