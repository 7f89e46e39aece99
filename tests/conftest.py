import os

import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright

from evoskill import Library
from evoskill.settings import Settings
from evoskill.surfaces.browser.launch import VIEWPORT, launch
from tests.support.servers import Chroma, Postgres, postgres_programs
from tests.support.site import Site
from tests.support.teaching import Lesson

settings.register_profile("quick", derandomize=True, max_examples=150, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """No test sees the developer's library or settings."""
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.startswith("EVOSKILL_") and name != "EVOSKILL_BROWSER":
            monkeypatch.delenv(name)
    monkeypatch.setenv("EVOSKILL_PATIENCE", "2")
    monkeypatch.setenv("EVOSKILL_GATE_VARIATIONS", "[]")
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


@pytest.fixture(scope="session")
def postgres_server():
    """A test that calls `stop` also calls `start`."""
    if not postgres_programs():
        pytest.skip("PostgreSQL is not installed: see scripts/setup-tests-postgres.sh")
    with Postgres() as server:
        yield server


@pytest.fixture
def postgres_url(postgres_server):
    """An empty database."""
    postgres_server.start()
    return postgres_server.new_database()


@pytest.fixture(scope="session")
def chroma_server():
    """`chroma run`, with `url`, `stop` and `start`."""
    with Chroma() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def location(request, tmp_path):
    """The `library` setting of a new library, on each back end."""
    if request.param == "sqlite":
        return str(tmp_path / "库")
    return request.getfixturevalue("postgres_url")


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright, Settings())


@pytest.fixture
def page(browser):
    with browser.new_context(viewport=VIEWPORT) as context:
        yield context.new_page()


@pytest.fixture
def library(tmp_path):
    with Library(tmp_path / "library") as opened:
        yield opened


@pytest.fixture
def serve():
    """Starts a `Site` with the given pages."""
    sites = []

    def start(pages=None):
        sites.append(Site(pages))
        return sites[-1]

    yield start
    for site in sites:
        site.stop()


@pytest.fixture
def lesson(library, page, serve):
    """Makes a `Lesson` out of a task's text and the site's pages, or the HTML of its only page."""

    def make(text, pages, **task_options):
        site = serve(pages if isinstance(pages, dict) else {"/": pages})
        return Lesson(library, page, site, text, **task_options)

    return make


@pytest.fixture
def found(record_property):
    """Says what a fault came to, for the table that `make faults` writes."""
    return lambda fault, outcome: record_property("fault", (fault, outcome))
