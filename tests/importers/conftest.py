import pytest

from pagehound.hound import Hound


@pytest.fixture
def hound():
    with Hound() as opened:
        yield opened
