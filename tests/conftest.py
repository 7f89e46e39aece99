import os
import shlex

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

# A test that uses one of these is marked `heavy`, also through another fixture such as `page`.
HEAVY_FIXTURES = {
    "browser", "serve", "postgres_server", "chroma_server", "running_shop", "homebank", "window",
    "wheel",
}  # fmt: skip


def pytest_addoption(parser):
    parser.addoption(
        "--light",
        action="store_true",
        help="Leave out the tests marked `heavy`, and fail any other that starts a browser.",
    )
    parser.addoption("--long", action="store_true", help="Run only the tests marked `long`.")


@pytest.hookimpl(tryfirst=True)  # before -m reads the markers
def pytest_collection_modifyitems(config, items):
    for item in items:
        if HEAVY_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.heavy)

    def is_wanted(item):
        is_long = item.get_closest_marker("long") is not None
        is_too_heavy = config.getoption("--light") and item.get_closest_marker("heavy")
        return is_long == config.getoption("--long") and not is_too_heavy

    config.hook.pytest_deselected(items=[item for item in items if not is_wanted(item)])
    items[:] = filter(is_wanted, items)


@pytest.fixture(scope="session")
def fake_browser(tmp_path_factory):
    """Puts a script in the browser's place. Yields the file that it makes when it is started."""
    folder = tmp_path_factory.mktemp("fake-browser")
    program, started = folder / "browser", folder / "started"
    program.write_text(f"#!/bin/sh\n: > {shlex.quote(str(started))}\nexit 1\n")
    program.chmod(0o755)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EVOSKILL_BROWSER", str(program))
        yield started


@pytest.fixture(autouse=True)
def no_browser_when_light(request):
    """Notices a browser's start even in a subprocess, or where the code catches the error."""
    if not request.config.getoption("--light"):
        yield
        return
    started = request.getfixturevalue("fake_browser")
    yield
    if started.exists():
        started.unlink()
        pytest.fail("This test starts a browser: mark it with @pytest.mark.heavy.", pytrace=False)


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


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.heavy)])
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
