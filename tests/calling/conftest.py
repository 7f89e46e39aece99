"""A form that is learned once, and whose server is the judge."""

import pytest

from tests.support.suppliers import PAGES, TEXT, add_supplier


@pytest.fixture
def taught(lesson):
    taught = lesson(TEXT, PAGES).teach(add_supplier, name="Acme", region="Europe", limit=500)
    taught.name = taught.stored.name
    return taught
