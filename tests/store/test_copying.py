import shutil
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import MetaData, inspect, select

import pagehound
from pagehound.store import database, migrations, tables
from pagehound.store.database import Database

LATER = """
from alembic import op
revision, down_revision = "9000", "{revision}"

def upgrade():
    op.execute("CREATE TABLE later (a integer)")
    op.execute("UPDATE watches SET name = 'upgraded'")
    {ending}
"""


def rows(location):
    with closing(Database(location)) as opened, opened.read() as connection:
        kept = [table for table in tables.metadata.sorted_tables if table not in tables.OF_THE_MOMENT]
        return {table.name: connection.execute(select(table).order_by(*table.primary_key)).all() for table in kept}


def schema(connection):
    if connection.dialect.name == "postgresql":
        indexes = "SELECT indexdef FROM pg_indexes WHERE schemaname = 'public' AND tablename <> 'alembic_version'"
    else:
        indexes = "SELECT sql FROM sqlite_master WHERE tbl_name <> 'alembic_version' AND sql NOT NULL"
    found = inspect(connection)
    names = sorted(set(found.get_table_names()) - {"alembic_version"})
    texts = connection.exec_driver_sql(indexes).scalars()
    return (
        {name: (repr(found.get_columns(name)), found.get_foreign_keys(name)) for name in names},
        sorted(sorted(line.strip(" ,\t") for line in text.splitlines()) for text in texts),
    )


def test_a_store_goes_to_postgres_and_back_whole(site, hook, cli, tmp_path, postgres_url):
    site["/"], site["/a"] = '<h1>One</h1><a href="/a">a</a><a href="/gone">b</a>', "<h1>Ä</h1>"
    hook.go_down()
    with pagehound.open() as hound:
        hound.add(site.url(), template=cli.file("t.yaml", "fields: {name: h1}"), notify=[hook.url], name="page")
        hound.add(site.url(), crawl=True, name="site")
        hound.check()
        hound.crawls.start(site.url(), name="crawl").wait()
        site["/"] = "<h1>Two</h1>"
        hound.check()
    cli("copy", postgres_url)
    cli("backup", "back.db", "--store", postgres_url)
    first = rows(tmp_path / "store.db")
    assert first == rows(postgres_url) == rows(tmp_path / "back.db")
    assert all(first[name] for name in ("changes", "outbox", "templates", "site_pages", "crawl_cells"))
    assert "not empty" in cli("copy", postgres_url, status=2).err
    site["/"] = "<h1>Three</h1>"
    with pagehound.open(postgres_url) as moved:
        moved.add(site.url("/a"))
        assert sorted(result.outcome for result in moved.check()) == ["changed", "changed", "first"]


@pytest.mark.parametrize("command", ["backup", "copy"])
def test_a_mistyped_store_is_not_copied(cli, command):
    assert "mnoday.db is empty" in cli(command, "new.db", "--store", "mnoday.db", status=2).err
    assert not (cli.folder / "new.db").exists()


def test_the_migrations_build_the_schema_of_the_tables(hound):
    with hound.database.write() as connection:
        created = schema(connection)
        (everything := MetaData()).reflect(connection)
        everything.drop_all(connection)
        migrations.migrate(connection, "head")
        assert schema(connection) == created
        hound.database.backend.mark(connection)
        assert hound.database.backend.revision(connection) == database.REVISION


@pytest.mark.parametrize("works", [True, False])
def test_an_upgrade_comes_after_a_backup_and_is_all_or_nothing(store, hound, tmp_path, monkeypatch, works):
    hound.add("http://127.0.0.1/", name="old")
    folder = shutil.copytree(Path(migrations.__file__).parent, tmp_path / "migrations")
    script = LATER.format(revision=database.REVISION, ending="" if works else "raise KeyboardInterrupt")
    (folder / "versions" / "9000_later.py").write_text(script)
    with monkeypatch.context() as newer:
        newer.setattr("pagehound.store.backend.data_folder", lambda: tmp_path / "data")
        newer.setattr(migrations, "__file__", str(folder / "__init__.py"))
        newer.setattr(database, "REVISION", "9000")
        if works:
            Database(store).close()
        else:
            with pytest.raises(KeyboardInterrupt):
                Database(store)
    with hound.database.read() as connection:
        assert inspect(connection).has_table("later") == works
    assert [status.name for status in hound.watches()] == ["upgraded" if works else "old"]
    (backup,) = tmp_path.rglob("*.backup")
    with pagehound.open(backup) as before:
        assert [status.name for status in before.watches()] == ["old"]
