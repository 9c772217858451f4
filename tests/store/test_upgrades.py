"""A store of each earlier revision opens whole."""

import json

import pytest
from sqlalchemy import MetaData, select
from support.crawling import links
from support.site import Reply

import pagehound
from pagehound.store import migrations, tables
from pagehound.store.crawl_cells import RUN

RULES = {"fields": {"word": {"json": "$.word", "limit": 1}, "price": {"json": "$.price", "limit": 1}}}
VIEWS = [('word contains "b"', None), ("price > 1", "-price"), ("broken or duplicate_title", "url"), (None, "word")]


def back_to_0001(connection):
    """The same rows in the first schema, where a cell's key was its crawl, part, name and page."""
    rows = {table.name: connection.execute(select(table)).mappings().all() for table in tables.metadata.sorted_tables}
    columns = {row["id"]: row for row in rows.pop("crawl_columns")}
    rows["crawl_cells"] = [
        {**cell, **columns[cell["number"] // RUN], "page": cell["number"] % RUN}
        | ({"folded": None} if b"\0" in cell["texts"] else {})
        for cell in rows["crawl_cells"]
    ]
    (now := MetaData()).reflect(connection)
    now.drop_all(connection)
    migrations.migrate(connection, "0001")
    (then := MetaData()).reflect(connection)
    for table in then.sorted_tables:
        for row in rows.get(table.name, ()):
            connection.execute(table.insert(), {name: row[name] for name in table.columns.keys()})  # noqa: SIM118


def answers(hound):
    return [list(hound.crawls.results(name).records(*view)) for name in ("one", "two") for view in VIEWS]


@pytest.fixture(autouse=True)
def backups_stay_here(monkeypatch, tmp_path):
    monkeypatch.setattr("pagehound.store.backend.data_folder", lambda: tmp_path / "data")


def test_the_crawls_of_0001_filter_and_sort_as_before(site, store, hound, cli):
    site["/"] = links("/1", "/2", "/3", "/gone")
    for number, word in enumerate(["a\0b", "B", "c"], 1):
        site[f"/{number}"] = Reply(json.dumps({"word": word, "price": number}), content_type="application/json")
    hound.crawls.start(site.url(), RULES, name="one").wait()
    hound.crawls.start(site.url(), RULES, name="two", max_pages=3).wait()
    before = answers(hound)
    assert [len(records) for records in before[:4]] == [2, 2, 1, 5]
    with hound.database.write() as connection:
        back_to_0001(connection)
        hound.database.backend.mark(connection)
    assert ".0001.backup" in cli("results", "--store", store).err
    assert "upgraded" not in cli("results", "--store", store).err
    with pagehound.open(store) as upgraded:
        assert answers(upgraded) == before
        upgraded.crawls.resume("two", max_pages=10).wait()
        assert upgraded.crawls.results("two").slice("price > 1").total == 2
