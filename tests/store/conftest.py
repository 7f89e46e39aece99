from contextlib import closing

import pytest

from evoskill.settings import Settings
from evoskill.store.store import Store


@pytest.fixture
def store(location):
    with closing(Store(Settings(library=location))) as opened:
        yield opened
