"""Taking a screenshot of a page that may be leaving."""

from functools import partial

from playwright.sync_api import Page
from playwright.sync_api import TimeoutError as Unanswered

_TIMEOUTS = 1_000, 10_000  # milliseconds


def picture_of(page: Page) -> bytes:
    """The browser may never answer a capture during which the document is replaced."""
    take = partial(page.screenshot, type="jpeg", quality=80, scale="css", caret="initial")
    try:
        return take(timeout=_TIMEOUTS[0])
    except Unanswered:
        return take(timeout=_TIMEOUTS[1])
