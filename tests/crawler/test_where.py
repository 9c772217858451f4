"""The database answers a condition exactly as `Condition.holds` does."""

import json
import random

import pytest
from hypothesis import HealthCheck, example, given, reject, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from support.crawling import links
from support.site import Reply, Site

import pagehound
from pagehound.compare.condition import Condition
from pagehound.crawler.audit import audit
from pagehound.crawler.checks import CHECKS
from pagehound.errors import ConfigError
from pagehound.store import crawl_columns

TEXTS = ["", "a", "A  b", "ß", "5", "$5.00", "free", "1.199,00 €", "7 of 9", "2027-03-07", "2026-01-01T10:00", "true"]
VALUES = [*TEXTS, "x" * 70 + " $3", "a\0b", 0, 5, 5.0, -2.5, 19.9, 17.9, 2**60, True, False, None, {"k": 1}]
TEMPLATE = {
    "fields": {
        "one": {"json": "$.one", "limit": 1},
        "two": {"json": "$.two", "limit": 1},
        "many": {"json": "$.many[*]"},
    },
    "groups": {"rows": {"json": "$.rows[*]", "fields": {"a": {"json": "$.a", "limit": 1}, "b": {"json": "$.b[*]"}}}},
    "searches": {"found": {"contains": "free"}},
}


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def location(request, tmp_path_factory):
    if request.param == "sqlite":
        yield tmp_path_factory.mktemp("where") / "store.db"
    else:
        with request.getfixturevalue("postgres").database() as url:
            yield url


@pytest.fixture(scope="module")
def results(location, pool):
    chance = random.Random(1)

    def some():
        return chance.choices(
            chance.choice([TEXTS, VALUES, [0, 5, 19.9], ["a"], ["5", "$2.50", "1.199,00 €"]]),
            k=chance.choice([0, 1, 2, 3, 10]),
        )

    with Site() as site, pagehound.open(location) as hound:
        site["/"] = links("/gone", *(f"/{number}" for number in range(120)))
        for number in range(120):
            rows = [{"a": chance.choice(VALUES), "b": some()} for _ in range(chance.randrange(3))]
            page = {"one": VALUES[number % len(VALUES)], "two": chance.choice(VALUES), "many": some(), "rows": rows}
            site[f"/{number}"] = Reply(json.dumps(page), content_type="application/json")
        hound.crawls.start(site.url("/"), TEMPLATE, name="site", pool=pool).wait()
        yield hound.crawls.results("site")


names = st.sampled_from(
    ["one", "two", "many", "rows.a", "rows.b"] * 3 + ["found", "status", "error", "url", "depth", "broken", "checks"]
)
constants = st.sampled_from([*(f'"{text}"' for text in TEXTS), "0", "2", "5", "-2.5", "19.9", "404", "true", "false"])
counts = st.one_of(names, st.just("rows")).map("count({})".format)
atoms = st.one_of(names, constants, counts)
operands = st.one_of(atoms, st.builds("{} {} {}".format, names, st.sampled_from("+-*/"), atoms))
relations = st.sampled_from(["==", "!=", "<", "<=", ">", ">=", "contains"])
patterns = st.sampled_from(["^a$", "ab?", "5|9", r"\d", "(?i)^a b", "^$", "7 of", "tru"])
tests = st.one_of(
    names,
    st.builds("{} {} {}".format, names, relations, constants),
    st.builds("{} {} {}".format, names, relations, names),
    st.builds("{} {} {}".format, operands, relations, operands),
    st.builds('{} matches "{}"'.format, operands, patterns),
)
conditions = st.recursive(
    tests,
    lambda inner: st.one_of(
        st.builds("({} {} {})".format, inner, st.sampled_from(["and", "or"]), inner),
        inner.map("not {}".format),
        inner.map("any({})".format),
    ),
    max_leaves=3,
)


@pytest.mark.parametrize("pages_for_a_core", [10, crawl_columns.PAGES_FOR_A_CORE])
def test_sql_agrees_with_the_evaluator(results, monkeypatch, pages_for_a_core):
    monkeypatch.setattr(crawl_columns, "PAGES_FOR_A_CORE", pages_for_a_core)
    layout, records = replace(results.layout, extra=(*results.layout.extra, *CHECKS)), list(results.records())
    for record in records:
        record.extra |= {name: name in record.extra["checks"] for name in CHECKS}

    @settings(max_examples=300, suppress_health_check=list(HealthCheck))
    @given(conditions)
    @example('one contains "b"')
    @example('many contains "*" or many contains "?" or many contains "[a]" or many contains "\ufffd"')
    @example("many < 3")
    @example("any(one or rows.a)")
    @example("any(rows.a == 5 and rows.b > 1)")
    def agree(source):
        try:
            condition = Condition(source, layout, watch=False)
        except ConfigError:
            reject()
        expected = [record.url for record in records if condition.holds(record)]
        assert [record.url for record in results.records(source)] == expected, source

    agree()


@pytest.mark.parametrize("where", [None, "found", "not broken and two != 5", "one == 5"])
@pytest.mark.parametrize("sort", [None, "one", "-two", "rows"])
def test_slices_join_up_to_the_whole(results, where, sort):
    whole = [record.url for record in results.records(where, sort)]
    slices = [results.slice(where, sort, offset, 7) for offset in range(0, len(whole) + 7, 7)]
    assert [record.url for each in slices for record in each.records] == whole
    assert {each.total for each in slices} == {len(whole)}
    assert sorted(whole) == sorted(record.url for record in results.records(where))


def test_checks_that_are_run_again_meanwhile_do_not_change_an_answer(results, location, monkeypatch):
    expected, sift = results.slice("inlinks > 0").total, crawl_columns.Columns.sift

    def sift_after_audit(*arguments):
        with pagehound.open(location) as other, other.database.write() as connection:
            audit(connection, results.crawl.row.id, True)
        return sift(*arguments)

    monkeypatch.setattr(crawl_columns, "PAGES_FOR_A_CORE", 10)
    monkeypatch.setattr(crawl_columns.Columns, "sift", sift_after_audit)
    assert results.slice("inlinks > 0").total == expected > 100
