import pytest


@pytest.fixture(autouse=True)
def frugal(isolated, monkeypatch):
    """Each replay here starts a browser and an agent, and many tests start a new interpreter."""
    monkeypatch.setenv("EVOSKILL_ENCODER", "lexical")
    monkeypatch.setenv("EVOSKILL_GATE_TASKS", "2")
