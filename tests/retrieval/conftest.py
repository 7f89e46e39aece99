from contextlib import closing

import pytest

from evoskill.settings import Settings
from evoskill.store.store import Store


@pytest.fixture
def store():
    """The default library."""
    with closing(Store(Settings())) as opened:
        yield opened
