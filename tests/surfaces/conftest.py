import pytest

from tests.support.teaching import Lesson
from tests.support.wire_site import WireSite


@pytest.fixture
def wired(library, page):
    """Makes a `Lesson` on a `WireSite`."""
    sites = []

    def make(text, pages, **more):
        sites.append(WireSite(pages if isinstance(pages, dict) else {"/": pages}, **more))
        return Lesson(library, page, sites[-1], text)

    yield make
    for site in sites:
        site.stop()
