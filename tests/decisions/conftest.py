from contextlib import closing

import pytest

from evoskill.settings import Settings
from evoskill.store.store import Store
from tests.decisions.desk import Desk


@pytest.fixture
def store(location):
    with closing(Store(Settings(library=location, reviewer="Ann"))) as opened:
        yield opened


@pytest.fixture
def desk(store):
    return Desk(store)
