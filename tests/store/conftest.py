import pytest


@pytest.fixture
def found(record_property):
    """Says what a fault came to, for the table that `make faults` writes."""
    return lambda fault, outcome: record_property("fault", (fault, outcome))
