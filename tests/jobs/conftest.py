import os

import pytest

from evoskill import Library
from evoskill.model.evidence import Evidence
from tests.cli.conftest import cli, store  # noqa: F401
from tests.jobs.hooks import FORM
from tests.jobs.support import ORIGIN
from tests.support.site import Site
from tests.support.teaching import Lesson, scripted


@pytest.fixture(autouse=True)
def bytecode(tmp_path_factory, monkeypatch):
    """Where Python may not cache bytecode, each worker would compile its imports anew."""
    if os.environ.get("PYTHONDONTWRITEBYTECODE"):
        monkeypatch.delenv("PYTHONDONTWRITEBYTECODE")
        monkeypatch.setenv("PYTHONPYCACHEPREFIX", str(tmp_path_factory.getbasetemp() / "bytecode"))


@pytest.fixture(scope="session")
def add_supplier(browser, tmp_path_factory):
    """A composite skill, compiled from a real run."""

    def script(page, name):
        page.fill("#name", name)
        page.click("button")

    site = Site({"/": FORM % "Save"})
    with Library(tmp_path_factory.mktemp("taught")) as library, browser.new_context() as context:
        lesson = Lesson(library, context.new_page(), site, "Add the supplier {name}")
        skill = lesson.draft(scripted(script), name="Cedar").skill
    site.stop()
    return skill.but(origin=ORIGIN)


@pytest.fixture
def active(store, add_supplier):  # noqa: F811
    return store.skills.add(add_supplier, Evidence(basis="sandbox"), "active")
