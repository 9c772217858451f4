import io

import pytest

from pagehound.export import Output, write
from pagehound.record import Failure, Layout, Record, Search


@pytest.fixture(scope="session")
def written():
    def written(records, layout, name, width=None, colour=False, **options):
        stream = io.BytesIO()
        write(records, layout, Output(name, **options), stream, terminal_width=width, colour=colour)
        return stream.getvalue()

    return written


@pytest.fixture
def shop():
    return Layout(("title", "price"), {"offers": ("seller", "title")}, ("sale",))


@pytest.fixture
def lamp():
    return Record(
        "https://shop.example/lamp",
        200,
        {"title": ["Lamp", "Lampe"], "price": 19.9},
        {"offers": [{"seller": "ann", "title": "new"}, {"seller": "bo", "title": None}]},
        {"sale": Search(True, 2)},
    )


@pytest.fixture
def gone():
    return Record(
        "https://shop.example/gone",
        404,
        {"title": None, "price": None},
        {"offers": []},
        {"sale": None},
        error=Failure("status", "not found"),
    )
