"""A crawl's cells get a single number as their key, and their folded texts lose each NUL."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
KEPT = "kind, size, present, low, high, rank, earliest, latest, texts, folded"


def upgrade() -> None:
    connection = op.get_bind()
    op.rename_table("crawl_cells", "old_cells")
    if connection.dialect.name == "postgresql":
        op.execute("ALTER INDEX crawl_cells_pkey RENAME TO old_cells_pkey")
    op.create_table(
        "crawl_columns",
        sa.Column("id", ID, primary_key=True),
        sa.Column("crawl_id", ID, sa.ForeignKey("crawls.id", ondelete="CASCADE"), nullable=False),
        sa.Column("part", sa.Integer(), nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sqlite_autoincrement=True,
    )
    cells = op.create_table(
        "crawl_cells",
        sa.Column("number", ID, primary_key=True, autoincrement=False),
        sa.Column("kind", sa.Integer(), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("present", sa.Boolean(), nullable=False),
        sa.Column("low", sa.Double()),
        sa.Column("high", sa.Double()),
        sa.Column("rank", sa.Double()),
        sa.Column("earliest", sa.LargeBinary()),
        sa.Column("latest", sa.LargeBinary()),
        sa.Column("texts", sa.LargeBinary(), nullable=False),
        sa.Column("folded", sa.LargeBinary()),
    )
    op.execute("INSERT INTO crawl_columns (crawl_id, part, name) SELECT DISTINCT crawl_id, part, name FROM old_cells")
    op.execute(
        f"INSERT INTO crawl_cells SELECT id * 4294967296 + page, {KEPT} "
        "FROM crawl_columns JOIN old_cells USING (crawl_id, part, name)"
    )
    op.drop_table("old_cells")
    folded = sa.select(cells.c.number, sa.func.coalesce(cells.c.folded, cells.c.texts))
    with connection.execute(folded, execution_options={"yield_per": 1000}) as rows:
        mended = [(number, text.replace(b"\0", b"\t")) for number, text in rows if b"\0" in text]
    for number, text in mended:
        connection.execute(cells.update().where(cells.c.number == number).values(folded=text))
