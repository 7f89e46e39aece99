"""Screenshots of a page that is leaving."""

from types import SimpleNamespace

from playwright.sync_api import TimeoutError as Unanswered

from evoskill.surfaces.browser.pictures import picture_of


def test_a_capture_that_is_lost_is_soon_taken_again():
    waited = []

    def screenshot(timeout, **_):
        if not waited:
            waited.append(timeout)
            raise Unanswered("Timeout")
        return b"jpeg"

    assert picture_of(SimpleNamespace(screenshot=screenshot)) == b"jpeg"
    assert waited[0] <= 1000
